#include "tests/support/fenced.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

std::shared_ptr<unsigned char> testing::allocate_fenced(std::size_t size, flush side) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = (size + page - 1) / page * page;
  void* const start = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> mapping(start, [length = usable + 2 * page](void* mapped) { munmap(mapped, length); });
  unsigned char* const first = static_cast<unsigned char*>(start) + page;
  // QEMU refuses a length of 0.
  if (usable > 0 && mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return {mapping, side == flush::at_end ? first + usable - size : first};
}

// Memory between two unmapped pages, so that any access outside it faults.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

namespace testing {

/// Which end touches its fence. The other is as far from one as the page size makes it.
enum class flush { at_end, at_start };

class fenced_bytes {
 public:
  static constexpr unsigned char poison = 0xA5;

  explicit fenced_bytes(std::size_t size, flush side = flush::at_end) : size_(size) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (size + page - 1) / page * page;
    void* const start = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_ = std::shared_ptr<void>(start, [length = usable + 2 * page](void* mapped) { munmap(mapped, length); });
    unsigned char* const first = static_cast<unsigned char*>(start) + page;
    if (mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    data_ = side == flush::at_end ? first + usable - size : first;
    std::memset(data_, poison, size);
  }

  unsigned char* data() const { return data_; }
  std::size_t size() const { return size_; }

  bool untouched() const { return size_ == 0 || (data_[0] == poison && std::memcmp(data_, data_ + 1, size_ - 1) == 0); }

  /// As a tenlay::scratch or a tenlay::storage.
  template <class Memory>
  Memory as() const {
    return {data_, size_};
  }

 private:
  std::shared_ptr<void> mapping_;
  unsigned char* data_;
  std::size_t size_;
};

}  // namespace testing

// Fences from an Armv8-M MPU. One region covers all of RAM, and an address that a second one also covers faults.
#include "tests/support/fenced.hpp"

#include <cstdint>
#include <new>

namespace {

constexpr std::size_t page = 1024;  // QEMU is slow on smaller regions.

struct mpu_registers {
  std::uint32_t type, control, selected, base, limit;
};
volatile mpu_registers& mpu() {
  return *reinterpret_cast<volatile mpu_registers*>(0xE000ED90);  // NOLINT(performance-no-int-to-ptr)
}

void set_region(std::uint32_t number, std::uintptr_t first, std::size_t size) {
  mpu().selected = number;
  mpu().base = static_cast<std::uint32_t>(first);
  mpu().limit = size == 0 ? 0 : static_cast<std::uint32_t>(first + size - 32) | 1;
}

/// The last region if all the others are taken. So of many buffers, the first few and the latest have a fence.
std::uint32_t free_region() {
  const std::uint32_t count = mpu().type >> 8U & 0xFFU;
  for (mpu().selected = 1; mpu().selected + 1 < count && (mpu().limit & 1) != 0;) mpu().selected = mpu().selected + 1;
  return mpu().selected;
}

}  // namespace

std::shared_ptr<unsigned char> testing::allocate_fenced(std::size_t size, flush side) {
  set_region(0, 0x60000000, 0x80000000);
  mpu().control = 5;  // On, with the default map elsewhere.

  const std::size_t usable = (size + page - 1) / page * page;
  auto* const start = static_cast<unsigned char*>(operator new (usable + page, std::align_val_t{page}));
  unsigned char* const fence = side == flush::at_end ? start + usable : start;
  const std::uint32_t region = free_region();
  set_region(region, reinterpret_cast<std::uintptr_t>(fence), page);
  return {side == flush::at_end ? fence - size : fence + page, [=](unsigned char* /*data*/) {
            set_region(region, 0, 0);
            operator delete (start, std::align_val_t{page});
          }};
}

// Under QEMU's `-icount shift=0`, an instruction takes a nanosecond. SysTick on the mps3-an547 runs at 32 MHz.
#include <cstdint>
#include <cstdio>
#include <stdexcept>

#include "bench/counts/counter.hpp"

void bench::print_instructions(const std::function<void()>& body, long work) {
  struct systick {
    std::uint32_t control, reload, value;
  };
  volatile systick& timer = *reinterpret_cast<volatile systick*>(0xE000E010);  // NOLINT(performance-no-int-to-ptr)
  constexpr std::uint32_t most_ticks = 0xFFFFFF;
  constexpr std::uint32_t wrapped = 1U << 16U;
  timer.reload = most_ticks;
  timer.value = 0;
  timer.control = 5;  // On, from the processor's clock.
  body();
  const std::uint32_t ticks = most_ticks - timer.value;
  if ((timer.control & wrapped) != 0) throw std::runtime_error("too many instructions for SysTick");
  std::printf("%.3f", ticks * (1000.0 / 32) / static_cast<double>(work));
}

#include "examples/cortex_m/board.hpp"

#include <cstring>

using handler = void (*)();

// From firmware.ld.
extern "C" {
extern const char code_start[], models_start[], data_in_flash[];
extern char data_start[], data_end[], zeros_end[];
extern std::uint32_t stack_limit[], stack_top[];
extern const handler constructors_start[], constructors_end[];
[[noreturn]] void reset();
}

namespace {

constexpr std::uint32_t unused_stack = 0xA5A5A5A5;
constexpr std::uint32_t most_ticks = 0xFFFFFF;

enum class address : std::uint32_t {
  tick_control = 0xE000E010,
  tick_reload = 0xE000E014,
  tick_value = 0xE000E018,
  coprocessor_access = 0xE000ED88,
};

volatile std::uint32_t& system_register(address where) {
  return *reinterpret_cast<volatile std::uint32_t*>(where);  // NOLINT(performance-no-int-to-ptr)
}

void call_host(std::uint32_t operation, std::uintptr_t argument) {
  asm volatile("mov r0, %0\n mov r1, %1\n bkpt 0xAB" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

[[noreturn]] void stop(bool success) {
  for (;;) call_host(0x18, success ? 0x20026 : 0x20023);
}

[[noreturn]] void fault() {
  board::print("fault\n");
  stop(false);
}

std::uint32_t ticks() { return (0 - system_register(address::tick_value)) & most_ticks; }

struct vector_table {
  const void* stack;
  handler handlers[3];
};
[[gnu::section(".vectors"), gnu::used]] const vector_table vectors{stack_top, {reset, fault, fault}};

}  // namespace

void reset() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  system_register(address::coprocessor_access) = 0xFU << 20U;
  asm volatile("dsb\n isb" ::: "memory");
#endif
  std::memcpy(data_start, data_in_flash, static_cast<std::size_t>(data_end - data_start));
  std::memset(data_end, 0, static_cast<std::size_t>(zeros_end - data_end));
  const std::uint32_t* in_use = nullptr;
  asm volatile("mov %0, sp" : "=r"(in_use));
  for (volatile std::uint32_t* word = stack_limit; word != in_use; ++word) *word = unused_stack;
  for (const handler* next = constructors_start; next != constructors_end; ++next) (*next)();
  stop(run_firmware());
}

namespace board {

void print(const char* text) { call_host(0x04, reinterpret_cast<std::uintptr_t>(text)); }

void print(std::int32_t number) {
  char digits[12];
  char* first = digits + sizeof(digits);
  *--first = '\0';
  std::int32_t rest = number;
  do {
    *--first = static_cast<char>('0' + (rest < 0 ? -(rest % 10) : rest % 10));
  } while ((rest /= 10) != 0);
  if (number < 0) *--first = '-';
  print(first);
}

void start_counting() {
  system_register(address::tick_reload) = most_ticks;
  system_register(address::tick_value) = 0;
  system_register(address::tick_control) = 5;  // On, from the processor's clock.
}

std::int32_t instructions_counted() {
  const std::uint32_t elapsed = ticks();
  constexpr std::uint32_t known = 1'000'000;
  std::uint32_t turns = known / 2;
  start_counting();
  asm volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(turns) : : "cc");
  return static_cast<std::int32_t>(std::uint64_t{elapsed} * known / ticks());
}

std::int32_t stack_bytes() {
  const std::uint32_t* deepest = stack_limit;
  while (*deepest == unused_stack) ++deepest;
  return 4 * (stack_top - deepest);
}

std::int32_t code_bytes() { return models_start - code_start; }

}  // namespace board

#include "examples/cortex_m/board.hpp"

#include <cstring>

using handler = void (*)();

// From firmware.ld.
extern "C" {
extern const char runtime_start[], code_start[], code_end[], models_start[], models_end[], data_in_flash[];
extern char data_start[], data_end[], zeros_start[], zeros_end[];
extern std::uint32_t stack_limit[], stack_top[];
extern const handler constructors_start[], constructors_end[];
[[noreturn]] void reset();
int call_main() asm("main");  // C++ does not let a program call it by that name.
}

namespace {

constexpr std::uint32_t unused_stack = 0xA5A5A5A5;
constexpr std::uint32_t most_ticks = 0xFFFFFF;

enum class address : std::uint32_t {
  tick_control = 0xE000E010,
  tick_reload = 0xE000E014,
  tick_value = 0xE000E018,
  configuration = 0xE000ED14,
  coprocessor_access = 0xE000ED88,
};

volatile std::uint32_t& system_register(address where) {
  return *reinterpret_cast<volatile std::uint32_t*>(where);  // NOLINT(performance-no-int-to-ptr)
}

std::int32_t call_host(std::uint32_t operation, std::uintptr_t argument) {
  std::int32_t answer = 0;
  asm volatile("mov r0, %1\n mov r1, %2\n bkpt 0xAB\n mov %0, r0"
               : "=r"(answer)
               : "r"(operation), "r"(argument)
               : "r0", "r1", "memory");
  return answer;
}

template <class... Words>
std::int32_t call_host_with(std::uint32_t operation, Words... words) {
  const std::uintptr_t block[] = {static_cast<std::uintptr_t>(words)...};
  return call_host(operation, reinterpret_cast<std::uintptr_t>(block));
}

bool move_file(const char* path, bool writes, const void* data, std::size_t bytes) {
  const std::int32_t file =
      call_host_with(0x01, reinterpret_cast<std::uintptr_t>(path), writes ? 5 : 1, std::strlen(path));
  const std::int32_t left = call_host_with(writes ? 0x05 : 0x06, file, reinterpret_cast<std::uintptr_t>(data), bytes);
  return call_host_with(0x02, file) == 0 && left == 0;
}

[[noreturn]] void stop(bool success) {
  for (;;) call_host(0x18, success ? 0x20026 : 0x20023);
}

[[noreturn]] void fault() {
  board::print("fault\n");
  stop(false);
}

volatile std::uint32_t tick_wraps = 0;

void count_wrap() { tick_wraps = tick_wraps + 1; }

struct vector_table {
  const void* stack;
  handler on_reset, on_faults[13], on_tick;
};
[[gnu::section(".vectors"), gnu::used]] const vector_table vectors{stack_top, reset, {fault, fault}, count_wrap};

}  // namespace

void reset() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  system_register(address::coprocessor_access) = 0xFU << 20U;
  asm volatile("dsb\n isb" ::: "memory");
#endif
#ifndef __ARM_FEATURE_UNALIGNED
  system_register(address::configuration) = system_register(address::configuration) | 8U;  // It faults, as an M0 does.
#endif
  std::memcpy(data_start, data_in_flash, static_cast<std::size_t>(data_end - data_start));
  std::memset(zeros_start, 0, static_cast<std::size_t>(zeros_end - zeros_start));
  board::forget_stack();
  system_register(address::tick_reload) = most_ticks;
  system_register(address::tick_value) = 0;
  system_register(address::tick_control) = 7;  // On, from the processor's clock, with its interrupt.
  for (const handler* next = constructors_start; next != constructors_end; ++next) (*next)();
  stop(call_main() == 0);
}

namespace board {

void print(const char* text) { call_host(0x04, reinterpret_cast<std::uintptr_t>(text)); }

void print(long number) {
  char digits[12];
  char* first = digits + sizeof(digits);
  *--first = '\0';
  long rest = number;
  do {
    *--first = static_cast<char>('0' + (rest < 0 ? -(rest % 10) : rest % 10));
  } while ((rest /= 10) != 0);
  if (number < 0) *--first = '-';
  print(first);
}

bool read_file(const char* path, void* data, std::size_t bytes) { return move_file(path, false, data, bytes); }
bool write_file(const char* path, const void* data, std::size_t bytes) { return move_file(path, true, data, bytes); }

std::uint64_t ticks() {
  for (;;) {
    const std::uint32_t wraps = tick_wraps;
    const std::uint32_t rest = (0 - system_register(address::tick_value)) & most_ticks;
    if (wraps == tick_wraps) return std::uint64_t{wraps} << 24U | rest;
  }
}

std::uint32_t known_ticks() {
  std::uint32_t turns = known_instructions / 2;
  const std::uint64_t start = ticks();
  asm volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(turns) : : "cc");
  return static_cast<std::uint32_t>(ticks() - start);
}

std::int32_t stack_bytes() {
  const std::uint32_t* deepest = stack_limit;
  while (*deepest == unused_stack) ++deepest;
  return 4 * (stack_top - deepest);
}

// In assembly, since a compiler may push more after it has read the stack pointer.
void forget_stack() {
  std::uint32_t* word = stack_limit;
  asm volatile(".syntax unified\n 1: stm %0!, {%1}\n mov r12, sp\n cmp %0, r12\n bne 1b"
               : "+l"(word)
               : "l"(unused_stack)
               : "r12", "cc", "memory");
}

flash_use flash_bytes() {
  return {code_start - runtime_start, (code_end - code_start) + (data_end - data_start), models_end - models_start};
}

}  // namespace board

// What firmware needs from a board. These suit any Cortex-M under a debugger or QEMU, through semihosting. After reset
// it calls `main`, and ends the emulation with its outcome.
#pragma once

#include <cstddef>
#include <cstdint>

namespace board {

void print(const char* text);
void print(long number);

/// The host's files. @return Whether all the bytes were moved.
bool read_file(const char* path, void* data, std::size_t bytes);
bool write_file(const char* path, const void* data, std::size_t bytes);

/// SysTick's count since reset.
std::uint64_t ticks();
/// Times a loop of `known_instructions`. That scales ticks to instructions, under QEMU's `-icount`.
std::uint32_t known_ticks();
inline constexpr std::uint32_t known_instructions = 8'000'000;

/// Under QEMU, of those since `ticks` gave this.
inline std::int32_t instructions_since(std::uint64_t start) {
  const std::uint64_t elapsed = ticks() - start;
  return static_cast<std::int32_t>(elapsed * known_instructions / known_ticks());
}

/// The deepest that the stack has been since reset, or since it was last forgotten.
std::int32_t stack_bytes();
void forget_stack();

/// The flash of each part but this board's own code.
struct flash_use {
  std::int32_t runtime;    ///< What was taken from the C library and the compiler's.
  std::int32_t code;       ///< tenlay and its callers.
  std::int32_t constants;  ///< Of embedded models.
};
flash_use flash_bytes();

}  // namespace board

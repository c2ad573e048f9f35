// What the firmware needs from a board. These suit any Cortex-M under a debugger or QEMU, through semihosting.
#pragma once

#include <cstdint>

namespace board {

void print(const char* text);
void print(std::int32_t number);

/// SysTick, scaled by timing a loop of known length. It counts instructions only under QEMU's `-icount`.
void start_counting();
std::int32_t instructions_counted();

/// The deepest that the stack has been since reset.
std::int32_t stack_bytes();
/// Flash that tenlay and its callers take: all but this board's code, the C runtime and the models' arrays.
std::int32_t code_bytes();

}  // namespace board

/// Runs after reset. @return Whether all went well.
bool run_firmware();

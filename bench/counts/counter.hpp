// Counts instructions under QEMU.
#pragma once

#include <functional>

namespace bench {

/// Prints how many instructions one call of `body` takes for each unit of `work`.
void print_instructions(const std::function<void()>& body, long work);

/// Two calls of this number, which Linux does not have, mark a count for qemu_plugin.cpp.
inline constexpr long marker_call = 0x7E41;

}  // namespace bench

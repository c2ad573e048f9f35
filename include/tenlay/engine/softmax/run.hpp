#pragma once

#include "tenlay/engine/lines.hpp"
#include "tenlay/engine/softmax/entry.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_softmax(const softmax_kernel& kernel, const softmax_constants& constants, int axis,
                              const any_const_view& input, const any_view& output, const executor& threads) noexcept {
  for_each_line(axis, input, output, threads, [&](const byte_line& line) { kernel.run(constants, line); });
}

}  // namespace tenlay::detail

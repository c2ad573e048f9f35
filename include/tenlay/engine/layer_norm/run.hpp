#pragma once

#include "tenlay/engine/layer_norm/entry.hpp"
#include "tenlay/engine/lines.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_layer_norm(const layer_norm_kernel& kernel, const layer_norm_params& params, line_affine affine,
                                 int axis, const any_const_view& input, const any_view& output,
                                 const executor& threads) noexcept {
  for_each_line(axis, input, output, threads, [&](const byte_line& line) { kernel.run(params, affine, line); });
}

}  // namespace tenlay::detail

// The entry of layer normalization.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/layer_norm/contract.hpp"

namespace tenlay::detail {

/// @pre the views are sound, have the same sizes and are not empty.
TENLAY_ENTRY void run_layer_norm(const layer_norm_kernel& kernel, const layer_norm_params& params, line_affine affine,
                                 int axis, const any_const_view& input, const any_view& output,
                                 const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/layer_norm/table.hpp"
#endif

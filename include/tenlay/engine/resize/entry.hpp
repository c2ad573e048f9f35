// The entry of resizing.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/resize/contract.hpp"

namespace tenlay::detail {

/// @pre the views are sound and not empty, and the output has the sizes that the parameters give.
/// @param first_input_row The row of the whole input that its view starts at.
TENLAY_ENTRY void run_resize(const resize_kernel& kernel, const resize_params& params, const any_const_view& input,
                             const any_view& output, band place, index_t first_input_row,
                             const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/resize/table.hpp"
#endif

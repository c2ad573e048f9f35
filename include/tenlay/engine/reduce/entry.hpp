// The entry of reductions.
#pragma once

#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/reduce/reducer.hpp"
#include "tenlay/kernels/reduce/contract.hpp"

namespace tenlay::detail {

/// @pre the views are sound and not empty, and the output has the sizes and a dtype that the parameters give.
TENLAY_ENTRY void run_reduce(const reduce_kernel& kernel, const reduce_params& params, const any_const_view& input,
                             const any_view& output, const carried_sums& carried, const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/reduce/table.hpp"
#endif

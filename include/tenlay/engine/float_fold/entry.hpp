// The entries of pools, reductions, resizes, softmax, norms and rotary embedding on floats.
#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/core/spec/pool.hpp"
#include "tenlay/core/spec/resize.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/reduce/reducer.hpp"
#include "tenlay/kernels/float_fold/contract.hpp"

namespace tenlay::detail {

// For each, the views passed their checks and the output is not empty.

/// @param geometry Its int8 settings do not count.
TENLAY_ENTRY void run_float_pool(const float_fold_kernel& kernel, pool_kind kind, const pool2d_params& geometry,
                                 float_range clamp, const any_const_view& input, const any_view& output,
                                 const executor& threads) noexcept;

TENLAY_ENTRY void run_float_reduce(const float_fold_kernel& kernel, const reduce_params& params,
                                   const any_const_view& input, const any_view& output, const carried_sums& carried,
                                   const executor& threads) noexcept;

TENLAY_ENTRY void run_float_resize(const float_fold_kernel& kernel, const resize_params& params,
                                   const any_const_view& input, const any_view& output, band place,
                                   index_t first_input_row, const executor& threads) noexcept;

TENLAY_ENTRY void run_float_softmax(const float_fold_kernel& kernel, bool is_logarithmic, float beta, int axis,
                                    const any_const_view& input, const any_view& output,
                                    const executor& threads) noexcept;

struct float_norm {
  bool centres;  // An RMS norm does not.
  float epsilon;
  const float* gains;  // These two are adjacent, or null.
  const float* offsets;
};

TENLAY_ENTRY void run_float_norm(const float_fold_kernel& kernel, const float_norm& norm, int axis,
                                 const any_const_view& input, const any_view& output, const executor& threads) noexcept;

inline constexpr index_t most_rotary_values = small_core ? 128 : 1024;

/// @param cosines,sines They have adjacent values in a row.
TENLAY_ENTRY void run_float_rotary(const float_fold_kernel& kernel, rotary_pairs pairs, const any_const_view& input,
                                   const any_const_view& cosines, const any_const_view& sines, const any_view& output,
                                   const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/float_fold/table.hpp"
#endif

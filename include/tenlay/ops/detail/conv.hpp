// The state of a created convolution, and the entries that make and use it.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/detail/conv_tiling.hpp"
#include "tenlay/ops/requantization.hpp"

namespace tenlay::detail {

struct conv_state {
  conv_weights packed;
  std::int32_t input_zero_point, output_zero_point;
  int8_range clamp;
  rounding rule;
  bool fits_simd_requantize;
};

/// Checks everything, the sums' range included, without writing.
TENLAY_ENTRY result<conv_state> check_conv_weights(const any_const_view& weights, const any_const_view& bias,
                                                   const requantization& scaling, const conv2d_params& params) noexcept;

TENLAY_ENTRY status pack_conv(const conv_state& conv, const any_const_view& weights, const any_const_view& bias,
                              const requantization& scaling, const buffer& packed) noexcept;

/// Checks the two views, and tiles the output.
TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           int workers) noexcept;

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept;

}  // namespace tenlay::detail

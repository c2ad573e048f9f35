// The geometry of pooling.
#pragma once

#include "tenlay/layout/detail/window.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// With this many values in a window, the sum and its rounding term still fit an int32.
inline constexpr index_t pool_area_limit = index_t{1} << 23;

constexpr window window_of(const pool2d_params& params) noexcept {
  return make_window(params.kernel, params.stride, {1, 1}, params.padding);
}

constexpr status check_pool(const pool2d_params& params) noexcept {
  const window sliding = window_of(params);
  TENLAY_TRY(check_window(sliding));
  for (const window_axis& axis : {sliding.height, sliding.width}) {
    const index_t padding = larger(axis.pad_before, axis.pad_after);
    if (padding < axis.kernel) continue;
    return status(errc::invalid_argument, "must be smaller than the kernel").about("padding").got(padding);
  }
  const std::int64_t area = saturating_product(sliding.height.kernel, sliding.width.kernel);
  if (area > pool_area_limit) {
    return status(errc::unsupported, "too many values in a window")
        .about("kernel size")
        .expecting(pool_area_limit)
        .got(area);
  }
  TENLAY_TRY(check_int8(params.zero_point).about("zero_point"));
  return check_clamp(params.clamp);
}

/// Ceil mode is floor mode with more padding: enough for one more window, but not for one that starts past the input.
constexpr window_axis rounded_up(window_axis axis) noexcept {
  axis.pad_after += smaller(axis.stride - 1, axis.kernel - 1 - axis.pad_after);
  return axis;
}

constexpr result<dims> pool_output_sizes(const pool2d_params& params, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  for (const int axis : {2, 3}) {
    if (input[axis] == 0) return status(errc::shape_mismatch, "has nothing to pool").about("input").at_axis(axis);
  }
  window sliding = window_of(params);
  if (params.ceil_mode) sliding = {rounded_up(sliding.height), rounded_up(sliding.width)};
  return window_output_sizes(sliding, input, input[1]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

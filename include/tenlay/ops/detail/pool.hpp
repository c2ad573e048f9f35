// The checks and entries of pooling.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/detail/window.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_avg_pool(const window& sliding, int8_range clamp, const any_const_view& input,
                               const any_view& output, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// With this many values in a window, the sum and its rounding term still fit an int32.
inline constexpr index_t pool_area_limit = index_t{1} << 23;

constexpr status check_pool(const window& sliding, int8_range clamp) noexcept {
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
  return check_clamp(clamp);
}

constexpr result<dims> pool_output_sizes(const window& sliding, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  for (const int axis : {2, 3}) {
    if (input[axis] == 0) return status(errc::shape_mismatch, "has nothing to pool").about("input").at_axis(axis);
  }
  return window_output_sizes(sliding, input, input[1]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/ops/impl/avg_pool.hpp"
#endif

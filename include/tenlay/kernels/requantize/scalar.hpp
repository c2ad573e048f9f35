#pragma once

#include <cstdint>

#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// One output, less its zero point and within [low, high].
inline std::int32_t scaled(std::int64_t sum, const channel_factors& factors, rounding rule, std::int32_t low,
                           std::int32_t high) noexcept {
  if (rule == rounding::fp32) return scale_fp32(sum, bit_cast<float>(factors.multiplier), low, high);
  return static_cast<std::int32_t>(
      clamped<std::int64_t>(scale_fixed_point(sum, factors.multiplier, factors.shift, rule), low, high));
}

/// A `requantize_fn`, for kernels that keep their channels in order.
inline void requantize(const std::int32_t* sums, index_t sums_stride, index_t pixels,
                       const conv_target& given) noexcept {
  const conv_target target = given;  // Stores of bytes could alias the original.
  for (index_t c = 0; c < target.channels; ++c) {
    const channel_factors factors{target.biases[c], target.multipliers[c], target.shifts[c]};
    std::int8_t* const out = static_cast<std::int8_t*>(target.data) + c;
    for (index_t p = 0; p < pixels; ++p) {
      const std::int32_t value = scaled(unwrapped(sums[p * sums_stride + c], factors.bias), factors, target.rule,
                                        target.low - target.zero_point, target.high - target.zero_point);
      out[p * target.pixel_stride] = static_cast<std::int8_t>(value + target.zero_point);
    }
  }
}

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include <cstdint>

#include "tenlay/kernels/requantize.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Scales one row of sums. It has no precondition, so it also serves the rare operators whose factors registers cannot.
inline void requantize(const std::int32_t* sums, index_t sums_stride, index_t pixels,
                       const conv_target& target) noexcept {
  const std::int32_t low = target.low - target.zero_point;
  const std::int32_t high = target.high - target.zero_point;
  const auto scale_channel = [=](index_t channel, auto scale) {
    std::int8_t* const out = static_cast<std::int8_t*>(target.data) + channel;
    for (index_t p = 0; p < pixels; ++p) {
      out[p * target.pixel_stride] =
          static_cast<std::int8_t>(scale(sums[p * sums_stride + channel]) + target.zero_point);
    }
  };
  for (index_t c = 0; c < target.channels; ++c) {
    const std::int32_t multiplier = target.multipliers[c];
    const std::int32_t shift = target.shifts[c];
    const rounding rule = target.rule;
    if (rule == rounding::fp32) {
      scale_channel(c, [=](std::int32_t sum) { return scale_fp32(sum, bit_cast<float>(multiplier), low, high); });
    } else {
      scale_channel(c, [=](std::int32_t sum) {
        return clamped<std::int64_t>(scale_fixed_point(sum, multiplier, shift, rule), low, high);
      });
    }
  }
}

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include <cstdint>

#include "tenlay/kernels/requantize.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Has no precondition, so it also serves the rare operators whose factors SIMD kernels cannot take.
inline void requantize(const requantize_block& block) noexcept {
  const std::int32_t low = block.low - block.zero_point;
  const std::int32_t high = block.high - block.zero_point;
  const auto scale_channel = [block](index_t channel, auto scale) {
    for (index_t p = 0; p < block.pixel_count; ++p) {
      const auto scaled = scale(block.sums[p * block.sums_stride + channel]);
      block.out[p * block.out_stride + channel] = static_cast<std::int8_t>(scaled + block.zero_point);
    }
  };
  for (index_t c = 0; c < block.channels; ++c) {
    const std::int32_t multiplier = block.multipliers[c];
    const std::int32_t shift = block.shifts[c];
    const rounding rule = block.rule;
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

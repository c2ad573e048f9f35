// What becomes of a convolution's int32 sums.
#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"

namespace tenlay::detail {

enum class conv_kind : std::uint8_t { dense, depthwise };

/// A kernel writes its sums as they are, or scales them to int8 under one kind of rule.
enum class conv_finish : std::uint8_t { sums, fp32, fixed_point };

/// Rows of pixels whose channels are adjacent. Unless they are sums, each value is
/// clamp(the sum scaled under the rule + zero_point, low, high).
struct conv_target {
  void* data;
  index_t row_stride, pixel_stride;  // In values.
  index_t channels;
  rounding rule{};
  const std::int32_t* multipliers = nullptr;  // Under rounding::fp32, the bits of the scales.
  const std::int32_t* shifts = nullptr;
  std::int32_t zero_point = 0, low = 0, high = 0;
};

inline namespace TENLAY_ISA_KEY {

/// Whether registers can scale a channel. A fixed-point rule first moves a sum left by two bits, and by any left shift,
/// within an int32. Under fp32 the scaled sum must fit one.
constexpr bool fits_simd_requantize(std::int64_t largest_sum, rounding rule, fixed_point_factor factor) noexcept {
  if (rule != rounding::fp32)
    return largest_sum <= INT32_MAX >> smaller(2 + larger<std::int32_t>(factor.shift, 0), std::int32_t{31});
  const std::int32_t exponent = (factor.multiplier >> 23) - 127;
  return exponent < 0 || largest_sum <= INT32_MAX >> (exponent + 2);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

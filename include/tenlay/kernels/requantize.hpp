// The contract of kernels that scale int32 sums to int8.
#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"

namespace tenlay::detail {

/// Requantizing reads this many sums and factors for each pixel, however few channels it is asked to write.
inline constexpr index_t requantize_width = 16;

struct requantize_block {
  const std::int32_t* sums;
  index_t sums_stride;
  index_t pixel_count;  // Sums are read up to the next even count.
  index_t channels;     // At most requantize_width.
  rounding rule;
  const std::int32_t* multipliers;  // Under rounding::fp32, the bits of the scales.
  const std::int32_t* shifts;
  std::int32_t zero_point, low, high;
  std::int8_t* out;
  index_t out_stride;
};

/// out[p][c] = clamp(sums[p][c] scaled under the rule + zero_point, low, high).
/// @pre for SIMD kernels under a fixed-point rule, every channel passes `fits_simd_requantize`.
using requantize_fn = void(const requantize_block& block) noexcept;

inline namespace TENLAY_ISA_KEY {

/// SIMD kernels first move a sum left by two bits, and by any left shift, within an int32.
constexpr bool fits_simd_requantize(std::int64_t largest_sum, std::int32_t shift) noexcept {
  return largest_sum <= std::int64_t{INT32_MAX} >> (2 + larger<std::int32_t>(shift, 0));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

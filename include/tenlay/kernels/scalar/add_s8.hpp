#pragma once

#include <cstdint>

#include "tenlay/kernels/add_s8.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// @param a, b Less their zero points.
constexpr std::int32_t scaled_sum(const add_factors& given, std::int32_t a, std::int32_t b) noexcept {
  if (given.rule == rounding::fp32) {
    const std::int32_t right = -given.factors[2].shift;
    return (a * given.factors[0].multiplier + b * given.factors[1].multiplier + (std::int32_t{1} << (right - 1))) >>
           right;
  }
  const auto scale = [&](std::int32_t value, int which) {
    const fixed_point_factor factor = given.factors[which];
    return static_cast<std::int32_t>(scale_fixed_point(value, factor.multiplier, factor.shift, given.rule));
  };
  constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
  const std::int32_t sum = scale(a * unit, 0) + scale(b * unit, 1);
  return scale(given.factors[2].shift > 0 ? clamped(sum, -add_saturating_sum, add_saturating_sum) : sum, 2);
}

inline void add(const add_factors& given_factors, const add_block& given) noexcept {
  const add_factors factors = given_factors;  // Stores of bytes could alias the originals.
  const add_block block = given;
  for (index_t y = 0; y < block.rows; ++y) {
    for (index_t x = 0; x < block.columns; ++x) {
      const auto centered = [&](int which) {
        return block.inputs[which][y * block.input_strides[which] + x] - factors.zero_points[which];
      };
      const std::int32_t sum = scaled_sum(factors, centered(0), centered(1)) + factors.zero_points[2];
      block.out[y * block.out_stride + x] = static_cast<std::int8_t>(clamped(sum, factors.low, factors.high));
    }
  }
}

inline constexpr add_kernel add_s8{"add_s8_scalar", isa::scalar, add_kind::s8, add};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// The rules for turning an int32 sum into an int8. No one rule matches every library, so the caller names one.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/floats.hpp"
#include "tenlay/core/result.hpp"

namespace tenlay {

/// Under the fixed-point rules the real factor is multiplier * 2^(shift - 31).
enum class rounding : std::uint8_t {
  /// Round the product with the multiplier, ties upward, then the right shift, ties away from zero.
  /// CMSIS-NN's default, and TensorFlow Lite Micro's reference kernels.
  double_rounding,
  /// Round once, ties upward. CMSIS-NN with CMSIS_NN_USE_SINGLE_ROUNDING.
  single_rounding,
  /// Multiply in float, and round ties to even. XNNPACK.
  fp32,
  /// Round once, ties away from zero. LiteRT's fully connected layer.
  single_rounding_away,
};

/// The real number multiplier * 2^(shift - 31).
struct fixed_point_factor {
  std::int32_t multiplier;
  std::int32_t shift;
};

namespace detail {

template <>
struct failed_value<fixed_point_factor> {
  TENLAY_KEYED static constexpr fixed_point_factor get() noexcept { return {-1, INT32_MIN}; }
};

inline constexpr std::int32_t lowest_shift = -31;
inline constexpr std::int32_t highest_shift = 30;

/// Near 1.5 * 2^23 floats are 1 apart, so adding it rounds, and leaves the integer in the low bits.
inline constexpr float rounding_term = 12582912.0F;

inline namespace TENLAY_ISA_KEY {

/// Whether these are the bits of a finite float that is not below zero. A test of bits cannot be optimised into passing
/// a NaN.
constexpr bool is_finite_scale(std::int32_t bits) noexcept {
  return bits == INT32_MIN || (bits >= 0 && bits < infinity_bits);
}

/// For an operator that has no form in float.
constexpr rounding in_fixed_point(rounding rule) noexcept {
  return rule == rounding::fp32 ? rounding::single_rounding : rule;
}

/// Exact for every sum of two int32. @pre multiplier >= 0 and -31 <= shift <= 30.
constexpr std::int64_t scale_fixed_point(std::int64_t sum, std::int32_t multiplier, std::int32_t shift,
                                         rounding rule) noexcept {
  // The first of two roundings is the same as moving the product half of its unit away from zero.
  const std::int64_t away = rule == rounding::double_rounding && shift < 0 ? std::int64_t{1} << 30 : 0;
  const std::int64_t below = rule == rounding::single_rounding_away ? -1 : -away;
  return (((sum * multiplier + (sum < 0 ? below : away)) >> (30 - shift)) + 1) >> 1;
}

/// @pre the value is within 2^22 of 0.
inline std::int32_t round_to_even(float value) noexcept {
  return bit_cast<std::int32_t>(value + rounding_term) - bit_cast<std::int32_t>(rounding_term);
}

/// The same for constants, in any rounding mode. @pre the result fits.
constexpr std::int64_t nearest_even(double value) noexcept {
  const auto whole = static_cast<std::int64_t>(value);
  const double rest = magnitude(value - static_cast<double>(whole));
  const bool away = rest > 0.5 || (rest >= 0.5 && whole % 2 != 0);
  return away ? whole + (value < 0 ? -1 : 1) : whole;
}

/// sum * scale, kept within [low, high] and rounded to nearest even.
inline std::int32_t scale_fp32(std::int64_t sum, float scale, std::int32_t low, std::int32_t high) noexcept {
  return round_to_even(clamped(static_cast<float>(sum) * scale, static_cast<float>(low), static_cast<float>(high)));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

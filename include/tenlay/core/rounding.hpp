// The rules for turning an int32 sum into an int8. No one rule matches every library, so the caller names one.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay {

/// Under the fixed-point rules the real factor is multiplier * 2^(shift - 31).
enum class rounding : std::uint8_t {
  /// Round the product with the multiplier, ties upward, then the right shift, ties away from zero.
  /// CMSIS-NN's default, and TensorFlow Lite's reference kernels.
  double_rounding,
  /// Round once, ties upward. CMSIS-NN with CMSIS_NN_USE_SINGLE_ROUNDING.
  single_rounding,
  /// Multiply in float, and round ties to even. XNNPACK.
  fp32,
};

/// The real number multiplier * 2^(shift - 31).
struct fixed_point_factor {
  std::int32_t multiplier;
  std::int32_t shift;
};

namespace detail {

inline constexpr std::int32_t lowest_shift = -31;
inline constexpr std::int32_t highest_shift = 30;

inline namespace TENLAY_ISA_KEY {

/// Whether a float is in [2^-32, 256). Positive floats are ordered as their bits are, and a test of those cannot be
/// optimised into passing a NaN.
constexpr bool is_fp32_factor(std::int32_t bits) noexcept {
  return bits >= bit_cast<std::int32_t>(0x1p-32F) && bits < bit_cast<std::int32_t>(256.0F);
}

/// Exact for every sum. @pre multiplier >= 0 and -31 <= shift <= 30.
constexpr std::int64_t scale_fixed_point(std::int32_t sum, std::int32_t multiplier, std::int32_t shift,
                                         rounding rule) noexcept {
  const std::int64_t product = std::int64_t{sum} * multiplier;
  if (rule == rounding::single_rounding || shift >= 0) {
    return (product + (std::int64_t{1} << (30 - shift))) >> (31 - shift);
  }
  const std::int64_t high = (product + (std::int64_t{1} << 30)) >> 31;
  return (high + (std::int64_t{1} << (-shift - 1)) - (high < 0 ? 1 : 0)) >> -shift;
}

/// @pre the value is within 2^22 of 0.
inline std::int32_t round_to_even(float value) noexcept {
  // Near 1.5 * 2^23 floats are 1 apart, so adding it rounds, and leaves the integer in the low bits.
  constexpr float magic = 12582912.0F;
  return bit_cast<std::int32_t>(value + magic) - bit_cast<std::int32_t>(magic);
}

/// The same for constants, in any rounding mode. @pre the result fits.
constexpr std::int64_t nearest_even(double value) noexcept {
  const auto whole = static_cast<std::int64_t>(value);
  const double rest = magnitude(value - static_cast<double>(whole));
  const bool away = rest > 0.5 || (rest >= 0.5 && whole % 2 != 0);
  return away ? whole + (value < 0 ? -1 : 1) : whole;
}

/// By its bits, so that -ffast-math cannot assume the answer.
constexpr bool is_nan(float value) noexcept { return (bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU) > 0x7F800000U; }

/// sum * scale, kept within [low, high] and rounded to nearest even.
inline std::int32_t scale_fp32(std::int32_t sum, float scale, std::int32_t low, std::int32_t high) noexcept {
  return round_to_even(clamped(static_cast<float>(sum) * scale, static_cast<float>(low), static_cast<float>(high)));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

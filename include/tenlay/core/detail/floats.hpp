// Floating-point steps whose results do not depend on the compiler's flags. Under -ffast-math it may regroup
// arithmetic, divide by way of a reciprocal, and assume that there is no NaN or infinity.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
TENLAY_ALWAYS_INLINE T hidden_from_optimizer(T value) noexcept {
  const volatile T stored = value;
  return stored;
}

/// The value, rounded to its type here, and with nothing known of it afterwards.
template <class T>
constexpr T settled(T value) noexcept {
  return __builtin_is_constant_evaluated() ? value : hidden_from_optimizer(value);
}

/// Correctly rounded.
template <class Float>
constexpr Float quotient(Float dividend, Float divisor) noexcept {
  return settled(settled(dividend) / settled(divisor));
}

/// Under -ffast-math, a compiler that knows bits to be a float's may drop a test of them for a NaN.
template <class Bits = std::uint32_t, class Float>
constexpr Bits float_bits(Float value) noexcept {
  return TENLAY_FINITE_MATH ? settled(bit_cast<Bits>(value)) : bit_cast<Bits>(value);
}

/// Without the sign. Magnitudes are ordered as these are, and a NaN's are above infinity's.
constexpr std::int32_t magnitude_bits(float value) noexcept {
  return static_cast<std::int32_t>(float_bits(value) & 0x7FFFFFFFU);
}
constexpr std::int64_t magnitude_bits(double value) noexcept { return float_bits<std::int64_t>(value) & INT64_MAX; }

inline constexpr std::int32_t infinity_bits = 0x7F800000;

constexpr bool is_finite(float value) noexcept { return magnitude_bits(value) < infinity_bits; }
constexpr bool is_nan(float value) noexcept { return magnitude_bits(value) > infinity_bits; }
constexpr bool is_nan(double value) noexcept { return magnitude_bits(value) > std::int64_t{0x7FF} << 52; }

/// A NaN stays.
inline float clamped_float(float value, float low, float high) noexcept {
  if (!TENLAY_FINITE_MATH) return clamped(value, low, high);
  const float chosen[] = {clamped(value, low, high), value};
  return chosen[is_nan(value) ? 1 : 0];
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

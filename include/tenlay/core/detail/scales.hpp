// From real scales to fixed point.
#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"

namespace tenlay::detail {

/// Takes any whole number but 0 past the ends of int8, whatever the zero point.
inline constexpr double saturating_factor = 256;

/// Which way a multiplier goes from half way: ExecuTorch's to even, and TensorFlow Lite's upward.
enum class ties : std::uint8_t { to_even, upward };

inline namespace TENLAY_ISA_KEY {

/// By its bits, so that -ffast-math cannot assume the answer. Within float's range, so that ratios stay in double's.
constexpr status check_scale(double scale) noexcept {
  const auto bits = bit_cast<std::int64_t>(scale);
  if (bits >= bit_cast<std::int64_t>(0x1p-126) && bits < bit_cast<std::int64_t>(0x1p127)) return {};
  return {errc::invalid_argument, "must be at least 2^-126 and below 2^127"};
}

/// floor(log2(value)). @pre it is positive and normal.
constexpr std::int32_t exponent_of(double value) noexcept {
  return static_cast<std::int32_t>(bit_cast<std::uint64_t>(value) >> 52U) - 1023;
}

constexpr double power_of_two(std::int32_t exponent) noexcept {
  return bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// Below 2^-32, a factor takes every int32 to 0, and so becomes {0, 0}. @pre it is from 0 to 2^31.
constexpr fixed_point_factor nearest_factor(double factor, ties way) noexcept {
  if (factor < 0x1p-32) return {0, 0};
  const std::int32_t shift = exponent_of(factor) + 1;
  const double exact = factor * power_of_two(31 - shift);
  const std::int64_t multiplier =
      way == ties::to_even ? nearest_even(exact) : (static_cast<std::int64_t>(2 * exact) + 1) / 2;
  if (multiplier <= INT32_MAX) return {static_cast<std::int32_t>(multiplier), shift};
  return {std::int32_t{1} << 30, shift + 1};
}

/// TensorFlow Lite's factor, or else one that saturates as it would.
constexpr fixed_point_factor bounded_factor(double factor) noexcept {
  return nearest_factor(smaller(factor, saturating_factor), ties::upward);
}

/// A product or a quotient of floats that is rounded to double, and then by this, is the one in float.
constexpr double in_float(double value) noexcept {
  return static_cast<double>(settled(static_cast<float>(clamped(value, -0x1p127, 0x1p127))));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

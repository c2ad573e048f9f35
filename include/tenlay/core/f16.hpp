#pragma once

#include <cstdint>

#include "tenlay/core/detail/floats.hpp"

namespace tenlay {

/// IEEE 754 binary16. A storage type; widen it to compute.
class f16 {
 public:
  f16() = default;

  /// Rounds to nearest, ties to even. From 65520 up it gives infinity, and a NaN stays a NaN.
  TENLAY_KEYED constexpr explicit f16(float value) noexcept : bits_(narrow(detail::float_bits(value))) {}

  /// Exact, except that a signalling NaN becomes a quiet one.
  TENLAY_KEYED constexpr explicit operator float() const noexcept {
    const std::uint32_t sign = (bits_ & 0x8000U) << 16U;
    const std::uint32_t rest = bits_ & 0x7FFFU;
    std::uint32_t wide = (rest << 13U) + exponent_gap;
    if (rest >= 0x7C00U) wide = rest << 13U | (rest == 0x7C00U ? 0x7F800000U : 0x7FC00000U);
    if (rest < 0x0400U) wide = detail::bit_cast<std::uint32_t>(static_cast<float>(rest) * 0x1p-24F);
    return detail::bit_cast<float>(sign | wide);
  }

  TENLAY_KEYED static constexpr f16 from_bits(std::uint16_t bits) noexcept {
    f16 value{};
    value.bits_ = bits;
    return value;
  }
  TENLAY_KEYED constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  /// The difference of the two exponent biases, in a float's exponent field.
  static constexpr std::uint32_t exponent_gap = std::uint32_t{127 - 15} << 23U;

  TENLAY_KEYED static constexpr std::uint32_t shifted_to_even(std::uint32_t value, std::uint32_t shift) noexcept {
    return (value + (std::uint32_t{1} << (shift - 1)) - 1 + (value >> shift & 1U)) >> shift;
  }

  TENLAY_KEYED static constexpr std::uint16_t narrow(std::uint32_t wide) noexcept {
    const std::uint32_t rest = wide & 0x7FFFFFFFU;
    const std::uint32_t exponent = rest >> 23U;
    std::uint32_t half = 0;
    if (rest > 0x7F800000U) {
      half = 0x7E00U | (rest >> 13U & 0x3FFU);
    } else if (exponent >= 127 - 14) {
      half = detail::smaller<std::uint32_t>(shifted_to_even(rest - exponent_gap, 13), 0x7C00U);
    } else if (exponent >= 127 - 25) {
      half = shifted_to_even((rest & 0x7FFFFFU) | 0x800000U, 126 - exponent);
    }
    return static_cast<std::uint16_t>((wide >> 16U & 0x8000U) | half);
  }

  std::uint16_t bits_;
};

}  // namespace tenlay

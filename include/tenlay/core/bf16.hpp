#pragma once

#include <cstdint>

#include "tenlay/core/detail/floats.hpp"

namespace tenlay {

/// bfloat16: the upper half of a float. A storage type; widen it to compute.
class bf16 {
 public:
  bf16() = default;

  /// Rounds to nearest, ties to even. A NaN stays a NaN, and subnormals are kept.
  TENLAY_KEYED constexpr explicit bf16(float value) noexcept : bits_(narrow(detail::float_bits(value))) {}

  /// Exact.
  TENLAY_KEYED constexpr explicit operator float() const noexcept {
    return detail::bit_cast<float>(std::uint32_t{bits_} << 16U);
  }

  TENLAY_KEYED static constexpr bf16 from_bits(std::uint16_t bits) noexcept {
    bf16 value{};
    value.bits_ = bits;
    return value;
  }
  TENLAY_KEYED constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  TENLAY_KEYED static constexpr std::uint16_t narrow(std::uint32_t wide) noexcept {
    // Rounding a NaN could carry into its sign, and truncating one could leave infinity.
    const bool is_nan = (wide & 0x7FFFFFFFU) > 0x7F800000U;
    const std::uint32_t rounded = is_nan ? wide | 0x00400000U : wide + 0x7FFFU + ((wide >> 16U) & 1U);
    return static_cast<std::uint16_t>(rounded >> 16U);
  }

  std::uint16_t bits_;
};

}  // namespace tenlay

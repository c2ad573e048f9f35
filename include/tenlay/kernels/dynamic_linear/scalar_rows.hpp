// How activations are quantized at run time. The rule for a whole row is XNNPACK's.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/dynamic_linear/contract.hpp"
#include "tenlay/kernels/floats/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A row's extremes, found on its bits so that a NaN shows. Positive floats are ordered as int32, and negative ones by
/// their magnitude as uint32.
struct row_extremes {
  std::int32_t highest = 0;
  std::uint32_t lowest = 0x80000000U;
};

/// q = clamp(round(x * multiplier) + zero_point). A multiplier of 0 means that the values must not be read.
struct input_rule {
  float multiplier;
  std::int32_t zero_point;
  float scale;
};

template <class T>
input_rule rule_for_row(row_extremes found) noexcept {
  const auto high = bit_cast<float>(found.highest);
  const auto low = bit_cast<float>(found.lowest);
  const float range = settled(high - low);
  if (!is_finite(range)) return {0, 0, settled(bit_cast<float>(0x7FC00000U))};
  if (magnitude_bits(range) < magnitude_bits(0x1p-118F)) return {0, 0, 0};  // The scale would be subnormal.

  const float multiplier = quotient(255.0F, range);
  const float below = settled(low * multiplier);
  const float above = settled(high * multiplier);
  const float zero = settled(settled(below - 128) + settled(above + 127)) > 0 ? -128 - below : 127 - above;
  return {static_cast<float>(T(multiplier)), round_to_even(settled(clamped(zero, -128.0F, 127.0F))),
          quotient(1.0F, multiplier)};
}

/// @param peak The bits of the largest magnitude.
inline input_rule rule_for_run(std::int32_t peak) noexcept {
  if (peak >= infinity_bits) return {0, 0, settled(bit_cast<float>(0x7FC00000U))};
  if (peak < magnitude_bits(0x1p-118F)) return {0, 0, 0};
  return {quotient(127.0F, bit_cast<float>(peak)), 0, quotient(bit_cast<float>(peak), 127.0F)};
}

namespace scalar {

template <class T>
row_extremes extremes_of(const T* values, index_t count) noexcept {
  row_extremes found;
  for (index_t k = 0; k < count; ++k) {
    found.highest = larger(found.highest, bit_cast<std::int32_t>(static_cast<float>(values[k])));
    found.lowest = larger(found.lowest, bit_cast<std::uint32_t>(static_cast<float>(values[k])));
  }
  return found;
}

template <index_t Depth, class T>
std::int32_t peak_of(const T* values) noexcept {
  std::int32_t peak = 0;
  for (index_t k = 0; k < Depth; ++k) peak = larger(peak, magnitude_bits(static_cast<float>(values[k])));
  return peak;
}

/// @return The sum of its bytes.
template <index_t Depth, class T>
std::int32_t quantize_run(const T* values, const input_rule& rule, std::byte* out) noexcept {
  const auto low = static_cast<float>(-128 - rule.zero_point);
  const auto high = static_cast<float>(127 - rule.zero_point);
  std::int32_t sum = 0;
  for (index_t k = 0; k < Depth; ++k) {
    const std::int32_t q =
        round_to_even(clamped(static_cast<float>(values[k]) * rule.multiplier, low, high)) + rule.zero_point;
    write(out + k, static_cast<std::int8_t>(q));
    sum += q;
  }
  return sum;
}

#include "tenlay/kernels/dynamic_linear/rows.inl"

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

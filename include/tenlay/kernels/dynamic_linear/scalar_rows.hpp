// How a row of activations is quantized at run time. The rule is XNNPACK's.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/dynamic_linear/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// A row's extremes, found on its bits so that a NaN shows. Positive floats are ordered as int32, and negative ones by
/// their magnitude as uint32.
struct row_extremes {
  std::int32_t highest = 0;
  std::uint32_t lowest = 0x80000000U;
};

template <class T>
void extend(row_extremes& found, const T* values, index_t count) noexcept {
  for (index_t k = 0; k < count; ++k) {
    found.highest = larger(found.highest, bit_cast<std::int32_t>(static_cast<float>(values[k])));
    found.lowest = larger(found.lowest, bit_cast<std::uint32_t>(static_cast<float>(values[k])));
  }
}

/// q = clamp(round(x * multiplier) + zero_point). A multiplier of 0 means that the values must not be read.
struct row_rule {
  float multiplier;
  std::int32_t zero_point;
  float scale;
};

template <class T>
row_rule rule_for(row_extremes found) noexcept {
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

/// The run that starts at this depth. @pre count <= runs.depth.
template <class T>
void quantize_run(const T* values, index_t start, index_t count, const row_rule& rule, const row_runs& runs) noexcept {
  const auto low = static_cast<float>(-128 - rule.zero_point);
  const auto high = static_cast<float>(127 - rule.zero_point);
  std::int8_t quantized[longest_run] = {};
  for (index_t k = 0; k < count; ++k) {
    const float scaled = clamped(static_cast<float>(values[start + k]) * rule.multiplier, low, high);
    quantized[k] = static_cast<std::int8_t>(round_to_even(scaled) + rule.zero_point);
  }
  std::int32_t sum = 0;
  for (const std::int8_t value : quantized) sum += value;
  std::byte* const run = runs.first + start / runs.depth * runs.stride;
  copy_ends<longest_run / 2>(run, quantized, runs.depth);
  write(run + runs.depth, -runs.weight_offset * sum);
}

constexpr bool reads_values(const row_rule& rule) noexcept { return rule.multiplier > 0; }

/// The runs from this depth on.
template <class T>
row_scaling quantize_runs(const T* values, index_t start, index_t count, const row_rule& rule,
                          const row_runs& runs) noexcept {
  for (; start < count; start += runs.depth)
    quantize_run(values, start, reads_values(rule) ? smaller(runs.depth, count - start) : 0, rule, runs);
  return {rule.scale, static_cast<float>(rule.zero_point)};
}

template <class T>
row_scaling quantize_row(const void* row, index_t count, const row_runs& runs) noexcept {
  const auto* const values = static_cast<const T*>(row);
  row_extremes found;
  extend(found, values, count);
  return quantize_runs(values, 0, count, rule_for<T>(found), runs);
}

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

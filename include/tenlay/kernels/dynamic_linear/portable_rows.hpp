#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/floats/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

TENLAY_ALWAYS_INLINE std::int32_t largest_of_four(int32_lanes values) noexcept {
  return larger(larger(values[0], values[1]), larger(values[2], values[3]));
}

template <class T>
row_extremes extremes_of(const T* values, index_t count) noexcept {
  int32_lanes highest{};
  int32_lanes negated{};
  for (index_t k = 0; k < count; k += 4) {
    const int32_lanes bits = as_signed(load_floats(values + k));
    highest = larger_lanes(highest, bits);
    negated = larger_lanes(negated, bits ^ INT32_MIN);
  }
  return {largest_of_four(highest), static_cast<std::uint32_t>(largest_of_four(negated) ^ INT32_MIN)};
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t peak_of(const T* values) noexcept {
  int32_lanes peaks{};
  TENLAY_UNROLL
  for (index_t k = 0; k < Depth; k += 4) peaks = larger_lanes(peaks, as_signed(load_floats(values + k)) & INT32_MAX);
  return largest_of_four(peaks);
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t quantize_run(const T* values, const input_rule& rule, std::byte* out) noexcept {
  const byte_packer pack(rule.zero_point, -128, 127);
  const auto four = [&](index_t k) {
    return rounded_lanes(vector::shift_and_scale(as_register(load_floats(values + k)), 0.0F, rule.multiplier));
  };
  int16_lanes sums{};
  TENLAY_UNROLL
  for (index_t k = 0; k < Depth; k += 16) {
    const int16_lanes words[2] = {pack.words(four(k), four(k + 4)), pack.words(four(k + 8), four(k + 12))};
    vector::store(out + k, pack.bytes(words[0], words[1]));
    sums += words[0] + words[1];
  }
  return xsimd::reduce_add(add_pair_products(0, recast<vector::ints>(sums), 0x00010001));
}

#include "tenlay/kernels/dynamic_linear/rows.inl"

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

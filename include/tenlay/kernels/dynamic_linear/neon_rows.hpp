#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/gemm/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

TENLAY_ALWAYS_INLINE float32x4_t load_activations(const float* from) noexcept { return vector::load_floats(from); }
TENLAY_ALWAYS_INLINE float32x4_t load_activations(const bf16* from) noexcept { return vector::widen(from); }

template <class T>
scalar::row_extremes extremes_of(const T* values, index_t count) noexcept {
  scalar::row_extremes found;
  int32x4_t highest = vdupq_n_s32(found.highest);
  uint32x4_t lowest = vdupq_n_u32(found.lowest);
  index_t k = 0;
  for (; k + 8 <= count; k += 8) {
    const float32x4_t first = load_activations(values + k);
    const float32x4_t second = load_activations(values + k + 4);
    highest = vmaxq_s32(highest, vmaxq_s32(vreinterpretq_s32_f32(first), vreinterpretq_s32_f32(second)));
    lowest = vmaxq_u32(lowest, vmaxq_u32(vreinterpretq_u32_f32(first), vreinterpretq_u32_f32(second)));
  }
  found = {vmaxvq_s32(highest), vmaxvq_u32(lowest)};
  scalar::extend(found, values + k, count - k);
  return found;
}

template <class T>
row_scaling quantize_row(const void* row, index_t count, const row_runs& given) noexcept {
  const row_runs runs = given;  // Stores of bytes could alias the original.
  const auto* const values = static_cast<const T*>(row);
  const scalar::row_rule rule = scalar::rule_for<T>(extremes_of(values, count));
  const int16x8_t zero_point = vdupq_n_s16(static_cast<std::int16_t>(rule.zero_point));
  const auto four = [&](index_t k) { return vcvtnq_s32_f32(load_activations(values + k) * rule.multiplier); };
  const auto eight = [&](index_t k) { return vqmovn_high_s32(vqmovn_s32(four(k)), four(k + 4)) + zero_point; };
  const index_t whole = scalar::reads_values(rule) ? count - count % runs.depth : 0;
  std::byte* out = runs.first;
  for (index_t start = 0; start < whole; start += runs.depth, out += runs.stride) {
    int16x8_t sums = vdupq_n_s16(0);
    TENLAY_UNROLL
    for (index_t k = 0; k < longest_run; k += 16) {
      if (k > 0 && k == runs.depth) break;
      const int8x16_t bytes = vqmovn_high_s16(vqmovn_s16(eight(start + k)), eight(start + k + 8));
      vector::store(out + k, bytes);
      sums = vpadalq_s8(sums, bytes);
    }
    write(out + runs.depth, -runs.weight_offset * vaddvq_s16(sums));
  }
  return scalar::quantize_runs(values, whole, count, rule, runs);
}

inline constexpr dynamic_rows row_steps{quantize_row<float>, quantize_row<bf16>, gemm_bf16.casts.narrow};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

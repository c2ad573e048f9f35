#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/floats/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

template <class T>
row_extremes extremes_of(const T* values, index_t count) noexcept {
  const row_extremes none;
  int32x4_t highest = vdupq_n_s32(none.highest);
  uint32x4_t lowest = vdupq_n_u32(none.lowest);
  for (index_t k = 0; k < count; k += 8) {
    const float32x4_t first = as_register(load_floats(values + k));
    const float32x4_t second = as_register(load_floats(values + k + 4));
    highest = vmaxq_s32(highest, vmaxq_s32(vreinterpretq_s32_f32(first), vreinterpretq_s32_f32(second)));
    lowest = vmaxq_u32(lowest, vmaxq_u32(vreinterpretq_u32_f32(first), vreinterpretq_u32_f32(second)));
  }
  return {vmaxvq_s32(highest), vmaxvq_u32(lowest)};
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t peak_of(const T* values) noexcept {
  int32x4_t peaks = vdupq_n_s32(0);
  TENLAY_UNROLL
  for (index_t k = 0; k < Depth; k += 4)
    peaks = vmaxq_s32(peaks, vreinterpretq_s32_f32(as_register(load_floats(values + k))) & INT32_MAX);
  return vmaxvq_s32(peaks);
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t quantize_run(const T* values, const input_rule& rule, std::byte* out) noexcept {
  const int16x8_t zero_point = vdupq_n_s16(static_cast<std::int16_t>(rule.zero_point));
  const auto four = [&](index_t k) { return vcvtnq_s32_f32(as_register(load_floats(values + k) * rule.multiplier)); };
  const auto eight = [&](index_t k) { return vqmovn_high_s32(vqmovn_s32(four(k)), four(k + 4)) + zero_point; };
  int16x8_t sums = vdupq_n_s16(0);
  TENLAY_UNROLL
  for (index_t k = 0; k < Depth; k += 16) {
    const int8x16_t bytes = vqmovn_high_s16(vqmovn_s16(eight(k)), eight(k + 8));
    vector::store(out + k, bytes);
    sums = vpadalq_s8(sums, bytes);
  }
  return vaddvq_s16(sums);
}

#include "tenlay/kernels/dynamic_linear/rows.inl"

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

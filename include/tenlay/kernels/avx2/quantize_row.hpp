#pragma once

#include "tenlay/kernels/avx2/gemm_bf16.hpp"
#include "tenlay/kernels/scalar/quantize_row.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

TENLAY_ALWAYS_INLINE __m256 load_activations(const float* from) noexcept { return vector::load_floats(from); }
TENLAY_ALWAYS_INLINE __m256 load_activations(const bf16* from) noexcept { return vector::widen(from); }

template <class T>
scalar::row_extremes extremes_of(const T* values, index_t count) noexcept {
  __m256i highest = _mm256_setzero_si256();
  __m256i lowest = highest;
  index_t k = 0;
  for (; k + 16 <= count; k += 16) {
    const __m256i first = _mm256_castps_si256(load_activations(values + k));
    const __m256i second = _mm256_castps_si256(load_activations(values + k + 8));
    highest = _mm256_max_epi32(highest, _mm256_max_epi32(first, second));
    lowest = _mm256_max_epu32(lowest, _mm256_max_epu32(first, second));
  }
  float candidates[16];
  vector::store(candidates, highest);
  vector::store(candidates + 8, lowest);
  scalar::row_extremes found;
  scalar::extend(found, candidates, 16);
  scalar::extend(found, values + k, count - k);
  return found;
}

template <class T>
row_scaling quantize_row(const void* row, index_t count, std::int32_t weight_offset, std::byte* runs,
                         index_t run_stride) noexcept {
  const auto* const values = static_cast<const T*>(row);
  const scalar::row_rule rule = scalar::rule_for<T>(extremes_of(values, count));
  const __m256 multiplier = _mm256_set1_ps(rule.multiplier);
  const __m256i zero_point = _mm256_set1_epi16(static_cast<std::int16_t>(rule.zero_point));
  const index_t whole_runs = scalar::reads_values(rule) ? count / run_depth : 0;
  for (index_t run = 0; run < whole_runs; ++run) {
    __m256i words[2];
    TENLAY_UNROLL
    for (index_t half = 0; half < 2; ++half) {
      const T* const from = values + run * run_depth + 16 * half;
      words[half] =
          _mm256_add_epi16(zero_point, _mm256_packs_epi32(_mm256_cvtps_epi32(load_activations(from) * multiplier),
                                                          _mm256_cvtps_epi32(load_activations(from + 8) * multiplier)));
    }
    const __m256i bytes = _mm256_packs_epi16(words[0], words[1]);
    std::byte* const out = runs + run * run_stride;
    vector::store(out, _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));

    // vpsadbw adds unsigned bytes, so each is 128 too large.
    const __m256i four = _mm256_sad_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8(-128)), _mm256_setzero_si256());
    const __m128i two = _mm_add_epi32(_mm256_castsi256_si128(four), _mm256_extracti128_si256(four, 1));
    const std::int32_t sum = _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_unpackhi_epi64(two, two))) - 128 * 32;
    write(out + run_depth, -weight_offset * sum);
  }
  return scalar::quantize_runs(values, whole_runs, count, rule, weight_offset, runs, run_stride);
}

inline constexpr dynamic_rows row_steps{quantize_row<float>, quantize_row<bf16>, gemm_bf16.narrow};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/gemm/avx2.hpp"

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
row_scaling quantize_row(const void* row, index_t count, const row_runs& given) noexcept {
  const row_runs runs = given;  // Stores of bytes could alias the original.
  const auto* const values = static_cast<const T*>(row);
  const scalar::row_rule rule = scalar::rule_for<T>(extremes_of(values, count));
  const __m256 multiplier = _mm256_set1_ps(rule.multiplier);
  const __m256i zero_point = _mm256_set1_epi16(static_cast<std::int16_t>(rule.zero_point));
  const index_t whole = scalar::reads_values(rule) ? count - count % vector::bytes : 0;
  std::byte* out = runs.first;
  // The two parts of a sum are from vpsadbw, which adds unsigned bytes, so each byte was 128 too large.
  const auto end_run = [&](__m128i parts) {
    const int sum = _mm_cvtsi128_si32(_mm_add_epi32(parts, _mm_unpackhi_epi64(parts, parts)));
    write(out + runs.depth, -runs.weight_offset * (sum - 128 * static_cast<std::int32_t>(runs.depth)));
    out += runs.stride;
  };
  for (index_t k = 0; k < whole; k += vector::bytes) {
    __m256i words[2];
    TENLAY_UNROLL
    for (index_t half = 0; half < 2; ++half) {
      const T* const from = values + k + 16 * half;
      words[half] =
          _mm256_add_epi16(zero_point, _mm256_packs_epi32(_mm256_cvtps_epi32(load_activations(from) * multiplier),
                                                          _mm256_cvtps_epi32(load_activations(from + 8) * multiplier)));
    }
    const __m256i bytes =
        _mm256_permutevar8x32_epi32(_mm256_packs_epi16(words[0], words[1]), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    const __m256i parts = _mm256_sad_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8('\x80')), _mm256_setzero_si256());
    if (runs.depth == vector::bytes) {
      vector::store(out, bytes);
      end_run(_mm_add_epi32(_mm256_castsi256_si128(parts), _mm256_extracti128_si256(parts, 1)));
    } else {
      half_vector::store(out, _mm256_castsi256_si128(bytes));
      end_run(_mm256_castsi256_si128(parts));
      half_vector::store(out, _mm256_extracti128_si256(bytes, 1));
      end_run(_mm256_extracti128_si256(parts, 1));
    }
  }
  return scalar::quantize_runs(values, whole, count, rule, runs);
}

inline constexpr dynamic_rows row_steps{quantize_row<float>, quantize_row<bf16>, gemm_bf16.casts.narrow};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

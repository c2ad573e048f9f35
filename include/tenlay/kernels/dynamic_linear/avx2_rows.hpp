#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/floats/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

template <class T>
TENLAY_ALWAYS_INLINE __m256i bits_at(const T* values) noexcept {
  return _mm256_castps_si256(as_register(load_floats(values)));
}

template <class T>
row_extremes extremes_of(const T* values, index_t count) noexcept {
  __m256i highest = _mm256_setzero_si256();
  __m256i lowest = highest;
  for (index_t k = 0; k < count; k += 16) {
    highest = _mm256_max_epi32(highest, _mm256_max_epi32(bits_at(values + k), bits_at(values + k + 8)));
    lowest = _mm256_max_epu32(lowest, _mm256_max_epu32(bits_at(values + k), bits_at(values + k + 8)));
  }
  float candidates[16];
  vector::store(candidates, highest);
  vector::store(candidates + 8, lowest);
  return scalar::extremes_of(candidates, 16);
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t peak_of(const T* values) noexcept {
  __m256i peaks = _mm256_setzero_si256();
  TENLAY_UNROLL
  for (index_t k = 0; k < Depth; k += 8)
    peaks = _mm256_max_epi32(peaks, _mm256_and_si256(bits_at(values + k), _mm256_set1_epi32(INT32_MAX)));
  __m128i peak = _mm_max_epi32(_mm256_castsi256_si128(peaks), _mm256_extracti128_si256(peaks, 1));
  peak = _mm_max_epi32(peak, _mm_unpackhi_epi64(peak, peak));
  return _mm_cvtsi128_si32(_mm_max_epi32(peak, _mm_srli_epi64(peak, 32)));
}

template <index_t Depth, class T>
TENLAY_ALWAYS_INLINE std::int32_t quantize_run(const T* values, const input_rule& rule, std::byte* out) noexcept {
  __m256i words[2];
  TENLAY_UNROLL
  for (index_t half = 0; half < 2; ++half) {
    const T* const from = values + 16 * half % Depth;
    words[half] =
        _mm256_add_epi16(_mm256_set1_epi16(static_cast<std::int16_t>(rule.zero_point)),
                         _mm256_packs_epi32(_mm256_cvtps_epi32(as_register(load_floats(from) * rule.multiplier)),
                                            _mm256_cvtps_epi32(as_register(load_floats(from + 8) * rule.multiplier))));
  }
  const __m256i bytes =
      _mm256_permutevar8x32_epi32(_mm256_packs_epi16(words[0], words[1]), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  // vpsadbw adds unsigned bytes, so each is 128 too large.
  const __m256i parts = _mm256_sad_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8('\x80')), _mm256_setzero_si256());
  __m128i sums = _mm256_castsi256_si128(parts);
  if constexpr (Depth == vector::bytes) {
    vector::store(out, bytes);
    sums = _mm_add_epi32(sums, _mm256_extracti128_si256(parts, 1));
  } else {
    half_vector::store(out, _mm256_castsi256_si128(bytes));
  }
  return _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums))) -
         128 * static_cast<std::int32_t>(Depth);
}

#include "tenlay/kernels/dynamic_linear/rows.inl"

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

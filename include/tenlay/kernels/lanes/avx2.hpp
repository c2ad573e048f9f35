#pragma once

#include "tenlay/kernels/requantize/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  const auto whole = __builtin_bit_cast(__m256i, values);
  const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
  _mm_storeu_si64(to, _mm_packs_epi16(words, words));
}

TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return as_unsigned(_mm256_i32gather_epi32(bytes_as<const int>(table), __builtin_bit_cast(__m256i, indices), 4));
}

#include "tenlay/kernels/lanes/registers.inl"

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

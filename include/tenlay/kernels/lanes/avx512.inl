TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  _mm512_mask_cvtepi32_storeu_epi8(to, 0xFFFF, __builtin_bit_cast(__m512i, values));
}

TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return as_unsigned(_mm512_i32gather_epi32(__builtin_bit_cast(__m512i, indices), table, 4));
}

#include "tenlay/kernels/lanes/registers.inl"

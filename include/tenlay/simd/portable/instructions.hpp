// The few instructions that SSE2, WebAssembly and NEON all have, and xsimd has no name for.
#pragma once

#include "tenlay/simd/portable/vector.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

using int16_lanes = std::int16_t __attribute__((vector_size(register_bytes)));

/// As `bit_cast`, a call of which on a batch would be ambiguous with that of xsimd.
template <class To, class From>
TENLAY_ALWAYS_INLINE To recast(From value) noexcept {
  return __builtin_bit_cast(To, value);
}

/// Adds to each lane the two products of its int16 halves.
TENLAY_ALWAYS_INLINE vector::ints add_pair_products(vector::ints sums, vector::ints a, vector::ints b) noexcept {
#if defined(__wasm_simd128__)
  return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(a, b));
#elif defined(__SSE2__)
  return _mm_add_epi32(sums, _mm_madd_epi16(a, b));
#else
  // A tile shares the parted operands among its products.
  const auto parted = [](vector::ints pairs) {
    return vuzp_s16(vget_low_s16(recast<int16x8_t>(pairs)), vget_high_s16(recast<int16x8_t>(pairs)));
  };
  const int16x4x2_t x = parted(a);
  const int16x4x2_t y = parted(b);
  return vmlal_s16(vmlal_s16(sums, x.val[0], y.val[0]), x.val[1], y.val[1]);
#endif
}

TENLAY_ALWAYS_INLINE int16_lanes saturated_words(vector::ints first, vector::ints second) noexcept {
#if defined(__wasm_simd128__)
  return recast<int16_lanes>(wasm_i16x8_narrow_i32x4(first, second));
#elif defined(__SSE2__)
  return recast<int16_lanes>(_mm_packs_epi32(first, second));
#else
  return recast<int16_lanes>(vcombine_s16(vqmovn_s32(first), vqmovn_s32(second)));
#endif
}

TENLAY_ALWAYS_INLINE void store_as_int16(void* to, vector::ints values) noexcept {
  const int16_lanes words = saturated_words(values, values);
  __builtin_memcpy(to, &words, register_bytes / 2);
}

TENLAY_ALWAYS_INLINE vector::ints saturated_bytes(int16_lanes first, int16_lanes second) noexcept {
#if defined(__wasm_simd128__)
  return wasm_i8x16_narrow_i16x8(recast<v128_t>(first), recast<v128_t>(second));
#elif defined(__SSE2__)
  return _mm_packs_epi16(recast<__m128i>(first), recast<__m128i>(second));
#else
  return recast<vector::ints>(vcombine_s8(vqmovn_s16(recast<int16x8_t>(first)), vqmovn_s16(recast<int16x8_t>(second))));
#endif
}

/// The upper 32 bits of each product.
TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32_lanes a, uint32_lanes b) noexcept {
#if defined(__wasm_simd128__)
  const auto x = recast<v128_t>(a);
  const auto y = recast<v128_t>(b);
  return as_unsigned(
      __builtin_shufflevector(wasm_u64x2_extmul_low_u32x4(x, y), wasm_u64x2_extmul_high_u32x4(x, y), 1, 3, 5, 7));
#elif defined(__SSE2__)
  const auto x = recast<__m128i>(a);
  const auto y = recast<__m128i>(b);
  const __m128i low = _mm_mul_epu32(_mm_shuffle_epi32(x, 0x50), _mm_shuffle_epi32(y, 0x50));
  const __m128i high = _mm_mul_epu32(_mm_shuffle_epi32(x, 0xFA), _mm_shuffle_epi32(y, 0xFA));
  return as_unsigned(_mm_shuffle_ps(_mm_castsi128_ps(low), _mm_castsi128_ps(high), 0xDD));
#else
  const auto x = recast<uint32x4_t>(a);
  const auto y = recast<uint32x4_t>(b);
  return as_unsigned(vcombine_u32(vshrn_n_u64(vmull_u32(vget_low_u32(x), vget_low_u32(y)), 32),
                                  vshrn_n_u64(vmull_u32(vget_high_u32(x), vget_high_u32(y)), 32)));
#endif
}

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

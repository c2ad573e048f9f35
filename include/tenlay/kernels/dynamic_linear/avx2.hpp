#pragma once

#include "tenlay/kernels/dynamic_linear/avx2_rows.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/dynamic_linear/generic.inl"

/// vpmaddubsw cannot saturate on nibbles, and a run of its results fits int16.
struct nibble_pairs : widened_bf16 {
  static constexpr bool takes_bytes = false, pairs_rows = false;

  static TENLAY_ALWAYS_INLINE ints zero() noexcept { return _mm256_setzero_si256(); }
  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return _mm256_cvtepi32_ps(sums); }
  static TENLAY_ALWAYS_INLINE ints low_nibbles(ints weights) noexcept {
    return _mm256_and_si256(weights, _mm256_set1_epi8(15));
  }
  static TENLAY_ALWAYS_INLINE ints high_nibbles(ints weights) noexcept {
    return low_nibbles(_mm256_srli_epi32(weights, 4));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints pairs, ints weights, ints inputs) noexcept {
    pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(weights, inputs));
    TENLAY_SETTLE(pairs);
    return pairs;
  }
  static TENLAY_ALWAYS_INLINE ints add_pairs(ints sums, ints pairs, std::int16_t factor) noexcept {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(factor)));
  }
};

inline constexpr dynamic_kernel linear_8da4w =
    quantized_kernel<nibble_pairs, weight_kind::int4, 4, 2>("linear_8da4w_avx2", isa::avx2, row_steps);
inline constexpr dynamic_kernel linear_8da4w_short =
    quantized_kernel<nibble_pairs, weight_kind::short_int4, 4, 2>("linear_8da4w_short_avx2", isa::avx2, row_steps);
inline constexpr dynamic_kernel linear_8da8w =
    quantized_kernel<nibble_pairs, weight_kind::int8, 4, 2>("linear_8da8w_avx2", isa::avx2, row_steps);

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

TENLAY_TARGET_BEGIN(TENLAY_AVX_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx_vnni {

#include "tenlay/kernels/dynamic_linear/avx2_vnni.inl"

}  // namespace avx_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

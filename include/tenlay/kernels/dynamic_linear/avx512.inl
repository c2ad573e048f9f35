#include "tenlay/kernels/dynamic_linear/generic.inl"

/// vpmaddubsw cannot saturate on nibbles, and a run of its results fits int16.
struct nibble_pairs : widened_bf16 {
  static constexpr bool takes_bytes = false, pairs_rows = false;

  static TENLAY_ALWAYS_INLINE ints zero() noexcept { return _mm512_setzero_si512(); }
  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return _mm512_cvtepi32_ps(sums); }
  static TENLAY_ALWAYS_INLINE ints low_nibbles(ints weights) noexcept {
    return _mm512_and_si512(weights, _mm512_set1_epi8(15));
  }
  static TENLAY_ALWAYS_INLINE ints high_nibbles(ints weights) noexcept {
    return low_nibbles(_mm512_srli_epi32(weights, 4));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints pairs, ints weights, ints inputs) noexcept {
    pairs = _mm512_add_epi16(pairs, _mm512_maddubs_epi16(weights, inputs));
    TENLAY_SETTLE(pairs);
    return pairs;
  }
  static TENLAY_ALWAYS_INLINE ints add_pairs(ints sums, ints pairs, std::int16_t factor) noexcept {
    return _mm512_add_epi32(sums, _mm512_madd_epi16(pairs, _mm512_set1_epi16(factor)));
  }
};

inline constexpr dynamic_kernel linear_8da4w =
    quantized_kernel<nibble_pairs, weight_kind::int4, 6, 2>("linear_8da4w_avx512", isa::avx512, row_steps);
inline constexpr dynamic_kernel linear_8da4w_short =
    quantized_kernel<nibble_pairs, weight_kind::short_int4, 6, 2>("linear_8da4w_short_avx512", isa::avx512, row_steps);
inline constexpr dynamic_kernel linear_8da8w =
    quantized_kernel<nibble_pairs, weight_kind::int8, 4, 2>("linear_8da8w_avx512", isa::avx512, row_steps);

#include "tenlay/kernels/dynamic_linear/generic.inl"

struct weight_quads : avx512::nibble_pairs {
  static constexpr bool takes_bytes = true;

  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints weights, ints inputs) noexcept {
    sums = _mm512_dpbusd_epi32(sums, weights, inputs);
    TENLAY_SETTLE(sums);
    return sums;
  }
};

inline constexpr dynamic_kernel linear_8da4w = quantized_kernel<weight_quads, weight_kind::int4, 6, 2>(
    "linear_8da4w_avx512_vnni", isa::avx512_vnni, avx512::row_steps);
inline constexpr dynamic_kernel linear_8da4w_short = quantized_kernel<weight_quads, weight_kind::short_int4, 6, 2>(
    "linear_8da4w_short_avx512_vnni", isa::avx512_vnni, avx512::row_steps);
inline constexpr dynamic_kernel linear_8da8w = quantized_kernel<weight_quads, weight_kind::int8, 6, 2>(
    "linear_8da8w_avx512_vnni", isa::avx512_vnni, avx512::row_steps);

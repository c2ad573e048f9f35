#include "tenlay/kernels/conv/windows.inl"
// This needs the first.
#include "tenlay/kernels/conv/depthwise.inl"

/// vpdpbusd adds four unsigned-by-signed products to each sum.
struct byte_quads : avx512::scaling_vector {
  static constexpr conv_format format = conv_format::offset_u8;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t /*zero_point*/) noexcept {
    return _mm512_xor_si512(load(from), _mm512_set1_epi8('\x80'));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    sums = _mm512_dpbusd_epi32(sums, inputs, weights);
    TENLAY_SETTLE(sums);
    return sums;
  }
};

inline constexpr conv_kernel conv_dense = dot_kernel<byte_quads, 6, 4>("conv_s8_avx512_vnni", isa::avx512_vnni);
inline constexpr conv_kernel conv_depthwise =
    depthwise_kernel<byte_quads>("depthwise_s8_avx512_vnni", isa::avx512_vnni);

#include "tenlay/kernels/conv/windows.inl"
// This needs the first.
#include "tenlay/kernels/conv/depthwise.inl"

/// vpdpbusd adds four unsigned-by-signed products to each sum.
struct byte_quads : avx2::byte_pairs {
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    sums = _mm256_dpbusd_avx_epi32(sums, inputs, weights);
    TENLAY_SETTLE(sums);
    return sums;
  }
};

inline constexpr conv_kernel conv_dense = dot_kernel<byte_quads, 6, 2>("conv_s8_avx_vnni", isa::avx_vnni);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<byte_quads>("depthwise_s8_avx_vnni", isa::avx_vnni);

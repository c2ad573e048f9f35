#include "tenlay/kernels/conv/windows.inl"
// These need the first.
#include "tenlay/kernels/conv/depthwise.inl"
#include "tenlay/kernels/conv/winograd.inl"

struct int16_pairs : scaling_vector {
  static constexpr conv_format format = conv_format::centered_i16;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    return _mm512_sub_epi16(_mm512_cvtepi8_epi16(load_half(from)), _mm512_set1_epi16(static_cast<short>(zero_point)));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    sums = _mm512_add_epi32(sums, _mm512_madd_epi16(inputs, weights));
    TENLAY_SETTLE(sums);
    return sums;
  }
};

inline constexpr conv_kernel conv_dense =
    winograd_kernel<int16_pairs, 6, 4>("conv_s8_avx512", "winograd_s8_avx512", isa::avx512);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_avx512", isa::avx512);

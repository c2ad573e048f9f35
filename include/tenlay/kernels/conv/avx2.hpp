#pragma once

#include "tenlay/kernels/conv/scalar.hpp"
#include "tenlay/kernels/requantize/avx2.hpp"
#include "tenlay/simd/avx2/vector.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/conv/windows.inl"
// These need the first.
#include "tenlay/kernels/conv/depthwise.inl"
#include "tenlay/kernels/conv/winograd.inl"

/// vpmaddwd is exact. vpmaddubsw would do twice the work at once, but saturates on large inputs and weights.
struct int16_pairs : scaling_vector {
  static constexpr conv_format format = conv_format::centered_i16;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    return _mm256_sub_epi16(_mm256_cvtepi8_epi16(half_vector::load(from)),
                            _mm256_set1_epi16(static_cast<short>(zero_point)));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(inputs, weights));
    TENLAY_SETTLE(sums);
    return sums;
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints add(ints a, ints b) noexcept {
    return Bytes == 2 ? _mm256_add_epi16(a, b) : _mm256_add_epi32(a, b);
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints subtract(ints a, ints b) noexcept {
    return Bytes == 2 ? _mm256_sub_epi16(a, b) : _mm256_sub_epi32(a, b);
  }
  static TENLAY_ALWAYS_INLINE ints quarter(ints values) noexcept { return _mm256_srai_epi32(values, 2); }
};

inline constexpr conv_kernel conv_dense =
    winograd_kernel<int16_pairs, 6, 2>("conv_s8_avx2", "winograd_s8_avx2", isa::avx2);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_avx2", isa::avx2);

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

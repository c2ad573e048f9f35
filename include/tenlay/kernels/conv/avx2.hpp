#pragma once

#include "tenlay/kernels/conv/scalar.hpp"
#include "tenlay/kernels/conv/split.hpp"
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
#include "tenlay/kernels/conv/split.inl"
#include "tenlay/kernels/conv/winograd.inl"

/// vpmaddwd is exact for any weights.
struct int16_pairs : scaling_vector {
  static constexpr conv_format format = conv_format::centered_i16;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    return _mm256_sub_epi16(_mm256_cvtepi8_epi16(half_vector::load(from)),
                            _mm256_set1_epi16(static_cast<short>(zero_point)));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    return accumulated(sums, _mm256_madd_epi16(inputs, weights));
  }
  /// Given the intrinsic, g++ adds in another register and then moves the sum back.
  static TENLAY_ALWAYS_INLINE ints accumulated(ints sums, ints products) noexcept {
    __asm__ volatile("vpaddd {%1, %0, %0|%0, %0, %1}" : "+x"(sums) : "x"(products));
    return sums;
  }
};

/// vpmaddubsw does twice the work at once, but in 16 bits.
struct byte_pairs : int16_pairs {
  static constexpr conv_format format = conv_format::offset_u8;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t /*zero_point*/) noexcept {
    return _mm256_xor_si256(load(from), _mm256_set1_epi8('\x80'));
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints add(ints a, ints b) noexcept {
    return Bytes == 2 ? _mm256_add_epi16(a, b) : _mm256_add_epi32(a, b);
  }
  static TENLAY_ALWAYS_INLINE ints pair_sums(ints inputs, ints weights) noexcept {
    return _mm256_maddubs_epi16(inputs, weights);
  }
  static TENLAY_ALWAYS_INLINE ints widened_pairs(ints pairs) noexcept {
    return _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
  }
  /// The same for a tile, which has no register left for the ones.
  static TENLAY_ALWAYS_INLINE ints widened_in_place(ints pairs) noexcept {
    static constexpr ints ones{0x1000100010001, 0x1000100010001, 0x1000100010001, 0x1000100010001};
    __asm__("vpmaddwd {%1, %0, %0|%0, %0, %1}" : "+x"(pairs) : "m"(ones));
    return pairs;
  }
};

inline constexpr conv_kernel any_dense =
    winograd_kernel<int16_pairs, 6, 2>("conv_s8_avx2", "winograd_s8_avx2", isa::avx2);
inline constexpr conv_kernel split_dense = split_kernel<byte_pairs>("split_s8_avx2", any_dense);
inline constexpr conv_kernel conv_dense = with_split(any_dense, split_dense);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_avx2", isa::avx2);

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/avx2/vector.hpp"
#include "tenlay/kernels/scalar/convert.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/generic/convert.inl"

struct float_lanes : vector {
  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return _mm256_set1_ps(value); }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE floats load_as(const std::byte* from) noexcept {
    if constexpr (Type == dtype::u8) return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
    if constexpr (Type == dtype::i8) return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
    if constexpr (Type == dtype::i16) return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(half_vector::load(from)));
    if constexpr (Type == dtype::f16) return _mm256_cvtph_ps(half_vector::load(from));
    if constexpr (Type == dtype::bf16) return widen(from);
    return load_floats(from);
  }

  static TENLAY_ALWAYS_INLINE floats shift_and_scale(floats values, floats subtract, floats multiply) noexcept {
    return _mm256_mul_ps(_mm256_sub_ps(values, subtract), multiply);
  }

  static TENLAY_ALWAYS_INLINE ints quantize(floats values, floats add, floats low, floats high) noexcept {
    const floats numbers = _mm256_and_ps(values, _mm256_cmp_ps(values, values, _CMP_ORD_Q));
    const floats bounded = _mm256_min_ps(_mm256_max_ps(numbers, _mm256_sub_ps(low, add)), _mm256_sub_ps(high, add));
    return _mm256_add_epi32(_mm256_cvtps_epi32(bounded), _mm256_cvtps_epi32(add));
  }

  /// Packing works within 128-bit lanes, so a permute puts the pieces back in sequence.
  static TENLAY_ALWAYS_INLINE void store_integers(dtype type, std::byte* to, index_t at,
                                                  const ints (&values)[4]) noexcept {
    const ints first = _mm256_packs_epi32(values[0], values[1]);
    const ints second = _mm256_packs_epi32(values[2], values[3]);
    if (type == dtype::i16) {
      store(to + 2 * at, _mm256_permute4x64_epi64(first, 0xD8));
      store(to + 2 * at + bytes, _mm256_permute4x64_epi64(second, 0xD8));
    } else {
      const ints packed = type == dtype::u8 ? _mm256_packus_epi16(first, second) : _mm256_packs_epi16(first, second);
      store(to + at, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
  }

  static TENLAY_ALWAYS_INLINE void store_floats(dtype type, std::byte* to, index_t at,
                                                const floats (&values)[4]) noexcept {
    if (type == dtype::f32) {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) store(to + 4 * at + i * bytes, values[i]);
    } else if (type == dtype::bf16) {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) store_narrowed(to + 2 * at + i * bytes / 2, values[i]);
    } else {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i)
        half_vector::store(to + 2 * at + i * bytes / 2, _mm256_cvtps_ph(values[i], _MM_FROUND_TO_NEAREST_INT));
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_avx2", isa::avx2, convert_kind::affine, convert<float_lanes>};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/convert/scalar.hpp"
#include "tenlay/simd/avx2/vector.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/convert/generic.inl"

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

  static TENLAY_ALWAYS_INLINE ints round_and_add(floats values, ints add) noexcept {
    const floats numbers = _mm256_andnot_ps(either_is_nan(values, values), values);
    const floats bounded = _mm256_min_ps(_mm256_max_ps(numbers, splat(-0x1p17F)), splat(0x1p17F));
    return _mm256_add_epi32(_mm256_cvtps_epi32(bounded), add);
  }

  /// Packing works within 128-bit lanes, so a permute puts the pieces back in sequence.
  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_integers(std::byte* to, const ints (&values)[4], std::int32_t low,
                                                  std::int32_t high) noexcept {
    ints words[2];
    TENLAY_UNROLL
    for (index_t i = 0; i < 2; ++i) {
      words[i] = _mm256_max_epi16(_mm256_packs_epi32(values[2 * i], values[2 * i + 1]),
                                  _mm256_set1_epi16(static_cast<short>(low)));
      words[i] = _mm256_min_epi16(words[i], _mm256_set1_epi16(static_cast<short>(high)));
    }
    if constexpr (Type == dtype::i16) {
      store(to, _mm256_permute4x64_epi64(words[0], 0xD8));
      store(to + bytes, _mm256_permute4x64_epi64(words[1], 0xD8));
    } else {
      const ints low_byte = _mm256_set1_epi16(0xFF);
      const ints packed =
          _mm256_packus_epi16(_mm256_and_si256(words[0], low_byte), _mm256_and_si256(words[1], low_byte));
      store(to, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
  }

  /// To bf16, sixteen at once. The upper half of a float goes up by 1 if the lower half, with the upper's last bit
  /// ORed in, is above 0x8000. @pre none is a NaN.
  static TENLAY_ALWAYS_INLINE ints narrow_numbers(floats first, floats second) noexcept {
    const ints halves_apart =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    const ints a = shuffle(_mm256_castps_si256(first), halves_apart);
    const ints b = shuffle(_mm256_castps_si256(second), halves_apart);
    const ints upper = zip_high<8>(a, b);
    const ints odd = _mm256_and_si256(upper, _mm256_set1_epi16(1));
    const ints rounds_up =
        _mm256_srli_epi16(_mm256_subs_epu16(_mm256_or_si256(zip_low<8>(a, b), odd), _mm256_set1_epi16(1)), 15);
    return _mm256_permute4x64_epi64(_mm256_add_epi16(upper, rounds_up), 0xD8);
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_floats(std::byte* to, const floats (&values)[4]) noexcept {
    if constexpr (Type == dtype::bf16) {
      const floats nans = _mm256_or_ps(either_is_nan(values[0], values[1]), either_is_nan(values[2], values[3]));
      if (_mm256_movemask_ps(nans) == 0) {
        store(to, narrow_numbers(values[0], values[1]));
        store(to + bytes, narrow_numbers(values[2], values[3]));
        return;
      }
    }
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      if constexpr (Type == dtype::f32) store(to + i * bytes, values[i]);
      if constexpr (Type == dtype::bf16) store_narrowed(to + i * bytes / 2, values[i]);
      if constexpr (Type == dtype::f16)
        half_vector::store(to + i * bytes / 2, _mm256_cvtps_ph(values[i], _MM_FROUND_TO_NEAREST_INT));
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_avx2", isa::avx2, convert_kind::affine, convert<float_lanes>};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#include "tenlay/kernels/convert/generic.inl"

struct float_lanes : vector {
  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return _mm512_set1_ps(value); }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE floats load_as(const std::byte* from) noexcept {
    if constexpr (Type == dtype::u8) return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(load_lane(from)));
    if constexpr (Type == dtype::i8) return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(load_lane(from)));
    if constexpr (Type == dtype::i16) return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(load_half(from)));
    if constexpr (Type == dtype::f16) return _mm512_cvtph_ps(load_half(from));
    if constexpr (Type == dtype::bf16) return widen(from);
    return load_floats(from);
  }

  static TENLAY_ALWAYS_INLINE floats shift_and_scale(floats values, floats subtract, floats multiply) noexcept {
    return _mm512_mul_ps(_mm512_sub_ps(values, subtract), multiply);
  }

  static TENLAY_ALWAYS_INLINE ints round_and_add(floats values, ints add) noexcept {
    const floats numbers = TENLAY_FINITE_MATH
                               ? without_nans(values)
                               : _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(values, values, _CMP_ORD_Q), values);
    const floats bounded = _mm512_min_ps(_mm512_max_ps(numbers, splat(-0x1p17F)), splat(0x1p17F));
    return _mm512_add_epi32(_mm512_cvtps_epi32(bounded), add);
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_integers(std::byte* to, const ints (&values)[4], std::int32_t low,
                                                  std::int32_t high) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      const ints bounded =
          _mm512_min_epi32(_mm512_max_epi32(values[i], _mm512_set1_epi32(low)), _mm512_set1_epi32(high));
      if constexpr (Type == dtype::i16) {
        store_half(to + i * bytes / 2, _mm512_cvtepi32_epi16(bounded));
      } else {
        _mm512_mask_cvtepi32_storeu_epi8(to + i * bytes / 4, 0xFFFF, bounded);
      }
    }
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_floats(std::byte* to, const floats (&values)[4]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      if constexpr (Type == dtype::f32) store(to + i * bytes, values[i]);
      if constexpr (Type == dtype::bf16) store_narrowed(to + i * bytes / 2, values[i]);
      if constexpr (Type == dtype::f16)
        store_half(to + i * bytes / 2, _mm512_maskz_cvtps_ph(0xFFFF, values[i], _MM_FROUND_TO_NEAREST_INT));
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_avx512", isa::avx512, convert_kind::affine,
                                               convert<float_lanes>};

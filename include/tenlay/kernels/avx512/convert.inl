#include "tenlay/kernels/generic/convert.inl"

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

  static TENLAY_ALWAYS_INLINE ints quantize(floats values, floats add, floats low, floats high) noexcept {
    const floats numbers = _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(values, values, _CMP_ORD_Q), values);
    const floats bounded = _mm512_min_ps(_mm512_max_ps(numbers, _mm512_sub_ps(low, add)), _mm512_sub_ps(high, add));
    return _mm512_add_epi32(_mm512_cvtps_epi32(bounded), _mm512_cvtps_epi32(add));
  }

  static TENLAY_ALWAYS_INLINE void store_integers(dtype type, std::byte* to, index_t at,
                                                  const ints (&values)[4]) noexcept {
    if (type == dtype::i16) {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) store_half(to + 2 * at + i * bytes / 2, _mm512_cvtepi32_epi16(values[i]));
    } else {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) _mm512_mask_cvtepi32_storeu_epi8(to + at + i * bytes / 4, 0xFFFF, values[i]);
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
      for (int i = 0; i < 4; ++i) {
        store_half(to + 2 * at + i * bytes / 2, _mm512_maskz_cvtps_ph(0xFFFF, values[i], _MM_FROUND_TO_NEAREST_INT));
      }
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_avx512", isa::avx512, convert_kind::affine,
                                               convert<float_lanes>};

// Scales int32 sums to int8. The method, and what each member does, are those of avx2.hpp.

class fixed_point_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fixed_point_scaler() = default;
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const conv_target& target, index_t first) noexcept
      : fixed_point_scaler(vector::load(target.multipliers + first), vector::load(target.shifts + first), target.rule) {
  }
  TENLAY_ALWAYS_INLINE fixed_point_scaler(__m512i multipliers, __m512i shifts, rounding rule) noexcept
      : even_multipliers_(multipliers), odd_multipliers_(_mm512_srli_epi64(multipliers, 32)) {
    const __m512i zero = _mm512_setzero_si512();
    const __m512i one = _mm512_set1_epi32(1);
    left_shifts_ = _mm512_add_epi32(_mm512_max_epi32(shifts, zero), _mm512_set1_epi32(2));
    const __m512i k = _mm512_min_epi32(_mm512_abs_epi32(_mm512_min_epi32(shifts, zero)), _mm512_set1_epi32(30));
    const __m512i away = rule == rounding::double_rounding ? _mm512_min_epi32(k, one) : zero;
    positive_terms_ = _mm512_add_epi32(_mm512_sllv_epi32(one, k), away);
    negative_terms_ = _mm512_sub_epi32(_mm512_sllv_epi32(one, k), away);
    right_shifts_ = _mm512_add_epi32(k, one);
  }

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i sums) const noexcept {
    const __m512i widened = _mm512_sllv_epi32(sums, left_shifts_);
    const __m512i even = _mm512_mul_epi32(widened, even_multipliers_);
    const __m512i odd = _mm512_mul_epi32(_mm512_shuffle_epi32(widened, _MM_PERM_DDBB), odd_multipliers_);
    const __m512i upper = _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
    const __m512i terms = _mm512_mask_blend_epi32(_mm512_movepi32_mask(sums), positive_terms_, negative_terms_);
    return _mm512_srav_epi32(_mm512_add_epi32(upper, terms), right_shifts_);
  }

 private:
  __m512i even_multipliers_, odd_multipliers_, left_shifts_, right_shifts_, positive_terms_, negative_terms_;
};

class rectified_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  rectified_scaler() = default;
  TENLAY_ALWAYS_INLINE rectified_scaler(const conv_target& target, index_t first) noexcept
      : even_multipliers_(vector::load(target.multipliers + first)),
        odd_multipliers_(_mm512_srli_epi64(even_multipliers_, 32)),
        right_shifts_(_mm512_sub_epi32(_mm512_set1_epi32(-1), vector::load(target.shifts + first))),
        even_terms_(terms(_mm512_and_si512(right_shifts_, _mm512_set1_epi64(0xFF)))),
        odd_terms_(terms(_mm512_srli_epi64(right_shifts_, 32))) {}

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i sums) const noexcept {
    const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(sums, even_multipliers_), even_terms_);
    const __m512i odd =
        _mm512_add_epi64(_mm512_mul_epi32(_mm512_shuffle_epi32(sums, _MM_PERM_DDBB), odd_multipliers_), odd_terms_);
    return _mm512_srav_epi32(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB), right_shifts_);
  }

 private:
  static TENLAY_ALWAYS_INLINE __m512i terms(__m512i right_shifts) noexcept {
    return _mm512_or_si512(_mm512_sllv_epi64(_mm512_set1_epi64(std::int64_t{1} << 31), right_shifts),
                           _mm512_set1_epi64(1 << 30));
  }

  __m512i even_multipliers_, odd_multipliers_, right_shifts_, even_terms_, odd_terms_;
};

class fp32_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fp32_scaler() = default;
  TENLAY_ALWAYS_INLINE explicit fp32_scaler(__m512 scales) noexcept : scales_(scales) {}
  TENLAY_ALWAYS_INLINE fp32_scaler(const conv_target& target, index_t first) noexcept
      : scales_(vector::load_floats(target.multipliers + first)) {}

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i sums) const noexcept {
    return _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_cvtepi32_ps(sums), scales_));
  }

 private:
  __m512 scales_;
};

class byte_packer {
 public:
  TENLAY_ALWAYS_INLINE byte_packer(std::int32_t zero_point, std::int32_t low, std::int32_t high,
                                   index_t channels = 64) noexcept
      : zero_point_(_mm512_set1_epi16(static_cast<short>(zero_point))),
        low_(_mm512_set1_epi8(static_cast<char>(low))),
        high_(_mm512_set1_epi8(static_cast<char>(high))),
        channels_(~std::uint64_t{0} >> (64 - channels)) {}
  TENLAY_ALWAYS_INLINE explicit byte_packer(const conv_target& target) noexcept
      : byte_packer(target.zero_point, target.low, target.high, target.channels) {}

  TENLAY_ALWAYS_INLINE __m512i words(__m512i first, __m512i second) const noexcept {
    return _mm512_adds_epi16(_mm512_packs_epi32(first, second), zero_point_);
  }
  template <bool Exchanged>
  TENLAY_ALWAYS_INLINE __m512i by_lanes(__m512i first_words, __m512i second_words) const noexcept {
    return _mm512_min_epi8(_mm512_max_epi8(_mm512_packs_epi16(first_words, second_words), low_), high_);
  }
  static TENLAY_ALWAYS_INLINE __m512i in_sequence(__m512i lanes) noexcept {
    return _mm512_permutexvar_epi32(_mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0), lanes);
  }
  static TENLAY_ALWAYS_INLINE __m512i by_halves(__m512i lanes) noexcept {
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), lanes);
  }
  TENLAY_ALWAYS_INLINE __m512i bytes(__m512i first_words, __m512i second_words) const noexcept {
    return in_sequence(by_lanes<false>(first_words, second_words));
  }

  /// Stores only the target's channels.
  template <int Count>
  TENLAY_ALWAYS_INLINE void store_part(std::int8_t* to, __m512i values, int index) const noexcept {
    if constexpr (Count > 2) {
      _mm512_mask_storeu_epi8(to, channels_, values);
    } else if constexpr (Count == 2) {
      _mm256_mask_storeu_epi8(to, static_cast<std::uint32_t>(channels_),
                              index == 0 ? _mm512_castsi512_si256(values) : _mm512_extracti64x4_epi64(values, 1));
    } else {
      const __m128i lanes[] = {_mm512_castsi512_si128(values), _mm512_extracti32x4_epi32(values, 1),
                               _mm512_extracti32x4_epi32(values, 2), _mm512_extracti32x4_epi32(values, 3)};
      _mm_mask_storeu_epi8(to, static_cast<std::uint16_t>(channels_), lanes[index]);
    }
  }

 private:
  __m512i zero_point_, low_, high_;
  std::uint64_t channels_;  // A bit for each.
};

TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32_lanes a, uint32_lanes b) noexcept {
  const auto x = __builtin_bit_cast(__m512i, a);
  const auto y = __builtin_bit_cast(__m512i, b);
  const __m512i odd = _mm512_mul_epu32(_mm512_srli_epi64(x, 32), _mm512_srli_epi64(y, 32));
  return as_unsigned(_mm512_mask_shuffle_epi32(odd, 0x5555, _mm512_mul_epu32(x, y), _MM_PERM_DDBB));
}

#include "tenlay/kernels/requantize/generic.inl"

struct scaling_vector : vector {
  static constexpr bool masks_stores = true;
  using fp32_scaler = avx512::fp32_scaler;
  using fixed_point_scaler = avx512::fixed_point_scaler;
  using rectified_scaler = avx512::rectified_scaler;
  using byte_packer = avx512::byte_packer;
  template <int Registers>
  static constexpr requantize_fn* requantize = avx512::requantize<Registers>;
};

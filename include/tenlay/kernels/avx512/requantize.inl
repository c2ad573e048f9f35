// One pixel's sixteen channels fill a register. The method is that of avx2/requantize.hpp.

class fixed_point_scaler {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_scaler(const requantize_block& block) noexcept
      : even_multipliers_(vector::load(block.multipliers)), odd_multipliers_(_mm512_srli_epi64(even_multipliers_, 32)) {
    const __m512i shifts = vector::load(block.shifts);
    const __m512i zero = _mm512_setzero_si512();
    const __m512i one = _mm512_set1_epi32(1);
    left_shifts_ = _mm512_add_epi32(_mm512_max_epi32(shifts, zero), _mm512_set1_epi32(2));
    const __m512i k = _mm512_min_epi32(_mm512_abs_epi32(_mm512_min_epi32(shifts, zero)), _mm512_set1_epi32(30));
    const __m512i away = block.rule == rounding::double_rounding ? _mm512_min_epi32(k, one) : zero;
    positive_terms_ = _mm512_add_epi32(_mm512_sllv_epi32(one, k), away);
    negative_terms_ = _mm512_sub_epi32(_mm512_sllv_epi32(one, k), away);
    right_shifts_ = _mm512_add_epi32(k, one);
  }

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i sums) const noexcept {
    const __m512i widened = _mm512_sllv_epi32(sums, left_shifts_);
    const __m512i even = _mm512_mul_epi32(widened, even_multipliers_);
    const __m512i odd = _mm512_mul_epi32(_mm512_srli_epi64(widened, 32), odd_multipliers_);
    const __m512i upper = _mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 32), odd);
    const __mmask16 negative = _mm512_cmpgt_epi32_mask(_mm512_setzero_si512(), upper);
    const __m512i terms = _mm512_mask_blend_epi32(negative, positive_terms_, negative_terms_);
    return _mm512_srav_epi32(_mm512_add_epi32(upper, terms), right_shifts_);
  }

 private:
  __m512i even_multipliers_, odd_multipliers_, left_shifts_, right_shifts_, positive_terms_, negative_terms_;
};

class fp32_scaler {
 public:
  TENLAY_ALWAYS_INLINE explicit fp32_scaler(const requantize_block& block) noexcept
      : scales_(vector::load_floats(block.multipliers)) {}

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i sums) const noexcept {
    return _mm512_cvtps_epi32(_mm512_min_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(sums), scales_), _mm512_set1_ps(256.0F)));
  }

 private:
  __m512 scales_;
};

template <class Scaler>
void requantize_with(const requantize_block& given) noexcept {
  const requantize_block block = given;  // Stores of bytes could alias the original.
  const Scaler scale(block);
  const __m512i zero_point = _mm512_set1_epi32(block.zero_point);
  const __m512i low = _mm512_set1_epi32(block.low - block.zero_point);
  const __m512i high = _mm512_set1_epi32(block.high - block.zero_point);
  const auto channels = static_cast<__mmask16>((1U << block.channels) - 1);
  for (index_t p = 0; p < block.pixel_count; ++p) {
    const __m512i scaled = scale(vector::load(block.sums + p * block.sums_stride));
    const __m512i bounded = _mm512_min_epi32(_mm512_max_epi32(scaled, low), high);
    _mm512_mask_cvtepi32_storeu_epi8(block.out + p * block.out_stride, channels, _mm512_add_epi32(bounded, zero_point));
  }
}

inline void requantize(const requantize_block& block) noexcept {
  if (block.rule == rounding::fp32) return requantize_with<fp32_scaler>(block);
  requantize_with<fixed_point_scaler>(block);
}

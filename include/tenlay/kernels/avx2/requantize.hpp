#pragma once

#include "tenlay/kernels/avx2/vector.hpp"
#include "tenlay/kernels/conv_s8.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

/// Scales eight channels under either fixed-point rule.
///
/// Both rounding terms are added to the 64-bit product at once. Double rounding then differs only in taking 1 from a
/// negative value before the last shift, so that its ties go away from zero.
class fixed_point_scaler {
 public:
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const requantize_block& block, index_t first) noexcept
      : even_multipliers_(vector::load(block.multipliers + first)),
        odd_multipliers_(_mm256_srli_epi64(even_multipliers_, 32)),
        right_shifts_(_mm256_abs_epi32(vector::load(block.shifts + first))) {
    const bool twice = block.rule == rounding::double_rounding;
    const __m256i half = _mm256_set1_epi64x(std::int64_t{1} << 30);
    const __m256i first_rounding = twice ? half : _mm256_setzero_si256();
    const __m256i even_shifts = _mm256_and_si256(right_shifts_, _mm256_set1_epi64x(31));
    even_terms_ = _mm256_or_si256(_mm256_sllv_epi64(half, even_shifts), first_rounding);
    odd_terms_ = _mm256_or_si256(_mm256_sllv_epi64(half, _mm256_srli_epi64(right_shifts_, 32)), first_rounding);
    // 2^(shift - 1) where there is a second rounding. Elsewhere INT32_MIN, which no value is below.
    const __m256i second_shifts = twice ? right_shifts_ : _mm256_setzero_si256();
    const __m256i exponents =
        _mm256_and_si256(_mm256_sub_epi32(second_shifts, _mm256_set1_epi32(1)), _mm256_set1_epi32(31));
    negative_below_ = _mm256_sllv_epi32(_mm256_set1_epi32(1), exponents);
  }

  TENLAY_ALWAYS_INLINE __m256i operator()(const std::int32_t* sums) const noexcept {
    const __m256i odd_sums = _mm256_castps_si256(_mm256_movehdup_ps(vector::load_floats(sums)));
    const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(vector::load(sums), even_multipliers_), even_terms_);
    const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(odd_sums, odd_multipliers_), odd_terms_);
    const __m256i high = _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA);
    return _mm256_srav_epi32(_mm256_add_epi32(high, _mm256_cmpgt_epi32(negative_below_, high)), right_shifts_);
  }

 private:
  __m256i even_multipliers_, odd_multipliers_, right_shifts_, even_terms_, odd_terms_, negative_below_;
};

class fp32_scaler {
 public:
  TENLAY_ALWAYS_INLINE fp32_scaler(const requantize_block& block, index_t first) noexcept
      : scales_(vector::load_floats(block.multipliers + first)) {}

  /// A value too large for int32 converts to INT32_MIN, so only the upper side needs a bound.
  TENLAY_ALWAYS_INLINE __m256i operator()(const std::int32_t* sums) const noexcept {
    const __m256 scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(vector::load(sums)), scales_);
    return _mm256_cvtps_epi32(_mm256_min_ps(scaled, _mm256_set1_ps(256.0F)));
  }

 private:
  __m256 scales_;
};

/// Two pixels at a time, which fill one register of bytes.
template <class Scaler>
void requantize_with(const requantize_block& given) noexcept {
  const requantize_block block = given;  // Stores of bytes could alias the original.
  const Scaler lower(block, 0);
  const Scaler upper(block, 8);
  const __m256i zero_point = _mm256_set1_epi16(static_cast<short>(block.zero_point));
  const __m256i low = _mm256_set1_epi8(static_cast<char>(block.low));
  const __m256i high = _mm256_set1_epi8(static_cast<char>(block.high));

  const auto words = [&](const std::int32_t* sums) {
    return _mm256_adds_epi16(_mm256_packs_epi32(lower(sums), upper(sums + 8)), zero_point);
  };
  const auto store = [&](index_t pixel, __m128i values) {
    std::int8_t* const out = block.out + pixel * block.out_stride;
    if (block.channels == requantize_width) return half_vector::store(out, values);
    copy_few_bytes<8>(out, &values, block.channels);
  };
  for (index_t p = 0; p < block.pixel_count; p += 2) {
    const std::int32_t* const sums = block.sums + p * block.sums_stride;
    const __m256i packed = _mm256_packs_epi16(words(sums), words(sums + block.sums_stride));
    const __m256i bounded = _mm256_min_epi8(_mm256_max_epi8(packed, low), high);
    const __m256i ordered = _mm256_permutevar8x32_epi32(bounded, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    store(p, _mm256_castsi256_si128(ordered));
    if (p + 1 < block.pixel_count) store(p + 1, _mm256_extracti128_si256(ordered, 1));
  }
}

inline void requantize(const requantize_block& block) noexcept {
  if (block.rule == rounding::fp32) return requantize_with<fp32_scaler>(block);
  requantize_with<fixed_point_scaler>(block);
}

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

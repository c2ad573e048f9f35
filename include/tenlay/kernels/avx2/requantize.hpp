#pragma once

#include "tenlay/kernels/avx2/vector.hpp"
#include "tenlay/kernels/requantize.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

/// Scales eight channels under either fixed-point rule.
///
/// The upper half of 4 * sum * multiplier is the scaled sum with one bit after the point. For a right shift of k, both
/// roundings are then one addition and a shift by k + 1: of 2^k, and under double rounding 1 more away from zero.
class fixed_point_scaler {
 public:
  /// The middle two of every four results are exchanged.
  static constexpr bool exchanges_lanes = true;

  TENLAY_ALWAYS_INLINE fixed_point_scaler(__m256i multipliers, __m256i shifts, rounding rule) noexcept
      : even_multipliers_(multipliers), odd_multipliers_(_mm256_srli_epi64(multipliers, 32)) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i one = _mm256_set1_epi32(1);
    left_shifts_ = _mm256_add_epi32(_mm256_max_epi32(shifts, zero), _mm256_set1_epi32(2));
    // From 30 on, every result is 0.
    const __m256i k =
        _mm256_min_epi32(_mm256_abs_epi32(_mm256_min_epi32(exchanged(shifts), zero)), _mm256_set1_epi32(30));
    const __m256i away = rule == rounding::double_rounding ? _mm256_min_epi32(k, one) : zero;
    positive_terms_ = _mm256_castsi256_ps(_mm256_add_epi32(_mm256_sllv_epi32(one, k), away));
    negative_terms_ = _mm256_castsi256_ps(_mm256_sub_epi32(_mm256_sllv_epi32(one, k), away));
    right_shifts_ = _mm256_add_epi32(k, one);
  }
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const requantize_block& block, index_t first) noexcept
      : fixed_point_scaler(vector::load(block.multipliers + first), vector::load(block.shifts + first), block.rule) {}

  static TENLAY_ALWAYS_INLINE __m256i exchanged(__m256i values) noexcept { return _mm256_shuffle_epi32(values, 0xD8); }

  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i sums) const noexcept {
    const __m256i widened = _mm256_sllv_epi32(sums, left_shifts_);
    const __m256i even = _mm256_mul_epi32(widened, even_multipliers_);
    const __m256i odd = _mm256_mul_epi32(_mm256_shuffle_epi32(widened, 0xF5), odd_multipliers_);
    const __m256 upper = _mm256_shuffle_ps(_mm256_castsi256_ps(even), _mm256_castsi256_ps(odd), 0xDD);
    const __m256i terms = _mm256_castps_si256(_mm256_blendv_ps(positive_terms_, negative_terms_, upper));
    return _mm256_srav_epi32(_mm256_add_epi32(_mm256_castps_si256(upper), terms), right_shifts_);
  }

 private:
  __m256i even_multipliers_, odd_multipliers_, left_shifts_, right_shifts_;
  __m256 positive_terms_, negative_terms_;
};

class fp32_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  TENLAY_ALWAYS_INLINE fp32_scaler(const requantize_block& block, index_t first) noexcept
      : scales_(vector::load_floats(block.multipliers + first)) {}

  /// A value too large for int32 converts to INT32_MIN, so only the upper side needs a bound.
  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i sums) const noexcept {
    const __m256 scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(sums), scales_);
    return _mm256_cvtps_epi32(_mm256_min_ps(scaled, _mm256_set1_ps(256.0F)));
  }

 private:
  __m256 scales_;
};

/// Four registers of scaled values to one of bytes: offset, clamped and in sequence.
class byte_packer {
 public:
  TENLAY_ALWAYS_INLINE byte_packer(std::int32_t zero_point, std::int32_t low, std::int32_t high) noexcept
      : zero_point_(_mm256_set1_epi16(static_cast<short>(zero_point))),
        low_(_mm256_set1_epi8(static_cast<char>(low))),
        high_(_mm256_set1_epi8(static_cast<char>(high))) {}

  TENLAY_ALWAYS_INLINE __m256i words(__m256i first, __m256i second) const noexcept {
    return _mm256_adds_epi16(_mm256_packs_epi32(first, second), zero_point_);
  }

  template <bool Exchanged>
  TENLAY_ALWAYS_INLINE __m256i bytes(__m256i first_words, __m256i second_words) const noexcept {
    __m256i packed = _mm256_min_epi8(_mm256_max_epi8(_mm256_packs_epi16(first_words, second_words), low_), high_);
    if constexpr (Exchanged) {
      const __m128i exchange = _mm_setr_epi8(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
      packed = _mm256_shuffle_epi8(packed, _mm256_broadcastsi128_si256(exchange));
    }
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }

 private:
  __m256i zero_point_, low_, high_;
};

/// Two pixels at a time, which fill one register of bytes.
template <class Scaler>
TENLAY_LEAF void requantize_with(const requantize_block& given) noexcept {
  const requantize_block block = given;  // Stores of bytes could alias the original.
  const Scaler lower(block, 0);
  const Scaler upper(block, 8);
  const byte_packer pack(block.zero_point, block.low, block.high);
  const auto words = [&](const std::int32_t* sums) {
    return pack.words(lower(vector::load(sums)), upper(vector::load(sums + 8)));
  };
  const auto two_pixels = [&](const std::int32_t* sums) {
    return pack.bytes<Scaler::exchanges_lanes>(words(sums), words(sums + block.sums_stride));
  };

  const std::int32_t* sums = block.sums;
  std::int8_t* out = block.out;
  index_t left = block.pixel_count;
  for (; block.channels == requantize_width && left > 2; left -= 2) {
    const __m256i both = two_pixels(sums);
    half_vector::store(out, _mm256_castsi256_si128(both));
    half_vector::store(out + block.out_stride, _mm256_extracti128_si256(both, 1));
    sums += 2 * block.sums_stride;
    out += 2 * block.out_stride;
  }
  for (index_t p = 0; p < left; p += 2) {
    std::int8_t both[2 * requantize_width];
    vector::store(both, two_pixels(sums + p * block.sums_stride));
    copy_few_bytes<8>(out + p * block.out_stride, both, block.channels);
    if (p + 1 < left) copy_few_bytes<8>(out + (p + 1) * block.out_stride, both + requantize_width, block.channels);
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

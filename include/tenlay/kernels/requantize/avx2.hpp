#pragma once

#include "tenlay/kernels/requantize/contract.hpp"
#include "tenlay/simd/avx2/vector.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

/// Scales eight narrow channels under either fixed-point rule.
///
/// The upper half of 4 * sum * multiplier is the scaled sum with one bit after the point. For a right shift of k, both
/// roundings are then one addition and a shift by k + 1: of 2^k, and under double rounding 1 more away from zero.
class fixed_point_scaler {
 public:
  /// The middle two of every four results are exchanged.
  static constexpr bool exchanges_lanes = true;

  fixed_point_scaler() = default;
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
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const conv_target& target, index_t first) noexcept
      : fixed_point_scaler(vector::load(target.multipliers + first), vector::load(target.shifts + first), target.rule) {
  }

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

/// For `conv_finish::rectified`. Both roundings are then one addition to the product.
class rectified_scaler {
 public:
  static constexpr bool exchanges_lanes = true;

  rectified_scaler() = default;
  TENLAY_ALWAYS_INLINE rectified_scaler(const conv_target& target, index_t first) noexcept
      : even_multipliers_(vector::load(target.multipliers + first)),
        odd_multipliers_(_mm256_srli_epi64(even_multipliers_, 32)) {
    const __m256i past_upper = ~vector::load(target.shifts + first);
    even_terms_ = terms(past_upper & 0xFF);
    odd_terms_ = terms(_mm256_srli_epi64(past_upper, 32));
    right_shifts_ = fixed_point_scaler::exchanged(past_upper);
  }

  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i sums) const noexcept {
    const __m256i even = _mm256_mul_epi32(sums, even_multipliers_) + even_terms_;
    const __m256i odd = _mm256_mul_epi32(_mm256_shuffle_epi32(sums, 0xF5), odd_multipliers_) + odd_terms_;
    const __m256 upper = _mm256_shuffle_ps(_mm256_castsi256_ps(even), _mm256_castsi256_ps(odd), 0xDD);
    return _mm256_srav_epi32(_mm256_castps_si256(upper), right_shifts_);
  }

 private:
  static TENLAY_ALWAYS_INLINE __m256i terms(__m256i past_upper) noexcept {
    return _mm256_sllv_epi64(_mm256_set1_epi64x(std::int64_t{1} << 31), past_upper) | (1 << 30);
  }

  __m256i even_multipliers_, odd_multipliers_, even_terms_, odd_terms_, right_shifts_;
};

class fp32_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fp32_scaler() = default;
  TENLAY_ALWAYS_INLINE explicit fp32_scaler(__m256 scales) noexcept : scales_(scales) {}
  TENLAY_ALWAYS_INLINE fp32_scaler(const conv_target& target, index_t first) noexcept
      : scales_(vector::load_floats(target.multipliers + first)) {}

  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i sums) const noexcept {
    return _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_cvtepi32_ps(sums), scales_));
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
  TENLAY_ALWAYS_INLINE explicit byte_packer(const conv_target& target) noexcept
      : byte_packer(target.zero_point, target.low, target.high) {}

  TENLAY_ALWAYS_INLINE __m256i words(__m256i first, __m256i second) const noexcept {
    return _mm256_adds_epi16(_mm256_packs_epi32(first, second), zero_point_);
  }

  /// Each 128 bits hold four values of each of the four registers.
  template <bool Exchanged>
  TENLAY_ALWAYS_INLINE __m256i by_lanes(__m256i first_words, __m256i second_words) const noexcept {
    const __m256i packed = _mm256_min_epi8(_mm256_max_epi8(_mm256_packs_epi16(first_words, second_words), low_), high_);
    if constexpr (!Exchanged) return packed;
    const __m128i exchange = _mm_setr_epi8(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
    return _mm256_shuffle_epi8(packed, _mm256_broadcastsi128_si256(exchange));
  }
  static TENLAY_ALWAYS_INLINE __m256i in_sequence(__m256i lanes) noexcept {
    return _mm256_permutevar8x32_epi32(lanes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
  /// The low half of each 128 bits, and then the high half of each.
  static TENLAY_ALWAYS_INLINE __m256i by_halves(__m256i lanes) noexcept {
    return _mm256_permute4x64_epi64(lanes, 0xD8);
  }

  TENLAY_ALWAYS_INLINE __m256i bytes(__m256i first_words, __m256i second_words) const noexcept {
    return in_sequence(by_lanes<false>(first_words, second_words));
  }

  /// The bytes that came from `Count` registers, after `index` such parts.
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_part(std::int8_t* to, __m256i bytes, int index) noexcept {
    if constexpr (Count == 4) return vector::store(to, bytes);
    const __m128i half = index * Count < 2 ? _mm256_castsi256_si128(bytes) : _mm256_extracti128_si256(bytes, 1);
    if constexpr (Count == 2) return half_vector::store(to, half);
    _mm_storeu_si64(to, index % 2 == 0 ? half : _mm_unpackhi_epi64(half, half));
  }

 private:
  __m256i zero_point_, low_, high_;
};

TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32_lanes a, uint32_lanes b) noexcept {
  const auto x = __builtin_bit_cast(__m256i, a);
  const auto y = __builtin_bit_cast(__m256i, b);
  const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(y, 32));
  return as_unsigned(_mm256_blend_epi32(_mm256_srli_epi64(_mm256_mul_epu32(x, y), 32), odd, 0xAA));
}

#include "tenlay/kernels/requantize/generic.inl"

/// What a convolution needs to requantize in these registers.
struct scaling_vector : vector {
  static constexpr bool masks_stores = false;
  using fp32_scaler = avx2::fp32_scaler;
  using fixed_point_scaler = avx2::fixed_point_scaler;
  using rectified_scaler = avx2::rectified_scaler;
  using byte_packer = avx2::byte_packer;
  template <int Registers>
  static constexpr requantize_fn* requantize = avx2::requantize<Registers>;
};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

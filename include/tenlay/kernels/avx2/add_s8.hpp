#pragma once

#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/kernels/avx2/requantize.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

/// Each value is scaled twice, which puts the lanes that a scaler exchanges back in order.
class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const add_factors& given) noexcept
      : zero_points_{_mm256_set1_epi32(given.zero_points[0]), _mm256_set1_epi32(given.zero_points[1])},
        scalers_{scaler(given, 0), scaler(given, 1), scaler(given, 2)} {}

  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i a, __m256i b) const noexcept {
    return scalers_[2](_mm256_add_epi32(term(a, 0), term(b, 1)));
  }

 private:
  static TENLAY_ALWAYS_INLINE fixed_point_scaler scaler(const add_factors& given, int which) noexcept {
    return {_mm256_set1_epi32(given.factors[which].multiplier), _mm256_set1_epi32(given.factors[which].shift),
            given.rule};
  }
  TENLAY_ALWAYS_INLINE __m256i term(__m256i values, int which) const noexcept {
    return scalers_[which](_mm256_slli_epi32(_mm256_sub_epi32(values, zero_points_[which]), add_headroom));
  }

  __m256i zero_points_[2];
  fixed_point_scaler scalers_[3];
};

/// The zero points are folded into the rounding term.
class weighted_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit weighted_adder(const add_factors& given) noexcept
      : first_(_mm256_set1_epi32(given.factors[0].multiplier)),
        second_(_mm256_set1_epi32(given.factors[1].multiplier)),
        term_(_mm256_set1_epi32((1 << (-given.factors[2].shift - 1)) -
                                given.zero_points[0] * given.factors[0].multiplier -
                                given.zero_points[1] * given.factors[1].multiplier)),
        right_shift_(_mm256_set1_epi32(-given.factors[2].shift)) {}

  TENLAY_ALWAYS_INLINE __m256i operator()(__m256i a, __m256i b) const noexcept {
    const __m256i sums = _mm256_add_epi32(_mm256_mullo_epi32(a, first_), _mm256_mullo_epi32(b, second_));
    return _mm256_srav_epi32(_mm256_add_epi32(sums, term_), right_shift_);
  }

 private:
  __m256i first_, second_, term_, right_shift_;
};

#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_avx2", isa::avx2, add_kind::s8, add};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

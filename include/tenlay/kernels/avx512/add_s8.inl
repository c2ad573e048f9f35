// The adders of avx2/add_s8.hpp, twice as wide.

class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const add_factors& given) noexcept
      : zero_points_{_mm512_set1_epi32(given.zero_points[0]), _mm512_set1_epi32(given.zero_points[1])},
        scalers_{scaler(given, 0), scaler(given, 1), scaler(given, 2)} {}

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i a, __m512i b) const noexcept {
    return scalers_[2](_mm512_add_epi32(term(a, 0), term(b, 1)));
  }

 private:
  static TENLAY_ALWAYS_INLINE fixed_point_scaler scaler(const add_factors& given, int which) noexcept {
    return {_mm512_set1_epi32(given.factors[which].multiplier), _mm512_set1_epi32(given.factors[which].shift),
            given.rule};
  }
  TENLAY_ALWAYS_INLINE __m512i term(__m512i values, int which) const noexcept {
    return scalers_[which](_mm512_slli_epi32(_mm512_sub_epi32(values, zero_points_[which]), add_headroom));
  }

  __m512i zero_points_[2];
  fixed_point_scaler scalers_[3];
};

class weighted_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit weighted_adder(const add_factors& given) noexcept
      : first_(_mm512_set1_epi32(given.factors[0].multiplier)),
        second_(_mm512_set1_epi32(given.factors[1].multiplier)),
        term_(_mm512_set1_epi32((1 << (-given.factors[2].shift - 1)) -
                                given.zero_points[0] * given.factors[0].multiplier -
                                given.zero_points[1] * given.factors[1].multiplier)),
        right_shift_(_mm512_set1_epi32(-given.factors[2].shift)) {}

  TENLAY_ALWAYS_INLINE __m512i operator()(__m512i a, __m512i b) const noexcept {
    const __m512i sums = _mm512_add_epi32(_mm512_mullo_epi32(a, first_), _mm512_mullo_epi32(b, second_));
    return _mm512_srav_epi32(_mm512_add_epi32(sums, term_), right_shift_);
  }

 private:
  __m512i first_, second_, term_, right_shift_;
};

#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_avx512", isa::avx512, add_kind::s8, add};

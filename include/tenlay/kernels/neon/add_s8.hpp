#pragma once

#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/kernels/neon/requantize.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const add_factors& given) noexcept
      : zero_points_{vdupq_n_s32(given.zero_points[0]), vdupq_n_s32(given.zero_points[1])},
        scalers_{scaler(given, 0), scaler(given, 1), scaler(given, 2)} {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t a, int32x4_t b) const noexcept {
    return scalers_[2](term(a, 0) + term(b, 1));
  }

 private:
  static TENLAY_ALWAYS_INLINE fixed_point_scaler scaler(const add_factors& given, int which) noexcept {
    return {vdupq_n_s32(given.factors[which].multiplier), vdupq_n_s32(given.factors[which].shift), given.rule};
  }
  TENLAY_ALWAYS_INLINE int32x4_t term(int32x4_t values, int which) const noexcept {
    return scalers_[which](vshlq_n_s32(values - zero_points_[which], add_headroom));
  }

  int32x4_t zero_points_[2];
  fixed_point_scaler scalers_[3];
};

class weighted_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit weighted_adder(const add_factors& given) noexcept
      : first_(vdupq_n_s32(given.factors[0].multiplier)),
        second_(vdupq_n_s32(given.factors[1].multiplier)),
        start_(-(first_ * given.zero_points[0] + second_ * given.zero_points[1])),
        shift_(vdupq_n_s32(given.factors[2].shift)) {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t a, int32x4_t b) const noexcept {
    return vrshlq_s32(start_ + a * first_ + b * second_, shift_);
  }

 private:
  int32x4_t first_, second_, start_, shift_;
};

#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_neon", isa::neon, add_kind::s8, add};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

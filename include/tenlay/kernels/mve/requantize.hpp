#pragma once

#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// Scales four sums that pass `fits_simd_requantize`, each by its own factor.
template <rounding Rule>
class scaler;

template <>
class scaler<rounding::double_rounding> {
 public:
  scaler() = default;
  TENLAY_ALWAYS_INLINE scaler(int32x4_t multipliers, int32x4_t shifts) noexcept
      : multipliers_(multipliers),
        left_(vmaxq_s32(shifts, vdupq_n_s32(0))),
        right_(vminq_s32(shifts, vdupq_n_s32(0))) {}

  /// vrshl rounds ties upward, so a negative value that will be shifted first loses 1.
  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    const int32x4_t high = vqrdmulhq_s32(vshlq_s32(sums, left_), multipliers_);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(vandq_s32(high, right_), 31)), right_);
  }

 private:
  int32x4_t multipliers_, left_, right_;
};

template <>
class scaler<rounding::single_rounding> {
 public:
  scaler() = default;
  /// The product is cut off, not rounded, so at least one bit must be left to the rounding shift.
  TENLAY_ALWAYS_INLINE scaler(int32x4_t multipliers, int32x4_t shifts) noexcept
      : multipliers_(multipliers), right_(vminq_s32(shifts, vdupq_n_s32(-1))), left_(vsubq_s32(shifts, right_)) {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    return vrshlq_s32(vqdmulhq_s32(vshlq_s32(sums, left_), multipliers_), right_);
  }

 private:
  int32x4_t multipliers_, right_, left_;
};

#if TENLAY_WITH_MVE_FLOATS
template <>
class scaler<rounding::fp32> {
 public:
  scaler() = default;
  TENLAY_ALWAYS_INLINE scaler(int32x4_t scale_bits, int32x4_t /*shifts*/) noexcept
      : scales_(vreinterpretq_f32_s32(scale_bits)) {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), scales_));
  }

 private:
  float32x4_t scales_;
};
#endif

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

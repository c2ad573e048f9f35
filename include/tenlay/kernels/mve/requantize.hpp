#pragma once

#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// Scales four sums that pass `fits_simd_requantize`, each by its own factor.
class scaler {
 public:
  scaler() = default;
  /// Under single rounding the product is cut off, so at least one bit must be left to the rounding shift.
  TENLAY_ALWAYS_INLINE scaler(int32x4_t multipliers, int32x4_t shifts, rounding rule) noexcept
      : multipliers_(multipliers),
        right_(vminq_s32(shifts, vdupq_n_s32(rule == rounding::single_rounding ? -1 : 0))),
        left_(vsubq_s32(shifts, right_)) {}

  /// @param rule The one that it was made with. A constant makes the choice free.
  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums, rounding rule) const noexcept {
#if TENLAY_WITH_MVE_FLOATS
    if (rule == rounding::fp32)
      return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), vreinterpretq_f32_s32(multipliers_)));
#endif
    sums = vshlq_s32(sums, left_);
    if (rule == rounding::single_rounding) return vrshlq_s32(vqdmulhq_s32(sums, multipliers_), right_);
    // vrshl rounds ties upward, so a negative value that will be shifted first loses 1.
    const int32x4_t high = vqrdmulhq_s32(sums, multipliers_);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(vandq_s32(high, right_), 31)), right_);
  }

 private:
  int32x4_t multipliers_, right_, left_;
};

/// Calls body(rule) with a constant. The caller is a TENLAY_LEAF. @pre there are floats, if the rule needs them.
template <class Body>
TENLAY_ALWAYS_INLINE void with_rule(rounding rule, const Body& body) noexcept {
  if (rule == rounding::double_rounding) return body(rounding::double_rounding);
  if (rule == rounding::single_rounding || !TENLAY_WITH_MVE_FLOATS) return body(rounding::single_rounding);
  body(rounding::fp32);
}

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

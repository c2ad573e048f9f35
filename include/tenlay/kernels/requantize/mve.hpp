#pragma once

#include "tenlay/kernels/requantize/contract.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// Scales four narrow sums, each by its own factor. They need no spare bit, and saturate as they move left.
class scaler {
 public:
  scaler() = default;
  /// Under single rounding the product is cut off, so at least one bit must be left to the rounding shift.
  TENLAY_ALWAYS_INLINE scaler(int32x4_t multipliers, int32x4_t shifts, rounding rule) noexcept
      : multipliers_(multipliers),
        right_(vminq_s32(shifts, vdupq_n_s32(rule == rounding::single_rounding ? -1 : 0))),
        left_(vsubq_s32(shifts, right_)) {}

  /// @param rule That which it was made with. A constant makes the choice free.
  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums, rounding rule) const noexcept {
#if TENLAY_WITH_MVE_FLOATS
    if (rule == rounding::fp32)
      return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), vreinterpretq_f32_s32(multipliers_)));
#endif
    sums = vqshlq_s32(sums, left_);
    if (rule == rounding::single_rounding) return vrshlq_s32(vqdmulhq_s32(sums, multipliers_), right_);
    // vrshl rounds ties upward, so a negative value that will be shifted first loses 1.
    const int32x4_t high = vqrdmulhq_s32(sums, multipliers_);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(vandq_s32(high, right_), 31)), right_);
  }

 private:
  int32x4_t multipliers_, right_, left_;
};

/// Calls body(rule) with a constant. The caller is a TENLAY_LEAF. @pre `scaler` has the rule.
template <class Body>
TENLAY_ALWAYS_INLINE void with_rule(rounding rule, const Body& body) noexcept {
  if (rule == rounding::double_rounding) return body(rounding::double_rounding);
  if (rule == rounding::single_rounding || !TENLAY_WITH_MVE_FLOATS) return body(rounding::single_rounding);
  body(rounding::fp32);
}

inline constexpr index_t register_bytes = 16;

#include "tenlay/simd/lanes.inl"

TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32_lanes a, uint32_lanes b) noexcept {
  return as_unsigned(vmulhq_u32(__builtin_bit_cast(uint32x4_t, a), __builtin_bit_cast(uint32x4_t, b)));
}

TENLAY_ALWAYS_INLINE fp32_lanes to_floats(uint32_lanes values) noexcept {
#if TENLAY_WITH_MVE_FLOATS
  return __builtin_bit_cast(fp32_lanes, vcvtq_f32_u32(__builtin_bit_cast(uint32x4_t, values)));
#else
  return __builtin_convertvector(values, fp32_lanes);
#endif
}

#include "tenlay/kernels/requantize/wide_scaler.inl"

/// From factors that need not be `normalized`.
TENLAY_ALWAYS_INLINE wide_scaler wide_scaler_for(int32x4_t biases, int32x4_t multipliers, int32x4_t shifts,
                                                 rounding rule) noexcept {
  const int32x4_t normalizing = vminq_s32(vclsq_s32(multipliers), vmaxq_s32(shifts, vdupq_n_s32(0)));
  return {as_signed(biases), as_signed(vshlq_s32(multipliers, normalizing)),
          as_signed(vminq_s32(vsubq_s32(shifts, normalizing), vdupq_n_s32(saturating_shift))), rule};
}

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

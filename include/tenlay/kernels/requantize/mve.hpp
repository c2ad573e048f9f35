#pragma once

#include "tenlay/kernels/requantize/contract.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// The rules, and a shorter form of double rounding for the usual case that every factor is below a half.
enum class scaling_form : std::uint8_t { double_rounding, single_rounding, fp32, double_rounding_down };

constexpr scaling_form form_for(rounding rule, std::int32_t highest_shift) noexcept {
  if (rule == rounding::double_rounding)
    return highest_shift < 0 ? scaling_form::double_rounding_down : scaling_form::double_rounding;
  return rule == rounding::fp32 ? scaling_form::fp32 : scaling_form::single_rounding;
}

/// Scales four narrow sums, each by its own factor. They need no spare bit, and saturate as they move left.
class scaler {
 public:
  scaler() = default;
  /// Under single rounding the product is cut off, so at least one bit must be left to the rounding shift.
  TENLAY_ALWAYS_INLINE scaler(int32x4_t multipliers, int32x4_t shifts, rounding rule) noexcept
      : multipliers_(multipliers),
        right_(vminq_s32(shifts, vdupq_n_s32(rule == rounding::single_rounding ? -1 : 0))),
        left_(vsubq_s32(shifts, right_)) {}

  /// @param form Of the rule that it was made with. A constant makes the choice free.
  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums, scaling_form form) const noexcept {
#if TENLAY_WITH_MVE_FLOATS
    if (form == scaling_form::fp32)
      return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), vreinterpretq_f32_s32(multipliers_)));
#endif
    const bool down = form == scaling_form::double_rounding_down;
    if (!down) sums = vqshlq_s32(sums, left_);
    if (form == scaling_form::single_rounding) return vrshlq_s32(vqdmulhq_s32(sums, multipliers_), right_);
    // vrshl rounds ties upward, so a negative value that will be shifted first loses 1.
    const int32x4_t high = vqrdmulhq_s32(sums, multipliers_);
    return vrshlq_s32(vaddq_s32(high, vshrq_n_s32(down ? high : vandq_s32(high, right_), 31)), right_);
  }

 private:
  int32x4_t multipliers_, right_, left_;
};

/// Calls body(form) with a constant. The caller is a TENLAY_LEAF. @pre there are floats, if the form needs them.
template <class Body>
TENLAY_ALWAYS_INLINE void with_form(scaling_form form, const Body& body) noexcept {
  if (form == scaling_form::double_rounding_down) return body(scaling_form::double_rounding_down);
  if (form == scaling_form::double_rounding) return body(scaling_form::double_rounding);
  if (form == scaling_form::single_rounding || !TENLAY_WITH_MVE_FLOATS) return body(scaling_form::single_rounding);
  body(scaling_form::fp32);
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

/// Scales one or more registers of sums where they are. @param offsets From `factors` to those of each lane, in bytes.
TENLAY_NOINLINE inline void scale_wide(int32x4_t* sums, index_t count, const channel_factors* factors,
                                       uint32x4_t offsets, rounding rule) noexcept {
  const int32x4_t multipliers = vldrwq_gather_offset_s32(&factors->multiplier, offsets);
  const int32x4_t shifts = vldrwq_gather_offset_s32(&factors->shift, offsets);
  const int32x4_t normalizing = vminq_s32(vclsq_s32(multipliers), vmaxq_s32(shifts, vdupq_n_s32(0)));
  const wide_scaler scale(as_signed(vldrwq_gather_offset_s32(&factors->bias, offsets)),
                          as_signed(vshlq_s32(multipliers, normalizing)),
                          as_signed(vminq_s32(vsubq_s32(shifts, normalizing), vdupq_n_s32(saturating_shift))), rule);
  do {
    *sums = __builtin_bit_cast(int32x4_t, scale(as_signed(*sums)));
  } while (++sums, --count != 0);
}

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

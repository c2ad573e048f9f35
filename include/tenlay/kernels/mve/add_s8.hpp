#pragma once

#include "tenlay/kernels/mve/requantize.hpp"
#include "tenlay/kernels/scalar/add_s8.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#include "tenlay/kernels/generic/add_quads.inl"

/// @param sum sum(a, b) takes values less their zero points.
template <class Sum>
void add_with(const add_factors& given, const add_block& block, Sum sum) noexcept {
  const int32x4_t low = vdupq_n_s32(given.low);
  const int32x4_t high = vdupq_n_s32(given.high);
  const std::int32_t zeros[] = {given.zero_points[0], given.zero_points[1], given.zero_points[2]};
  add_quads(given, block, [=](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const int32x4_t sums = sum(vsubq_n_s32(vldrbq_s32(a), zeros[0]), vsubq_n_s32(vldrbq_s32(b), zeros[1]));
    vstrbq_s32(out, vminq_s32(vmaxq_s32(vqaddq_n_s32(sums, zeros[2]), low), high));
  });
}

template <rounding Rule>
void add_fixed_point(const add_factors& given, const add_block& block) noexcept {
  const auto scaler_for = [&](int which) {
    return scaler(vdupq_n_s32(given.factors[which].multiplier), vdupq_n_s32(given.factors[which].shift), Rule);
  };
  constexpr scaling_form form = form_for(Rule, 0);
  add_with(
      given, block, [first = scaler_for(0), second = scaler_for(1), last = scaler_for(2)](int32x4_t a, int32x4_t b) {
        return last(vaddq_s32(first(vshlq_n_s32(a, add_headroom), form), second(vshlq_n_s32(b, add_headroom), form)),
                    form);
      });
}

inline void add(const add_factors& given, const add_block& block) noexcept {
  if (given.rule == rounding::double_rounding) return add_fixed_point<rounding::double_rounding>(given, block);
  if (given.rule == rounding::single_rounding) return add_fixed_point<rounding::single_rounding>(given, block);
  add_with(
      given, block,
      [first = given.factors[0].multiplier, second = given.factors[1].multiplier, shift = given.factors[2].shift](
          int32x4_t a, int32x4_t b) { return vrshlq_n_s32(vmlaq_n_s32(vmulq_n_s32(a, first), b, second), shift); });
}

inline constexpr add_kernel add_s8{"add_s8_mve", isa::mve, add_kind::s8, add};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

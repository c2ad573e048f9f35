#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Either fixed-point rule in 32-bit words, for sums that pass `fits_simd_requantize`.
///
/// The upper word of 4 * sum * multiplier is the scaled sum with one bit after the point. For a right shift of k, both
/// roundings are then one addition and a shift by k + 1: of 2^k, and under double rounding 1 more away from zero.
class word_scaler {
 public:
  word_scaler() = default;
  word_scaler(fixed_point_factor factor, rounding rule) noexcept
      : multiplier_(factor.multiplier),
        left_(larger<std::int32_t>(factor.shift, 0) + 2),
        right_(clamped<std::int32_t>(-factor.shift, 0, 30) + 1),  // From 30 on, every result is 0.
        if_negative_(rule == rounding::double_rounding && factor.shift < 0 ? -2 : 0),
        term_((std::int32_t{1} << (right_ - 1)) - if_negative_ / 2) {
    if (left_ > 31) left_ = 0;  // Then the sum is 0.
  }

  TENLAY_ALWAYS_INLINE std::int32_t operator()(std::int32_t sum) const noexcept {
    const auto widened = static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) << left_);
    const auto upper = static_cast<std::int32_t>(std::int64_t{widened} * multiplier_ >> 32);
    return (upper + term_ + (if_negative_ & sum >> 31)) >> right_;
  }

 private:
  std::int32_t multiplier_, left_, right_, if_negative_, term_;
};

/// Any rule and any sum. The result is cut to a range that holds every int8 less every zero point.
class exact_scaler {
 public:
  exact_scaler() = default;
  exact_scaler(fixed_point_factor factor, rounding rule) noexcept : factor_(factor), rule_(rule) {}

  TENLAY_NOINLINE std::int32_t operator()(std::int32_t sum) const noexcept {
    if (rule_ == rounding::fp32) return scale_fp32(sum, bit_cast<float>(factor_.multiplier), -255, 255);
    return static_cast<std::int32_t>(
        clamped<std::int64_t>(scale_fixed_point(sum, factor_.multiplier, factor_.shift, rule_), -255, 255));
  }

 private:
  fixed_point_factor factor_;
  rounding rule_;
};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include <cstdint>

#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Either fixed-point rule in 32-bit words, for narrow channels.
///
/// The upper word of 4 * sum * multiplier is the scaled sum with one bit after the point. For a right shift of k, both
/// roundings are then one addition and a shift by k + 1: of 2^k, and under double rounding 1 more away from zero.
class word_scaler {
 public:
  word_scaler() = default;
  word_scaler(const channel_factors& factor, rounding rule) noexcept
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

inline constexpr index_t register_bytes = 4;

#include "tenlay/simd/lanes.inl"

TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32_lanes a, uint32_lanes b) noexcept {
  return uint32_lanes{static_cast<std::uint32_t>(std::uint64_t{a[0]} * b[0] >> 32U)};
}

TENLAY_ALWAYS_INLINE fp32_lanes to_floats(uint32_lanes values) noexcept {
  return fp32_lanes{static_cast<float>(values[0])};
}

#include "tenlay/kernels/requantize/wide_scaler.inl"

/// For wide channels, and for the fp32 rule.
class wide_word_scaler {
 public:
  wide_word_scaler() = default;
  TENLAY_NOINLINE wide_word_scaler(const channel_factors& factors, rounding rule) noexcept {
    const channel_factors own = normalized(factors, rule);
    scale_ = {in_each_lane(own.bias), in_each_lane(own.multiplier), in_each_lane(own.shift), rule};
  }

  TENLAY_NOINLINE std::int32_t operator()(std::int32_t sum) const noexcept { return scale_(in_each_lane(sum))[0]; }

 private:
  wide_scaler scale_;
};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

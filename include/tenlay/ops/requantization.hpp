#pragma once

#include "tenlay/engine/conv/scaling.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// How an int8 operator scales its int32 sums: a rule and its factors.
///
/// Each view is a vector with one value for each output channel, or one value for all. They are read while the
/// operator is created, and afterwards only by one from `create_in_place`.
class requantization {
 public:
  /// @param multipliers int32, not negative. @param shifts int32, from -31 to 30; a positive one shifts left.
  TENLAY_KEYED static constexpr requantization double_rounding(kept_view multipliers, kept_view shifts) noexcept {
    return {rounding::double_rounding, multipliers, shifts};
  }

  /// Takes the same factors as `double_rounding`.
  TENLAY_KEYED static constexpr requantization single_rounding(kept_view multipliers, kept_view shifts) noexcept {
    return {rounding::single_rounding, multipliers, shifts};
  }

  /// Likewise.
  TENLAY_KEYED static constexpr requantization single_rounding_away(kept_view multipliers, kept_view shifts) noexcept {
    return {rounding::single_rounding_away, multipliers, shifts};
  }

  /// @param scales float, finite and not negative: input scale * weight scale / output scale.
  TENLAY_KEYED static constexpr requantization fp32(kept_view scales) noexcept {
    return {rounding::fp32, scales, no_tensor};
  }

  TENLAY_KEYED constexpr rounding rule() const noexcept { return views_.rule; }
  /// The multipliers, or under `fp32` the scales.
  TENLAY_KEYED constexpr const any_const_view& factors() const noexcept { return views_.factors; }
  TENLAY_KEYED constexpr const any_const_view& shifts() const noexcept { return views_.shifts; }

 private:
  friend class conv2d_s8;
  friend class transposed_conv2d_s8;

  TENLAY_KEYED constexpr requantization(rounding rule, const any_const_view& factors,
                                        const any_const_view& shifts) noexcept
      : views_{rule, factors, shifts} {}

  detail::scaling_views views_;
};

}  // namespace tenlay

// Checks a convolution's constants.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/constants.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline status check_factors(const any_const_view& values, dtype type, index_t channels) noexcept {
  TENLAY_TRY(check_tensor(values, type, 1));
  return values.size(0) == 1 ? status() : check_size(0, values.size(0), channels);
}

inline status check_requantization(const scaling_views& scaling, index_t channels) noexcept {
  if (scaling.rule == rounding::fp32) {
    TENLAY_TRY(check_factors(scaling.factors, dtype::f32, channels).about("scales"));
    for (index_t c = 0; c < scaling.factors.size(0); ++c) {
      if (is_finite_scale(value_of(values_in(scaling.factors), c))) continue;
      return not_a_scale.about("scales").at_channel(c);
    }
    return {};
  }
  TENLAY_TRY(check_factors(scaling.factors, dtype::i32, channels).about("multipliers"));
  TENLAY_TRY(check_factors(scaling.shifts, dtype::i32, channels).about("shifts"));
  for (index_t c = 0; c < larger(scaling.factors.size(0), scaling.shifts.size(0)); ++c) {
    TENLAY_TRY(check_at_least(value_of(values_in(scaling.factors), c), 0, "multipliers").at_channel(c));
    const std::int32_t shift = value_of(values_in(scaling.shifts), c);
    if (shift >= lowest_shift && shift <= highest_shift) continue;
    return status(errc::invalid_argument, "must be from -31 to 30").about("shifts").at_channel(c).got(shift);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY result<conv_state> check_conv_weights(const any_const_view& weights, const any_const_view& bias,
                                                   const scaling_views& scaling, const conv2d_params& params,
                                                   weights_home home) noexcept {
  TENLAY_TRY(check_tensor(weights, dtype::i8, 4).about("weights"));
  const result<conv_weights> packed = lay_out_conv(weights.sizes(), params, home);
  TENLAY_TRY(packed.status());
  TENLAY_TRY(check_bias(bias, dtype::i32, packed->outputs));
  TENLAY_TRY(check_requantization(scaling, packed->outputs));

  conv_state conv{*packed,
                  constants_in(weights, bias, scaling),
                  params.clamp,
                  static_cast<std::int8_t>(params.input_zero_point),
                  static_cast<std::int8_t>(params.output_zero_point),
                  scaling.rule,
                  true,
                  0};
  for (index_t c = 0; c < packed->outputs; ++c) {
    const sum_reach reach = reach_of(conv, c);
    const std::int64_t largest = larger(reach.below, reach.above);
    if (largest > INT32_MAX) {
      return status(errc::overflow, "some input would take the sum of their products past int32")
          .about("weights")
          .at_channel(c)
          .expecting(INT32_MAX)
          .got(largest);
    }
    conv.reach = larger(conv.reach, static_cast<std::int32_t>(largest));
    conv.all_narrow &= is_narrow(factors_of(conv.constants, c), static_cast<std::int32_t>(largest), conv.rule);
  }
  return conv;
}

TENLAY_ENTRY status check_spares_constants(const conv_constants& constants, byte_range written) noexcept {
  return check_spares(constants.spans, {"weights", "bias", "requantization", "requantization"}, written);
}

}  // namespace tenlay::detail

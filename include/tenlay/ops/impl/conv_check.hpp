// Checks a convolution's constants.
#pragma once

#include <cstdint>

#include "tenlay/ops/impl/conv_constants.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline status check_factors(const any_const_view& values, dtype type, index_t channels) noexcept {
  TENLAY_TRY(check_tensor(values, type, 1));
  return values.size(0) == 1 ? status() : check_size(0, values.size(0), channels);
}

inline status check_requantization(const requantization& scaling, index_t channels) noexcept {
  if (scaling.rule() == rounding::fp32) {
    TENLAY_TRY(check_factors(scaling.factors(), dtype::f32, channels).about("scales"));
    for (index_t c = 0; c < scaling.factors().size(0); ++c) {
      if (is_fp32_factor(value_of(values_in(scaling.factors()), c))) continue;
      return status(errc::invalid_argument, "the scale of this channel is not in [2^-32, 256)").about("scales").got(c);
    }
    return {};
  }
  TENLAY_TRY(check_factors(scaling.factors(), dtype::i32, channels).about("multipliers"));
  TENLAY_TRY(check_factors(scaling.shifts(), dtype::i32, channels).about("shifts"));
  for (index_t c = 0; c < larger(scaling.factors().size(0), scaling.shifts().size(0)); ++c) {
    TENLAY_TRY(check_at_least(value_of(values_in(scaling.factors()), c), 0, "multipliers"));
    const std::int32_t shift = value_of(values_in(scaling.shifts()), c);
    if (shift >= lowest_shift && shift <= highest_shift) continue;
    return status(errc::invalid_argument, "must be from -31 to 30").about("shifts").got(shift);
  }
  return {};
}

/// The largest magnitude that any input can give this channel's sum, or any part of that sum.
inline std::int64_t largest_sum(const conv_state& conv, index_t channel) noexcept {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  for_each_tap(conv, channel, [&](index_t /*y*/, index_t /*x*/, const std::int8_t* tap) {
    for (index_t i = 0; i < conv.packed.group_inputs; ++i) {
      positive += larger<int>(tap[i * conv.constants.strides[1]], 0);
      negative -= smaller<int>(tap[i * conv.constants.strides[1]], 0);
    }
  });
  const std::int64_t bias = value_of(conv.constants.biases, channel);
  const std::int64_t above = 127 - conv.input_zero_point;
  const std::int64_t below = conv.input_zero_point + 128;
  return larger(bias + positive * above + negative * below, positive * below + negative * above - bias);
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY result<conv_state> check_conv_weights(const any_const_view& weights, const any_const_view& bias,
                                                   const requantization& scaling, const conv2d_params& params,
                                                   weights_home home) noexcept {
  TENLAY_TRY(check_tensor(weights, dtype::i8, 4).about("weights"));
  const result<conv_weights> packed = lay_out_conv(weights.sizes(), params, home);
  TENLAY_TRY(packed.status());
  TENLAY_TRY(check_bias(bias, dtype::i32, packed->outputs));
  TENLAY_TRY(check_requantization(scaling, packed->outputs));

  conv_state conv{*packed,
                  constants_in(weights, bias, scaling),
                  params.input_zero_point,
                  params.output_zero_point,
                  params.clamp,
                  scaling.rule(),
                  true};
  for (index_t c = 0; c < packed->outputs; ++c) {
    const std::int64_t largest = largest_sum(conv, c);
    if (largest > INT32_MAX) {
      return status(errc::overflow, "some input would overflow an int32 sum")
          .about("weights")
          .expecting(INT32_MAX)
          .got(largest);
    }
    conv.fits_simd_requantize &= fits_simd_requantize(
        largest, conv.rule, {value_of(conv.constants.multipliers, c), value_of(conv.constants.shifts, c)});
  }
  return conv;
}

TENLAY_ENTRY status check_spares_constants(const conv_constants& constants, byte_range written) noexcept {
  const char* const names[] = {"weights", "bias", "requantization", "requantization"};
  for (int i = 0; i < 4; ++i) {
    if (!intersect(constants.spans[i], written)) continue;
    return status(errc::overlap, "shares memory with the storage, the scratch or the output").about(names[i]);
  }
  return {};
}

}  // namespace tenlay::detail

// Checks a convolution's constants and packs them for its kernel.
#pragma once

#include <cstdint>

#include "tenlay/kernels/unaligned.hpp"
#include "tenlay/ops/detail/conv.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A channel's entry in a vector of four-byte values that has one for each channel, or one for all. 0 if absent.
inline std::int32_t channel_value(const any_const_view& values, index_t channel) noexcept {
  if (is_absent(values)) return 0;
  const index_t position = values.size(0) == 1 ? 0 : channel * values.stride(0);
  return read<std::int32_t>(static_cast<const std::byte*>(values.data()) + 4 * position);
}

/// Calls visit(y, x, input channel, weight) for one output channel.
template <class Visit>
void for_each_weight(const any_const_view& weights, index_t channel, Visit visit) noexcept {
  const std::int8_t* const filter = static_cast<const std::int8_t*>(weights.data()) + channel * weights.stride(0);
  const index_t inputs = weights.size(1);
  const index_t input_stride = weights.stride(1);
  for (index_t y = 0; y < weights.size(2); ++y) {
    for (index_t x = 0; x < weights.size(3); ++x) {
      const std::int8_t* const tap = filter + y * weights.stride(2) + x * weights.stride(3);
      for (index_t i = 0; i < inputs; ++i) visit(y, x, i, tap[i * input_stride]);
    }
  }
}

inline status check_factors(const any_const_view& values, dtype type, index_t channels) noexcept {
  TENLAY_TRY(check_tensor(values, type, 1));
  return values.size(0) == 1 ? status() : check_size(0, values.size(0), channels);
}

inline status check_requantization(const requantization& scaling, index_t channels) noexcept {
  if (scaling.rule() == rounding::fp32) {
    TENLAY_TRY(check_factors(scaling.factors(), dtype::f32, channels).about("scales"));
    for (index_t c = 0; c < scaling.factors().size(0); ++c) {
      // Positive floats are ordered as their bits are, and this test cannot be optimised into passing a NaN.
      const std::int32_t bits = channel_value(scaling.factors(), c);
      if (bits >= bit_cast<std::int32_t>(0x1p-32F) && bits < bit_cast<std::int32_t>(256.0F)) continue;
      return status(errc::invalid_argument, "the scale of this channel is not in [2^-32, 256)").about("scales").got(c);
    }
    return {};
  }
  TENLAY_TRY(check_factors(scaling.factors(), dtype::i32, channels).about("multipliers"));
  TENLAY_TRY(check_factors(scaling.shifts(), dtype::i32, channels).about("shifts"));
  for (index_t c = 0; c < larger(scaling.factors().size(0), scaling.shifts().size(0)); ++c) {
    TENLAY_TRY(check_at_least(channel_value(scaling.factors(), c), 0, "multipliers"));
    const std::int32_t shift = channel_value(scaling.shifts(), c);
    if (shift >= -31 && shift <= 30) continue;
    return status(errc::invalid_argument, "must be from -31 to 30").about("shifts").got(shift);
  }
  return {};
}

/// The largest magnitude that any input can give this channel's sum, or any part of that sum.
inline std::int64_t largest_sum(const any_const_view& weights, index_t channel, std::int32_t bias,
                                std::int32_t zero_point) noexcept {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  for_each_weight(weights, channel, [&](index_t /*y*/, index_t /*x*/, index_t /*i*/, std::int8_t weight) {
    positive += larger<int>(weight, 0);
    negative -= smaller<int>(weight, 0);
  });
  const std::int64_t above = 127 - zero_point;
  const std::int64_t below = zero_point + 128;
  return larger(bias + positive * above + negative * below, positive * below + negative * above - bias);
}

/// Writes one output channel's bias and weights into its panel. @pre the panel is zeroed.
inline void pack_channel(const conv_state& conv, const any_const_view& weights, index_t channel, std::int32_t bias,
                         std::byte* memory) noexcept {
  const conv_weights& packed = conv.packed;
  const conv_kernel& kernel = *packed.kernel;
  const bool depthwise = is_depthwise(packed);
  const index_t in_group = channel % packed.group_outputs;
  const index_t in_panel = in_group % kernel.panel_channels;
  const index_t first = in_group - in_panel;
  const index_t width = depthwise
                            ? kernel.panel_channels
                            : smaller(kernel.panel_channels, round_up(packed.group_outputs - first, kernel.lanes));
  std::byte* const slot = memory + channel / packed.group_outputs * packed.group_bytes + first * packed.channel_bytes +
                          4 * (depthwise ? depthwise_slot(in_panel, kernel.lanes) : in_panel);

  const index_t bytes = value_bytes(kernel.format);
  const index_t columns = weights.size(3);
  const index_t tap_bytes = depthwise ? bytes : 4 * packed.steps;
  const index_t column_bytes = packed.joins_columns ? packed.group_inputs * bytes : tap_bytes;
  const index_t row_bytes = packed.joins_columns ? tap_bytes : columns * tap_bytes;
  std::uint32_t weight_sum = 0;
  for_each_weight(weights, channel, [&](index_t y, index_t x, index_t i, std::int8_t weight) {
    const index_t position = y * row_bytes + x * column_bytes + i * bytes;
    std::byte* const to = slot + (1 + position / 4) * 4 * width + position % 4;
    if (bytes == 1) {
      write(to, weight);
    } else {
      write(to, std::int16_t{weight});
    }
    weight_sum += static_cast<std::uint32_t>(weight);
  });

  const std::int32_t input_excess = kernel.format == conv_format::offset_u8 ? conv.input_zero_point + 128 : 0;
  write(slot, static_cast<std::uint32_t>(bias) - weight_sum * static_cast<std::uint32_t>(input_excess));
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY result<conv_state> check_conv_weights(const any_const_view& weights, const any_const_view& bias,
                                                   const requantization& scaling,
                                                   const conv2d_params& params) noexcept {
  TENLAY_TRY(check_tensor(weights, dtype::i8, 4).about("weights"));
  const result<conv_weights> packed = lay_out_conv(weights.sizes(), params);
  TENLAY_TRY(packed.status());
  TENLAY_TRY(check_bias(bias, dtype::i32, packed->outputs));
  TENLAY_TRY(check_requantization(scaling, packed->outputs));

  conv_state conv{*packed, params.input_zero_point, params.output_zero_point, params.clamp, scaling.rule(), true};
  for (index_t c = 0; c < packed->outputs; ++c) {
    const std::int64_t largest = largest_sum(weights, c, channel_value(bias, c), params.input_zero_point);
    if (largest > INT32_MAX) {
      return status(errc::overflow, "some input would overflow an int32 sum")
          .about("weights")
          .expecting(INT32_MAX)
          .got(largest);
    }
    if (conv.rule == rounding::fp32) continue;
    conv.fits_simd_requantize &=
        fits_simd_requantize(largest, channel_value(scaling.factors(), c), channel_value(scaling.shifts(), c));
  }
  return conv;
}

TENLAY_ENTRY status pack_conv(const conv_state& conv, const any_const_view& weights, const any_const_view& bias,
                              const requantization& scaling, const buffer& packed) noexcept {
  TENLAY_TRY(check_outside(weights, packed).about("weights"));
  TENLAY_TRY(check_outside(bias, packed).about("bias"));
  TENLAY_TRY(check_outside(scaling.factors(), packed).about("requantization"));
  TENLAY_TRY(check_outside(scaling.shifts(), packed).about("requantization"));

  std::byte* const memory = packed.aligned();
  fill_bytes(memory, 0, conv.packed.shifts_offset + 4 * (conv.packed.outputs + requantize_width));
  for (index_t c = 0; c < conv.packed.outputs; ++c) {
    pack_channel(conv, weights, c, channel_value(bias, c), memory);
    write(memory + conv.packed.multipliers_offset + 4 * c, channel_value(scaling.factors(), c));
    write(memory + conv.packed.shifts_offset + 4 * c, channel_value(scaling.shifts(), c));
  }
  return {};
}

}  // namespace tenlay::detail

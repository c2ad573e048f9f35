// Packs a convolution's constants for its kernel.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/constants.hpp"
#include "tenlay/engine/conv/splitter.hpp"
#include "tenlay/engine/stripe.hpp"
#include "tenlay/kernels/requantize/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One output channel's part of a panel: its bias, and then its steps, `Adjacent` of them in each later row.
template <index_t Adjacent>
class panel_column {
 public:
  panel_column(std::byte* panel, index_t slot, index_t width) noexcept
      : top_(panel + 4 * width + cell_bytes * slot), row_bytes_(cell_bytes * width) {}

  /// Writes `count` weights less their zero point as `Value`s, from this position among the channel's own.
  template <class Value>
  void set_weights(index_t position, const std::int8_t* weights, index_t stride, index_t count,
                   int zero_point) const noexcept {
    const auto value = [=](index_t i) { return static_cast<Value>(weights[i * stride] - zero_point); };
    constexpr index_t in_cell = cell_bytes / sizeof(Value);
    index_t i = 0;
    if (position % in_cell == 0) {
      for (std::byte* to = address<Value>(position); i + in_cell <= count; i += in_cell, to += row_bytes_) {
        TENLAY_UNROLL
        for (index_t k = 0; k < in_cell; ++k) write(to + k * index_t{sizeof(Value)}, value(i + k));
      }
    }
    for (; i < count; ++i) write(address<Value>(position + i), value(i));
  }

  template <class Value>
  std::byte* address(index_t position) const noexcept {
    const index_t byte = position * index_t{sizeof(Value)};
    return top_ + byte / cell_bytes * row_bytes_ + byte % cell_bytes;
  }

 private:
  static constexpr index_t cell_bytes = 4 * Adjacent;
  std::byte* top_;
  index_t row_bytes_;
};

/// The inputs of its group that an output channel has weights for.
constexpr stripe inputs_of(const conv_weights& packed, index_t channel) noexcept {
  if (packed.merged_groups == 1) return {0, packed.group_inputs};
  const conv_shape given = as_given(packed);
  return {channel % packed.group_outputs / given.group_outputs * given.group_inputs, given.group_inputs};
}

template <class Value, index_t Adjacent = 1>
void pack_taps(const conv_state& conv, index_t channel, panel_column<Adjacent> column) noexcept {
  const conv_weights& packed = conv.packed;
  const index_t height = packed.sliding.height.kernel;
  const index_t width = packed.sliding.width.kernel;
  const index_t run = packed.steps * 4 / index_t{sizeof(Value)};
  const stripe inputs = inputs_of(packed, channel);
  for_each_tap(conv, channel, [&](index_t y, index_t x, const std::int8_t* tap) {
    const index_t position = packed.depthwise       ? depthwise_tap(y, x, {height, width}, packed.kernel->format)
                             : packed.joins_columns ? y * run + x * packed.group_inputs
                                                    : (y * width + x) * run;
    column.template set_weights<Value>(position + inputs.first, tap, conv.constants.strides[1], inputs.count,
                                       packed.weight_zero_point);
  });
}

/// The filter's side of Winograd's method for patches of 2 and of 4, in whole numbers.
inline constexpr int filter_spreads[2][6][3] = {
    {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}},
    {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}}};

/// @return What it adds to each sum, so that they lie about 0 and have room for their gain.
inline std::uint32_t pack_winograd(const conv_state& conv, index_t channel, panel_column<1> column) noexcept {
  const conv_weights& packed = conv.packed;
  const index_t side = packed.patch + 2;
  const auto spread = [&](const int(&line)[3], index_t at) {
    const int(&by)[3] = filter_spreads[packed.patch / 4][at];
    return by[0] * line[0] + by[1] * line[1] + by[2] * line[2];
  };
  const auto cell = [&](index_t position) { return 2 * position * (packed.steps + 1); };
  const stripe inputs = inputs_of(packed, channel);
  for (index_t i = 0; i < inputs.count; ++i) {
    int filter[3][3] = {};
    for_each_tap(conv, channel, [&](index_t y, index_t x, const std::int8_t* tap) {
      filter[y][x] = tap[i * conv.constants.strides[1]] - packed.weight_zero_point;
    });
    for (index_t x = 0; x < side; ++x) {
      const int line[3] = {spread(filter[0], x), spread(filter[1], x), spread(filter[2], x)};
      for (index_t y = 0; y < side; ++y)
        write(column.address<std::int16_t>(cell(side * y + x) + 2 + inputs.first + i),
              static_cast<std::int16_t>(spread(line, y)));
    }
  }
  if (packed.patch == 2) return 0;
  // Position 1,1 goes once into every output.
  const sum_reach reach = reach_of(conv, channel);
  const auto centering = static_cast<std::uint32_t>((reach.below - reach.above) / 2);
  write(column.address<std::int16_t>(cell(side + 1)), centering * winograd_gain(packed.patch));
  return centering;
}

/// What the sum gains when inputs are held as bytes, and not as x - zero_point. It may wrap, as the sum does.
inline std::uint32_t offset_excess(const conv_state& conv, index_t channel) noexcept {
  std::uint32_t weight_sum = 0;
  const index_t inputs = inputs_of(conv.packed, channel).count;
  for_each_tap(conv, channel, [&](index_t /*y*/, index_t /*x*/, const std::int8_t* tap) {
    for (index_t i = 0; i < inputs; ++i) {
      weight_sum += static_cast<std::uint32_t>(tap[i * conv.constants.strides[1]] - conv.packed.weight_zero_point);
    }
  });
  const std::int32_t zero = staged_value(conv.packed.kernel->format, conv.input_zero_point, conv.input_zero_point);
  return weight_sum * static_cast<std::uint32_t>(zero);
}

/// Split weights are left to `pack_split`. @return What the kernel's sum will have too much.
inline std::uint32_t pack_weights(const conv_state& conv, index_t channel, std::byte* panel, index_t slot,
                                  index_t width) noexcept {
  const conv_format format = conv.packed.kernel->format;
  if (conv.packed.method == conv_method::winograd) return pack_winograd(conv, channel, {panel, slot, width});
  if (format == conv_format::centered_i16) return pack_taps<std::int16_t>(conv, channel, {panel, slot, width}), 0;
  if (format == conv_format::paired_i8) {
    pack_taps<std::int8_t, 2>(conv, channel, {panel, slot, width});
  } else if (conv.packed.method != conv_method::split) {
    pack_taps<std::int8_t>(conv, channel, {panel, slot, width});
  }
  return offset_excess(conv, channel);
}

struct channel_form {
  channel_factors factors;
  bool has_weights, is_wide;
};

/// A dead channel has a huge bias and a tiny factor. Where no input can change its output, it is packed as that
/// constant, which is narrow.
inline channel_form form_of(const conv_state& conv, index_t channel) noexcept {
  const channel_factors factors = normalized(factors_of(conv.constants, channel), conv.rule);
  if (conv.all_narrow || is_narrow(factors, conv.reach, conv.rule)) return {factors, true, false};
  const sum_reach reach = reach_of(conv, channel);
  const auto output = [&](std::int64_t products) {
    return scalar::scaled(factors.bias + products, factors, conv.rule, conv.clamp.low - conv.output_zero_point,
                          conv.clamp.high - conv.output_zero_point);
  };
  if (output(-reach.below) != output(reach.above)) {
    return {factors, true, !is_narrow(factors, static_cast<std::int32_t>(larger(reach.below, reach.above)), conv.rule)};
  }
  if (conv.rule == rounding::fp32) return {{output(0), bit_cast<std::int32_t>(1.0F), 0}, false, false};
  return {{4 * output(0), unit_factors.multiplier, unit_factors.shift - 2}, false, false};
}

/// The last of the finishes that suit it. An earlier one of its rule does too.
inline conv_finish finish_of(const conv_state& conv, const channel_form& form) noexcept {
  if (form.is_wide) return conv_finish::sums;
  if (conv.rule == rounding::fp32) return conv_finish::fp32;
  const bool is_rectified =
      conv.rule == rounding::double_rounding && conv.clamp.low >= conv.output_zero_point && form.factors.shift < 0;
  return is_rectified ? conv_finish::rectified : conv_finish::fixed_point;
}

/// The panel that starts with channel `start` of `to`, which is channel `first` of the whole operator.
/// @return As `pack_split`, or 0.
inline std::int64_t pack_panel(const conv_state& conv, index_t first, index_t count,
                               const packed_channels<std::byte>& to, index_t start) noexcept {
  const conv_weights& packed = conv.packed;
  const index_t width = panel_width(packed, count);
  std::byte* const panel = to.panels + start * packed.channel_bytes;
  std::uint64_t live = 0;
  conv_finish finish = conv_finish::rectified;
  for (index_t c = 0; c < count; ++c) {
    const index_t slot = packed.depthwise ? depthwise_slot(c, *packed.kernel) : c;
    const channel_form form = form_of(conv, first + c);
    auto bias = static_cast<std::uint32_t>(form.factors.bias);
    if (form.has_weights) {
      live |= std::uint64_t{1} << c;
      bias -= pack_weights(conv, first + c, panel, slot, width);
    }
    write(panel + 4 * slot, bias);
    write(to.row(factor_row::biases) + start + slot, form.factors.bias);
    write(to.row(factor_row::multipliers) + start + slot, form.factors.multiplier);
    write(to.row(factor_row::shifts) + start + slot, form.factors.shift);
    finish = smaller(finish, finish_of(conv, form));
  }
  write(to.row(factor_row::finishes) + start, static_cast<std::int32_t>(finish));
  return packed.method == conv_method::split ? pack_split(conv, first, live, panel, width) : 0;
}

/// Packs `count` output channels of one group, from channel `first` of the whole operator, which starts a panel.
/// @return As `pack_conv`.
inline bool pack_channels(const conv_state& conv, index_t first, index_t count,
                          const packed_channels<std::byte>& to) noexcept {
  const index_t panel = conv.packed.kernel->panel_channels;
  fill_bytes(to.panels, 0, panel_bytes(conv.packed, count).value());
  for (index_t row = 0; row < factor_rows; ++row)
    fill_bytes(to.row(static_cast<factor_row>(row)), 0, 4 * (count + panel_width(conv.packed, 1)));
  std::int64_t saved = 0;
  for (index_t start = 0; start < count; start += panel) {
    const std::int64_t own = pack_panel(conv, first + start, smaller(panel, count - start), to, start);
    if (own == INT64_MIN) return false;
    saved += own;
  }
  return saved >= 0;
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY bool pack_conv(const conv_state& conv, std::byte* packed) noexcept {
  const index_t outputs = conv.packed.group_outputs;
  for (index_t group = 0; group < conv.packed.groups; ++group) {
    if (!pack_channels(conv, group * outputs, outputs, stored_channels(conv.packed, packed, group, 0))) return false;
  }
  return true;
}

}  // namespace tenlay::detail

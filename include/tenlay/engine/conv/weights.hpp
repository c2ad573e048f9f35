// What a convolution's weights and parameters decide: its kernel, and the layout of its packed weights.
#pragma once

#include "tenlay/engine/conv_tiles/layout.hpp"
#include "tenlay/engine/conv_tiles/stored.hpp"
#include "tenlay/kernels/conv/split.hpp"

namespace tenlay::detail {

/// Rows of int32, with one for each output channel, by `depthwise_slot`. The last has a `conv_finish` for each panel,
/// at its first channel.
enum class factor_row : std::uint8_t { biases, multipliers, shifts, finishes };
inline constexpr index_t factor_rows = 4;

/// Packed weights are the panels of each group in turn, and then the rows of factors.
/// Those that stay in place are packed a tile at a time, into scratch.
struct conv_weights : conv_layout {
  const conv_kernel* kernel;
  /// How many of the caller's groups make one here, with zeros between them. Each alone would not fill a register.
  index_t merged_groups;
  /// Whether a whole row of the window is one run, which saves padding each of its pixels to a full step.
  bool joins_columns;
  index_t taps, steps;  // Runs in a window, and steps in a run. Depthwise: the places for taps, and 0.
  index_t channel_bytes, group_bytes;
  index_t factors_offset, factor_pitch;  // In bytes, and in values.
  std::size_t storage_bytes;
};

/// The packed constants of some channels.
template <class Byte>
struct packed_channels {
  using factor = std::conditional_t<std::is_const_v<Byte>, const std::int32_t, std::int32_t>;

  TENLAY_KEYED factor* row(factor_row which) const noexcept {
    return reinterpret_cast<factor*>(factors) + static_cast<index_t>(which) * pitch;
  }

  Byte* panels;
  Byte* factors;
  index_t pitch;
};

inline namespace TENLAY_ISA_KEY {

/// Those in storage, from a channel of a group on.
template <class Byte>
packed_channels<Byte> stored_channels(const conv_weights& packed, Byte* stored, index_t group,
                                      index_t channel) noexcept {
  return {stored + group * packed.group_bytes + channel * packed.channel_bytes,
          stored + packed.factors_offset + 4 * (group * packed.group_outputs + channel), packed.factor_pitch};
}

constexpr conv_shape as_given(const conv_weights& packed) noexcept {
  conv_shape shape = packed;
  shape.groups *= packed.merged_groups;
  shape.group_inputs /= packed.merged_groups, shape.group_outputs /= packed.merged_groups;
  return shape;
}

/// Of the panel that starts with `channels` left to go.
constexpr index_t panel_width(const conv_weights& packed, index_t channels) noexcept {
  const conv_kernel& kernel = *packed.kernel;
  if (packed.depthwise || channels >= kernel.panel_channels) return kernel.panel_channels;
  return round_up(channels, kernel.lanes);
}

constexpr checked panel_bytes(const conv_weights& packed, index_t channels) noexcept {
  return checked(channels).rounded_up(panel_width(packed, 1)) * packed.channel_bytes;
}

/// Kernels read the factors of a whole panel.
constexpr checked factor_pitch(const conv_weights& packed, index_t channels) noexcept {
  return (checked(channels) + panel_width(packed, 1)).rounded_up(cache_line / 4);
}

constexpr index_t depthwise_taps(const conv_weights& packed) noexcept {
  const size2d size{packed.sliding.height.kernel, packed.sliding.width.kernel};
  const conv_format format = packed.kernel->format;
  return round_up(depthwise_tap(size.height - 1, size.width - 1, size, format) + 1, step_values(format));
}

constexpr conv_method choose_method(const conv_weights& packed) noexcept {
  const window_axis& height = packed.sliding.height;
  const window_axis& width = packed.sliding.width;
  if (height.kernel != width.kernel) return conv_method::windows;
  if (packed.depthwise) {
    const bool slides = (width.kernel == 3 || width.kernel == 5) && width.stride <= (width.dilation == 1 ? 2 : 1);
    return slides && packed.kernel->slide != nullptr ? conv_method::sliding : conv_method::windows;
  }
  // With fewer channels the transforms cost more than they save. With more, four times a sum could pass int32.
  const bool has_depth = packed.group_inputs >= 8 && packed.group_inputs + packed.group_outputs >= 24 &&
                         packed.group_inputs <= INT32_MAX / 4 / 9 / 255 / (packed.weight_zero_point == 0 ? 128 : 255);
  // A wider dilation leaves too few patches in each phase.
  const bool suits = width.kernel == 3 && width.stride == 1 && height.stride == 1 &&
                     larger(height.dilation, width.dilation) <= 4 && has_depth;
  const bool offered = packed.home == weights_home::storage && !packed.kernel->winograd_name.empty();
  return suits && offered ? conv_method::winograd : conv_method::windows;
}

/// The larger patch leaves its sums 26 bits and its weights 8, and packs those to eight times their size.
constexpr index_t choose_patch(const conv_weights& packed) noexcept {
  constexpr index_t most_inputs = (1 << 26) / 9 / 255 / 128;
  constexpr index_t most_filters = (2 << 20) / (2 * winograd_positions(4));
  const bool fits = packed.weight_zero_point == 0 && packed.group_inputs <= most_inputs;
  return fits && packed.group_outputs <= most_filters / packed.group_inputs ? 4 : 2;
}

constexpr index_t steps_in_a_run(const conv_weights& packed) noexcept {
  const conv_format format = packed.kernel->format;
  const index_t values = packed.group_inputs * (packed.joins_columns ? packed.sliding.width.kernel : 1);
  return round_up(ceil_div(values, step_values(format)), adjacent_steps(format));
}

TENLAY_TARGET_CONSTEXPR inline const conv_kernel& kernel_for(const conv_shape& shape) noexcept {
  if (shape.weight_zero_point == 0)
    return choose(conv_kernels(), shape.depthwise ? conv_kind::depthwise : conv_kind::dense);
  return choose(conv_kernels(), shape.depthwise ? conv_kind::nine_bit_depthwise : conv_kind::nine_bit_dense);
}

constexpr result<conv_weights> lay_out_conv(const conv_shape& shape, const conv_kernel& kernel) noexcept {
  const size2d size{shape.sliding.height.kernel, shape.sliding.width.kernel};
  conv_weights packed{};
  static_cast<conv_shape&>(packed) = shape;
  packed.kernel = &kernel;
  packed.lanes = kernel.lanes;
  packed.panel_channels = kernel.panel_channels;
  packed.merged_groups = larger<index_t>(kernel.lanes / shape.group_outputs, 1);
  while (shape.groups % packed.merged_groups != 0) --packed.merged_groups;
  packed.groups /= packed.merged_groups;
  packed.group_inputs *= packed.merged_groups, packed.group_outputs *= packed.merged_groups;
  packed.method = choose_method(packed);

  packed.patch = 1;
  checked window_steps = 0;
  if (packed.method == conv_method::winograd) {
    packed.patch = choose_patch(packed);
    packed.steps = ceil_div(packed.group_inputs, 2);
    window_steps = winograd_positions(packed.patch) * (packed.steps + 1);
  } else if (packed.depthwise) {
    packed.taps = depthwise_taps(packed);
    window_steps = packed.taps / step_values(packed.kernel->format);
  } else {
    packed.joins_columns = shape.sliding.width.dilation == 1;
    packed.taps = size.height * (packed.joins_columns ? 1 : size.width);
    packed.steps = steps_in_a_run(packed);
    window_steps = checked(packed.taps) * packed.steps;
  }
  const checked channel_bytes = (window_steps + 1) * 4;
  packed.channel_bytes = channel_bytes.value();
  packed.work = packed.channel_bytes / (4 * packed.patch * packed.patch);
  const checked group_bytes = channel_bytes.overflowed() ? channel_bytes : panel_bytes(packed, packed.group_outputs);

  buffer_layout layout;
  layout.add(group_bytes * packed.groups);
  packed.factors_offset = layout.add(factor_pitch(packed, packed.outputs) * 4 * factor_rows);
  packed.factor_pitch = factor_pitch(packed, packed.outputs).value();
  const result<std::size_t> total = with_alignment_room(layout.bytes() + conv_header_bytes);
  TENLAY_TRY(total.status().about("weights"));
  packed.group_bytes = group_bytes.value();
  packed.storage_bytes = *total;
  return packed;
}

/// Roughly the cycles of a Zen 3 that splitting saves on a panel and a block of pixels. @param packed The split layout.
constexpr std::int64_t split_saving(const conv_weights& packed, index_t width, index_t corrections) noexcept {
  const std::int64_t steps = packed.taps * packed.steps;
  const std::int64_t values =
      std::int64_t{packed.group_inputs} * packed.sliding.height.kernel * packed.sliding.width.kernel;
  const std::int64_t gathering = 3 * steps * width / packed.group_outputs;
  return (10 * values - 28 * steps - 80) * width / split_panel - gathering - 7 * std::int64_t{corrections};
}

/// A use of the same storage that is faster, unless the weights need too many corrections. A split panel is half as
/// large, and they have the other half.
constexpr conv_weights preferred_layout(const conv_weights& plain) noexcept {
  if (plain.kernel->split == nullptr || plain.merged_groups > 1 || plain.method != conv_method::windows ||
      plain.home != weights_home::storage)
    return plain;
  conv_weights split = plain;
  split.kernel = plain.kernel->split;
  split.method = conv_method::split;
  split.steps = steps_in_a_run(split);
  const bool may_pay = split.taps * split.steps <= conv_correction::most_steps &&
                       split_saving(split, smaller(split.group_outputs, split_panel), 0) > 0;
  return may_pay ? split : plain;
}

constexpr std::string_view kernel_name_of(const conv_weights& packed) noexcept {
  return packed.method == conv_method::winograd ? packed.kernel->winograd_name : packed.kernel->name;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/conv/table.hpp"
#endif

// Packs a float convolution's biases and weights.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/float_conv/entry.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Rounds them to another 16-bit type. The axes are as `float_values` has them.
template <class Kept>
void round_weights(const copy_axis (&axes)[4], dtype type, const std::byte* from, Kept* to) noexcept {
  for (index_t run = 0; run < axes[0].size * axes[1].size * axes[2].size; ++run) {
    index_t rest = run;
    const std::byte* first = from;
    for (int axis = 2; axis >= 0; --axis) first += take_digit(rest, axes[axis].size) * axes[axis].src_stride;
    for (index_t c = 0; c < axes[3].size; ++c)
      to[run * axes[2].dst_stride + c] = Kept(read_float(type, first + c * axes[3].src_stride));
  }
}

/// @param first Among all the output's channels.
inline void pack_float_panel(const float_conv_state& conv, index_t first, index_t channels, std::byte* panel) noexcept {
  const float_conv_weights& packed = conv.packed;
  const float_constants& given = conv.constants;
  const dtype kept = packed.kernel->kind;
  const index_t width = round_up(channels, packed.lanes);
  if (channels < width) fill_bytes(panel, 0, width * packed.channel_bytes);
  const index_t tap = packed.group_inputs * width;
  const copy_axis axes[] = {{packed.sliding.height.kernel, given.strides[2], packed.sliding.width.kernel * tap},
                            {packed.sliding.width.kernel, given.strides[3], tap},
                            {packed.group_inputs, given.strides[1], width},
                            {channels, given.strides[0], 1}};
  const std::byte* const from = given.weights + first * given.strides[0];
  if (kept == given.weight_type)
    return copy_strided(float_values::scaled(axes, 1, size_of(kept)).axes, size_of(kept), from, panel);
  if (kept == dtype::f32)
    return float_values{packed.kernel->casts}.gather(axes, given.weight_type, from, bytes_as<float>(panel));
  kept == dtype::bf16 ? round_weights(axes, given.weight_type, from, bytes_as<bf16>(panel))
                      : round_weights(axes, given.weight_type, from, bytes_as<f16>(panel));
}

/// Some channels of one group, from the start of a panel.
inline void pack_float_channels(const float_conv_state& conv, index_t first, index_t count, float* biases,
                                std::byte* panels) noexcept {
  const float_conv_weights& packed = conv.packed;
  const float_constants& given = conv.constants;
  fill_bytes(biases, 0, 4 * round_up(count, packed.lanes));
  for (index_t c = 0; given.biases != nullptr && c < count; ++c)
    biases[c] = read_float(given.bias_type, given.biases + (first + c) * given.bias_stride);
  const index_t width = packed.depthwise ? packed.lanes : packed.panel_channels;
  for (index_t c = 0; c < count; c += width)
    pack_float_panel(conv, first + c, smaller(width, count - c), panels + c * packed.channel_bytes);
}

/// How much each of three taps along one side counts at a position.
struct tap_shares {
  double of[3];
};

/// The taps are a polynomial's terms, and a position is its value at a point, over Lagrange's divisor for that point.
constexpr tap_shares shares_at(index_t patch, index_t position) noexcept {
  constexpr auto a = static_cast<double>(winograd_near);
  constexpr auto b = static_cast<double>(winograd_far);
  if (position == patch + 1) return {{0, 0, 1}};
  if (position == 0) return {{patch == 2 ? 1 : 1 / (a * a * b * b), 0, 0}};
  const double point = (patch == 2 ? 1 : position < 3 ? a : b) * (position % 2 == 0 ? -1 : 1);
  const double divisor = patch == 2 ? 2 : 2 * point * point * (2 * point * point - a * a - b * b);
  return {{1 / divisor, point / divisor, point * point / divisor}};
}

/// From one plain panel. @param count The weights that it has for a tap.
inline void transform_panel(index_t patch, const float* plain, index_t count, float* to) noexcept {
  const index_t side = patch + 2;
  tap_shares shares[6] = {};
  for (index_t position = 0; position < side; ++position) shares[position] = shares_at(patch, position);
  const auto mix = [](const tap_shares& by, const double* taps) {
    return by.of[0] * taps[0] + by.of[1] * taps[1] + by.of[2] * taps[2];
  };
  for (index_t x = 0; x < side; ++x) {
    for (index_t i = 0; i < count; ++i) {
      double taps[9];
      for (index_t tap = 0; tap < 9; ++tap) taps[tap] = static_cast<double>(plain[tap * count + i]);
      const double rows[] = {mix(shares[x], taps), mix(shares[x], taps + 3), mix(shares[x], taps + 6)};
      for (index_t y = 0; y < side; ++y) to[(x * side + y) * count + i] = static_cast<float>(mix(shares[y], rows));
    }
  }
}

inline void pack_float_groups(const float_conv_state& conv, std::byte* stored) noexcept {
  const float_conv_weights& packed = conv.packed;
  for (index_t group = 0; group < packed.groups; ++group) {
    const index_t first = group * packed.padded_outputs;
    std::byte* const panels = stored + packed.panels_offset + first * packed.channel_bytes;
    pack_float_channels(conv, group * packed.group_outputs, packed.group_outputs, bytes_as<float>(stored) + first,
                        panels);
    for (index_t c = 0; packed.patch > 1 && c < packed.padded_outputs; c += packed.panel_channels) {
      transform_panel(packed.patch, bytes_as<float>(panels + c * packed.channel_bytes),
                      packed.group_inputs * smaller(packed.panel_channels, packed.padded_outputs - c),
                      bytes_as<float>(stored + packed.winograd_offset + (first + c) * packed.winograd_channel_bytes));
    }
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_float_conv(const float_conv_state& conv, std::byte* packed) noexcept {
  if (!conv.is_transposed) return pack_float_groups(conv, packed);
  for_each_phase_state(conv, [&](const conv_phase& /*phase*/, const float_conv_state& own, index_t offset) {
    pack_float_groups(own, packed + offset);
  });
}

}  // namespace tenlay::detail

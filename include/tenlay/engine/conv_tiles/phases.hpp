// A transposed convolution as plain ones. Outputs that are a stride apart meet the same taps, so each such phase is a
// convolution with a stride of 1, over those taps in reverse. No product is ever with an inserted zero.
#pragma once

#include "tenlay/engine/conv_tiles/shape.hpp"
#include "tenlay/engine/conv_tiles/stored.hpp"

namespace tenlay::detail {

inline constexpr index_t most_transposed_stride = 256;

/// The outputs `first`, `first` + stride and so on, along one axis.
struct phase_axis {
  index_t first;
  index_t last_tap, tap_step;
  window_axis sliding;  // Its padding may be negative, and that after the input is not yet known.
  bool has_taps;        // Without any, it gets one that always lies in the padding.
};

struct conv_phase {
  phase_axis rows, columns;
};

inline namespace TENLAY_ISA_KEY {

constexpr phase_axis phase_along(const window_axis& axis, index_t first) noexcept {
  index_t tap_step = 1;
  while (tap_step * (axis.dilation % axis.stride) % axis.stride != 0) ++tap_step;
  for (index_t tap = axis.kernel - 1; tap >= 0 && tap >= axis.kernel - tap_step; --tap) {
    const index_t reach = tap * axis.dilation - axis.pad_before;
    if ((reach % axis.stride - first) % axis.stride != 0) continue;
    const index_t taps = tap / tap_step + 1;
    const index_t before = reach / axis.stride + (reach % axis.stride - first) / axis.stride;
    return {first, tap, tap_step, {taps, 1, taps == 1 ? 1 : tap_step * axis.dilation / axis.stride, before, 0}, true};
  }
  return {first, 0, 0, {1, 1, 1, 0, 0}, false};
}

/// Calls visit(phase, layout, the offset of its packed weights), which returns a status, for each.
/// @param plain The layout of a plain convolution. `lay_out_phase` gives a phase's from that and the phase's window.
/// @return The storage that they need together.
template <class Weights, class Visit>
constexpr result<std::size_t> for_each_phase(const Weights& plain, const Visit& visit) noexcept {
  const window& whole = plain.sliding;
  if (larger(whole.height.stride, whole.width.stride) > most_transposed_stride)
    return status(errc::unsupported, "is too large for a transposed convolution")
        .about("stride")
        .expecting(most_transposed_stride);
  buffer_layout layout;
  for (index_t y = 0; y < whole.height.stride; ++y) {
    const phase_axis rows = phase_along(whole.height, y);
    for (index_t x = 0; x < whole.width.stride; ++x) {
      const phase_axis columns = phase_along(whole.width, x);
      const result<Weights> packed = lay_out_phase(plain, {rows.sliding, columns.sliding});
      TENLAY_TRY(packed.status());
      const index_t offset = layout.add(packed->storage_bytes - conv_header_bytes - (cache_line - 1));
      TENLAY_TRY(with_alignment_room(layout.bytes() + conv_header_bytes).status().about("weights"));
      TENLAY_TRY(visit(conv_phase{rows, columns}, *packed, offset));
    }
  }
  return with_alignment_room(layout.bytes() + conv_header_bytes);
}

/// The same layout, but for the storage.
template <class Weights>
constexpr result<Weights> with_phases(result<Weights> plain, size2d output_padding) noexcept {
  TENLAY_TRY(plain.status());
  TENLAY_TRY(check_at_least(smaller(output_padding.height, output_padding.width), 0, "output_padding"));
  const result<std::size_t> bytes = for_each_phase(*plain, [](const auto&... /*phase*/) { return status(); });
  TENLAY_TRY(bytes.status());
  plain->storage_bytes = *bytes;
  return plain;
}

/// The most scratch that any phase needs. @param tile Takes a layout and the sizes of an output, and gives a tiling.
template <class Weights, class Tile>
constexpr result<std::size_t> most_phase_scratch(const Weights& plain, dims output, const Tile& tile) noexcept {
  output[2] = ceil_div(static_cast<index_t>(output[2]), plain.sliding.height.stride);
  output[3] = ceil_div(static_cast<index_t>(output[3]), plain.sliding.width.stride);
  std::size_t most = 0;
  const auto visit = [&](const conv_phase& /*phase*/, const Weights& packed, index_t /*offset*/) {
    const auto tiling = tile(packed, output);
    most = larger(most, tiling->scratch_bytes);
    return tiling.status();
  };
  TENLAY_TRY(for_each_phase(plain, visit).status());
  return most;
}

/// Makes the strides of O,I,H,W weights those of a phase's taps. @return The offset of its first.
constexpr index_t select_taps(const conv_phase& phase, index_t (&strides)[4]) noexcept {
  const index_t offset = phase.rows.last_tap * strides[2] + phase.columns.last_tap * strides[3];
  strides[2] *= phase.rows.sliding.kernel == 1 ? 0 : -phase.rows.tap_step;
  strides[3] *= phase.columns.sliding.kernel == 1 ? 0 : -phase.columns.tap_step;
  return offset;
}

/// Calls visit(phase, its own state, the offset of its packed weights) for each. @pre the whole is from `with_phases`.
template <class State, class Visit>
void for_each_phase_state(const State& whole, const Visit& visit) noexcept {
  (void)for_each_phase(whole.packed, [&](const conv_phase& phase, const auto& packed, index_t offset) {
    State own = whole;
    own.packed = packed;
    if (own.constants.weights != nullptr) own.constants.weights += select_taps(phase, own.constants.strides);
    visit(phase, own, offset);
    return status();
  });
}

/// A phase's part of the output, or of a tensor of the same sizes. It has no data if the phase has no outputs.
template <class Void>
basic_any_view<Void> outputs_of(const window& whole, const conv_phase& phase,
                                const basic_any_view<Void>& output) noexcept {
  dims sizes = output.sizes();
  dims strides = output.strides();
  auto* corner = static_cast<std::byte*>(const_cast<void*>(output.data()));
  for (const int axis : {2, 3}) {
    const index_t first = (axis == 2 ? phase.rows : phase.columns).first;
    if (first >= output.size(axis)) return {};
    const index_t stride = (axis == 2 ? whole.height : whole.width).stride;
    corner += first * output.stride(axis) * size_of(output.dtype());
    sizes[axis] = ceil_div(output.size(axis) - first, stride);
    strides[axis] *= sizes[axis] == 1 ? 1 : stride;
  }
  return {unchecked, corner, output.dtype(), sizes, strides};
}

/// A phase's window, with the padding that gives its outputs.
constexpr window padded_window(const conv_phase& phase, const dims& input, const dims& outputs) noexcept {
  const auto padded = [&](const phase_axis& along, int axis) {
    window_axis sliding = along.sliding;
    const auto count = static_cast<index_t>(outputs[axis]);
    if (!along.has_taps) sliding.pad_before = count;
    sliding.pad_after = count - 1 + span_of(sliding) - static_cast<index_t>(input[axis]) - sliding.pad_before;
    return sliding;
  };
  return {padded(phase.rows, 2), padded(phase.columns, 3)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

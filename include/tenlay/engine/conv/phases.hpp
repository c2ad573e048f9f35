// A transposed convolution as plain ones. Outputs that are a stride apart meet the same taps, so each such phase is a
// convolution with a stride of 1, over those taps in reverse. No product is ever with an inserted zero.
#pragma once

#include "tenlay/engine/conv/entry.hpp"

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
  conv_weights packed;
  phase_axis rows, columns;
  index_t offset;  // Of its packed weights.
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

/// Calls visit(conv_phase), which returns a status, for each. @return The bytes of all their packed weights.
template <class Visit>
constexpr result<index_t> for_each_phase(const conv_weights& whole, const Visit& visit) noexcept {
  const window& sliding = whole.sliding;
  if (larger(sliding.height.stride, sliding.width.stride) > most_transposed_stride)
    return status(errc::unsupported, "is too large for a transposed convolution")
        .about("stride")
        .expecting(most_transposed_stride);
  buffer_layout layout;
  for (index_t y = 0; y < sliding.height.stride; ++y) {
    const phase_axis rows = phase_along(sliding.height, y);
    for (index_t x = 0; x < sliding.width.stride; ++x) {
      const phase_axis columns = phase_along(sliding.width, x);
      conv_shape shape = as_given(whole);
      shape.sliding = {rows.sliding, columns.sliding};
      const result<conv_weights> packed = lay_out_conv(shape, *whole.kernel);
      TENLAY_TRY(packed.status());
      const index_t offset = layout.add(packed->storage_bytes - conv_header_bytes - (cache_line - 1));
      TENLAY_TRY(with_alignment_room(layout.bytes() + conv_header_bytes).status().about("weights"));
      TENLAY_TRY(visit(conv_phase{*packed, rows, columns, offset}));
    }
  }
  return layout.bytes().value();
}

/// That of a plain convolution, but for the storage.
constexpr result<conv_weights> with_phases(result<conv_weights> whole) noexcept {
  TENLAY_TRY(whole.status());
  const result<index_t> bytes = for_each_phase(*whole, [](const conv_phase& /*phase*/) { return status(); });
  TENLAY_TRY(bytes.status());
  whole->storage_bytes = *with_alignment_room(*bytes + conv_header_bytes);
  return whole;
}

/// Enough for any layouts. @param output Sizes from `transposed_conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<std::size_t> phase_scratch_bound(const conv_weights& whole, dims output,
                                                                       int workers) noexcept {
  output[2] = ceil_div(static_cast<index_t>(output[2]), whole.sliding.height.stride);
  output[3] = ceil_div(static_cast<index_t>(output[3]), whole.sliding.width.stride);
  std::size_t most = 0;
  TENLAY_TRY(for_each_phase(whole, [&](const conv_phase& phase) {
               const result<conv_tiling> tiling = tile_conv(phase.packed, output, larger(workers, 1));
               most = larger(most, tiling->scratch_bytes);
               return tiling.status();
             }).status());
  return most;
}

inline conv_state state_of(const conv_state& whole, const conv_phase& phase) noexcept {
  conv_state own = whole;
  own.packed = phase.packed;
  if (own.constants.weights == nullptr) return own;
  index_t* const strides = own.constants.strides;
  own.constants.weights += phase.rows.last_tap * strides[2] + phase.columns.last_tap * strides[3];
  strides[2] *= phase.rows.sliding.kernel == 1 ? 0 : -phase.rows.tap_step;
  strides[3] *= phase.columns.sliding.kernel == 1 ? 0 : -phase.columns.tap_step;
  return own;
}

/// The outputs of a phase, with no data if it has none. @param own From `state_of`. It gets the padding that gives
/// them.
inline any_view outputs_of(const conv_state& whole, const conv_phase& phase, const any_const_view& input,
                           const any_view& output, conv_state& own) noexcept {
  dims sizes = output.sizes();
  dims strides = output.strides();
  auto* corner = static_cast<std::int8_t*>(output.data());
  for (const int axis : {2, 3}) {
    const phase_axis& along = axis == 2 ? phase.rows : phase.columns;
    if (along.first >= output.size(axis)) return {};
    const index_t stride = (axis == 2 ? whole.packed.sliding.height : whole.packed.sliding.width).stride;
    const index_t count = ceil_div(output.size(axis) - along.first, stride);
    window_axis& sliding = axis == 2 ? own.packed.sliding.height : own.packed.sliding.width;
    if (!along.has_taps) sliding.pad_before = count;
    sliding.pad_after = count - 1 + span_of(sliding) - input.size(axis) - sliding.pad_before;
    corner += along.first * output.stride(axis);
    sizes[axis] = count;
    strides[axis] *= count == 1 ? 1 : stride;
  }
  return {unchecked, corner, dtype::i8, sizes, strides};
}

/// @pre the views passed their checks, and there is as much scratch as `phase_scratch_bound` says.
inline void run_phase(const conv_state& whole, const conv_phase& phase, const std::byte* stored,
                      const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                      const executor& threads) noexcept {
  conv_state own = state_of(whole, phase);
  const any_view part = outputs_of(whole, phase, input, output, own);
  if (part.data() == nullptr) return;
  run_conv(own, *tile_conv(own.packed, part.sizes(), threads.concurrency()),
           stored == nullptr ? nullptr : stored + phase.offset, input, part, scratch_memory, threads);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/conv/all.hpp"
#endif

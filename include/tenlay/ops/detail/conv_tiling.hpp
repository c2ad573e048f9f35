// How a convolution's output is cut into independent tiles, and the scratch that one tile needs.
#pragma once

#include "tenlay/ops/detail/conv_weights.hpp"

namespace tenlay::detail {

/// Pixels go through the kernel this many at a time, so that their inputs and sums stay in L1.
inline constexpr index_t conv_chunk_pixels = 60;

/// Which input positions are staged, along one axis, for a run of outputs.
///
/// Normally one stretch covers all their windows. Where dilation or stride would leave most of it unread, each tap
/// gets a stretch of its own instead.
struct staged_axis {
  index_t stretches, length;
  index_t step;          // Input positions from one staged position to the next.
  index_t advance;       // Staged positions from one output's window to the next.
  index_t tap_distance;  // Staged positions from one tap to the next.
};

struct conv_tiling {
  index_t rows, columns, channels;  // Of the output, in one tile.
  // Where the parts of one worker's scratch start, and how long it is.
  index_t taps_offset, sums_offset, staged_offset, gathered_offset, results_offset, worker_bytes;
  std::size_t scratch_bytes;
};

/// Which sides are not channels-last, and so pass through a buffer that is.
struct conv_detours {
  bool input, output;
};

inline namespace TENLAY_ISA_KEY {

constexpr staged_axis stage_axis(const window_axis& axis, index_t outputs) noexcept {
  const index_t stride = outputs == 1 ? 1 : axis.stride;
  const index_t whole = (outputs - 1) * stride + span_of(axis);
  const bool taps_touch = axis.kernel > 1 && axis.dilation == 1;
  if (taps_touch || whole / axis.kernel <= outputs) return {1, whole, 1, stride, axis.dilation};
  return {axis.kernel, outputs, stride, 1, outputs};
}

/// Fewer outputs never stage more, so a full tile's scratch serves for a partial one.
constexpr index_t staged_size(const staged_axis& axis) noexcept { return axis.stretches * axis.length; }

/// The largest count from 1 to `most` that `fits`, which must be true up to some count and false beyond.
template <class Fits>
constexpr index_t largest_that(index_t most, Fits fits) noexcept {
  if (fits(most)) return most;
  index_t low = 1;
  while (most - low > 1) {
    const index_t middle = low + (most - low) / 2;
    (fits(middle) ? low : most) = middle;
  }
  return low;
}

constexpr checked staged_values(const conv_weights& packed, const conv_tiling& tile) noexcept {
  return checked(staged_size(stage_axis(packed.sliding.height, tile.rows))) *
         staged_size(stage_axis(packed.sliding.width, tile.columns)) *
         (is_depthwise(packed) ? tile.channels : packed.group_inputs);
}

/// Tiles are as large as stays in cache, widest first, and then cut further until each worker has a few.
constexpr conv_tiling choose_tile(const conv_weights& packed, index_t images, index_t height, index_t width,
                                  int workers) noexcept {
  constexpr index_t fewest_pixels = 24;  // Below this, reading the weights again for each tile costs too much.
  const bool depthwise = is_depthwise(packed);
  const index_t budget = depthwise ? 49152 : 131072;
  const index_t panel = packed.kernel->panel_channels;

  conv_tiling tile{};
  tile.channels = even_part(packed.group_outputs, depthwise ? 192 : 4096, panel);
  tile.channels = smaller(tile.channels, packed.group_outputs);
  const auto fits = [&](index_t rows, index_t columns) {
    conv_tiling trial = tile;
    trial.rows = rows;
    trial.columns = columns;
    const checked staged = staged_values(packed, trial) * value_bytes(packed.kernel->format);
    const checked results = checked(rows) * columns * tile.channels;
    return !(staged + results).overflowed() && larger(staged.value(), results.value()) <= budget;
  };
  const index_t fewest_rows = depthwise ? smaller<index_t>(height, 4) : 1;
  const index_t most_columns = largest_that(width, [&](index_t columns) { return fits(fewest_rows, columns); });
  tile.columns = even_part(width, larger(most_columns, fewest_pixels));
  const index_t most_rows = largest_that(height, [&](index_t rows) { return fits(rows, tile.columns); });
  tile.rows = even_part(height, larger(most_rows, ceil_div(fewest_pixels, tile.columns)));

  const auto count = [&] {
    return images * packed.groups * ceil_div(height, tile.rows) * ceil_div(width, tile.columns) *
           ceil_div(packed.group_outputs, tile.channels);
  };
  while (workers > 1 && count() / 4 < workers) {
    if (tile.rows * tile.columns >= 2 * conv_chunk_pixels) {
      index_t& side = tile.rows > 1 ? tile.rows : tile.columns;
      side = ceil_div(side, 2);
    } else if (tile.channels > panel) {
      tile.channels = round_up(ceil_div(tile.channels, 2), panel);
    } else {
      break;
    }
  }
  return tile;
}

/// @param output Sizes from `conv_output_sizes`.
constexpr result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output, conv_detours detours,
                                        int workers) noexcept {
  if (output[0] == 0) return conv_tiling{};
  conv_tiling tile = choose_tile(packed, static_cast<index_t>(output[0]), static_cast<index_t>(output[2]),
                                 static_cast<index_t>(output[3]), workers);
  const checked values = staged_values(packed, tile);
  const index_t chunk = round_up(smaller(tile.rows * tile.columns, conv_chunk_pixels), conv_pixel_step);

  buffer_layout layout;
  tile.taps_offset = layout.add(checked(packed.taps) * sizeof(index_t));
  tile.sums_offset = layout.add(chunk * packed.kernel->panel_channels * 4);
  tile.staged_offset = layout.add(values * value_bytes(packed.kernel->format) + conv_staged_slack);
  tile.gathered_offset = layout.add(detours.input ? values : 0);
  tile.results_offset = layout.add(detours.output ? checked(tile.rows) * tile.columns * tile.channels : 0);
  const result<std::size_t> total = with_alignment_room(layout.bytes() * workers);
  TENLAY_TRY(total.status().about("scratch"));
  tile.worker_bytes = layout.bytes().value();
  tile.scratch_bytes = *total;
  return tile;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// How a convolution's output is cut into independent tiles, and the scratch that one tile needs.
#pragma once

#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/engine/conv/sharing.hpp"

namespace tenlay::detail {

inline constexpr index_t most_chunk_pixels = 128;
inline constexpr index_t winograd_tile_patches = 72;
/// In a smaller tile, reading the weights again for each costs too much.
inline constexpr index_t fewest_tile_pixels = 24;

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

struct tile_sizes {
  index_t rows, columns, channels;
};

struct conv_tiling {
  conv_cuts cuts;
  bool is_shared;  // Among the workers.
  // Where the parts of one worker's scratch start, and how long it is.
  index_t held_offset, taps_offset, sums_offset, spare_offset, staged_offset, gathered_offset, results_offset;
  index_t transformed_offset, products_offset;  // For Winograd's method, and the first for a split kernel.
  index_t panels_offset, factors_offset;        // For weights that stay in place.
  index_t worker_bytes;
  std::size_t scratch_bytes;
};

/// What a worker's scratch has from its last tile, or -1.
struct worker_holdings {
  index_t weights;  // The first channel of those that stay in place.
  index_t input;    // The place and the group that it is staged for.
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
  if (taps_touch || whole / axis.kernel <= outputs) return {1, whole, 1, stride, axis.kernel == 1 ? 1 : axis.dilation};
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

/// Winograd's method computes whole patches.
constexpr index_t computed_outputs(const conv_weights& packed, index_t outputs) noexcept {
  return packed.patch == 1 ? outputs : round_up(outputs, packed.patch);
}

/// How far apart a tile's outputs are. For Winograd's method, each phase of a dilated window is an image of its own.
constexpr index_t output_spacing(const conv_weights& packed, const window_axis& axis) noexcept {
  return packed.method == conv_method::winograd ? axis.dilation : 1;
}

constexpr size2d phase_sizes(const conv_weights& packed, const dims& output) noexcept {
  return {ceil_div(static_cast<index_t>(output[2]), output_spacing(packed, packed.sliding.height)),
          ceil_div(static_cast<index_t>(output[3]), output_spacing(packed, packed.sliding.width))};
}

/// How many times each tile's place recurs: in each image, and in each phase.
constexpr index_t image_phases(const conv_weights& packed, const dims& output) noexcept {
  return static_cast<index_t>(output[0]) * output_spacing(packed, packed.sliding.height) *
         output_spacing(packed, packed.sliding.width);
}

constexpr staged_axis stage_axis(const conv_weights& packed, const window_axis& axis, index_t outputs) noexcept {
  if (packed.method != conv_method::winograd) return stage_axis(axis, outputs);
  return {1, computed_outputs(packed, outputs) + 2, axis.dilation, 1, 1};
}

constexpr index_t staged_channels(const conv_weights& packed, index_t tile_channels) noexcept {
  return packed.depthwise ? tile_channels : packed.group_inputs;
}

constexpr checked staged_values(const conv_weights& packed, size2d tile, index_t channels) noexcept {
  return checked(staged_size(stage_axis(packed, packed.sliding.height, tile.height))) *
         staged_size(stage_axis(packed, packed.sliding.width, tile.width)) * staged_channels(packed, channels);
}

/// The zeros that follow the staged values, for kernels to read past them. A wider dilation does not slide.
constexpr index_t staged_slack(const conv_weights& packed, index_t tile_channels) noexcept {
  return conv_staged_slack + (packed.method == conv_method::sliding
                                  ? 3 * tile_channels * smaller(packed.sliding.width.dilation, most_chunk_pixels + 1)
                                  : 0);
}

constexpr index_t winograd_run_bytes(const conv_weights& packed) noexcept {
  return round_up(2 * packed.group_inputs, 4 * packed.kernel->lanes);
}

/// An odd number of cache lines, so that the positions do not collide in the cache.
constexpr index_t winograd_position_bytes(const conv_weights& packed, index_t patches) noexcept {
  return (ceil_div(patches * winograd_run_bytes(packed), cache_line) | 1) * cache_line;
}

/// How many pixels go through the kernel at a time, so that their sums stay in L1, and gathered windows in L2.
constexpr index_t chunk_pixels(const conv_weights& packed) noexcept {
  constexpr index_t sum_budget = 16384;
  constexpr index_t gathered_budget = 131072;
  const index_t most = smaller(most_chunk_pixels, sum_budget / 4 / packed.kernel->panel_channels);
  if (packed.method != conv_method::split) return most;
  return clamped(gathered_budget / gathered_block_bytes(packed.taps * packed.steps) * gathered_pixels, most / 2, most);
}

constexpr index_t tile_channels(const conv_weights& packed) noexcept {
  constexpr index_t in_place_budget = 131072;
  index_t most = packed.depthwise ? 192 : 4096;
  if (packed.home == weights_home::in_place) most = smaller(most, in_place_budget / packed.channel_bytes);
  return smaller(even_part(packed.group_outputs, most, packed.kernel->panel_channels), packed.group_outputs);
}

/// As many as L2 holds, once they are transformed.
constexpr index_t most_patches(const conv_weights& packed) noexcept {
  constexpr index_t budget = 262144;
  const index_t batch = winograd_batch(packed.kernel->panel_channels);
  return clamped(budget / larger<index_t>(winograd_positions(packed.patch) * winograd_run_bytes(packed), 1), batch,
                 packed.patch == 2 ? winograd_tile_patches : batch);
}

/// The bytes of a tile's staged input, and of its results, that stay in cache.
TENLAY_TARGET_CONSTEXPR inline index_t window_budget(const conv_weights& packed) noexcept {
  return packed.depthwise ? larger<index_t>(l2_bytes() / 16, 49152) : 131072;
}

constexpr void fit_patches(const conv_weights& packed, index_t height, index_t width, tile_sizes& tile) noexcept {
  const index_t most = most_patches(packed);
  tile.columns = smaller(even_part(width, packed.patch * most, packed.patch), width);
  tile.rows =
      smaller(even_part(height, most / ceil_div(tile.columns, packed.patch) * packed.patch, packed.patch), height);
}

/// As many windows as stay in cache, widest first.
TENLAY_TARGET_CONSTEXPR inline void fit_windows(const conv_weights& packed, index_t height, index_t width,
                                                tile_sizes& tile) noexcept {
  const index_t budget = window_budget(packed);
  const auto fits = [&](index_t rows, index_t columns) {
    const checked staged = staged_values(packed, {rows, columns}, tile.channels) * value_bytes(packed.kernel->format);
    const checked results = checked(rows) * columns * tile.channels;
    return !(staged + results).overflowed() && larger(staged.value(), results.value()) <= budget;
  };
  const index_t fewest_rows = packed.depthwise ? smaller<index_t>(height, 4) : 1;
  const index_t widest = packed.method == conv_method::sliding ? smaller(width, chunk_pixels(packed)) : width;
  const index_t most_columns = largest_that(widest, [&](index_t columns) { return fits(fewest_rows, columns); });
  tile.columns = even_part(width, larger(most_columns, fewest_tile_pixels));
  const index_t most_rows = largest_that(height, [&](index_t rows) { return fits(rows, tile.columns); });
  tile.rows = even_part(height, larger(most_rows, ceil_div(fewest_tile_pixels, tile.columns)));
}

/// Tiles are as large as stays in cache.
TENLAY_TARGET_CONSTEXPR inline tile_sizes fit_tile(const conv_weights& packed, size2d output) noexcept {
  tile_sizes tile{0, 0, tile_channels(packed)};
  (packed.method == conv_method::winograd ? fit_patches : fit_windows)(packed, output.height, output.width, tile);
  return tile;
}

TENLAY_TARGET_CONSTEXPR inline conv_cuts cut_output(const conv_weights& packed, const dims& output,
                                                    int workers) noexcept {
  const size2d image = phase_sizes(packed, output);
  const tile_sizes most = fit_tile(packed, image);
  const index_t patch = packed.patch;
  const conv_cuts cuts{even_cut::of(image.height, patch, most.rows), even_cut::of(image.width, patch, most.columns),
                       even_cut::of(packed.group_outputs, packed.kernel->panel_channels, most.channels)};
  const index_t copies = image_phases(packed, output) * packed.groups;
  if (workers == 1 || copies >= 8 * std::int64_t{workers}) return cuts;
  conv_cuts shared = shared_among(packed, cuts, copies, workers);
  cut_for_balance(shared, copies, wakings_in(packed, output), workers);
  return shared;
}

/// The most that a tile holds, of an output of some size or of any smaller one, on any number of workers. A smaller
/// output can have larger tiles, since it is cut into fewer.
struct tile_room {
  index_t channels;
  checked staged_values;
  index_t pixels, summed_pixels;
};

constexpr tile_room room_for_patches(const conv_weights& packed, size2d output) noexcept {
  const index_t channels = tile_channels(packed);
  const index_t patches =
      smaller(most_patches(packed), ceil_div(output.height, packed.patch) * ceil_div(output.width, packed.patch));
  const checked in_one_row = staged_values(packed, {packed.patch, packed.patch * patches}, channels);
  const index_t pixels = packed.patch * packed.patch * patches;
  return {channels, smaller(staged_values(packed, output, channels), in_one_row), pixels, pixels};
}

/// A tile keeps to its budget, unless it has only the fewest pixels.
TENLAY_TARGET_CONSTEXPR inline tile_room room_for_windows(const conv_weights& packed, size2d output) noexcept {
  const index_t channels = tile_channels(packed);
  const auto staged = [&](index_t rows, index_t columns) {
    return staged_values(packed, {smaller(rows, output.height), smaller(columns, output.width)}, channels);
  };
  checked most = window_budget(packed) / value_bytes(packed.kernel->format);
  if (most < staged(fewest_tile_pixels, fewest_tile_pixels)) {
    for (index_t columns = 1; columns <= fewest_tile_pixels; ++columns)
      most = larger(most, staged(ceil_div(fewest_tile_pixels, columns), columns));
  }
  const index_t pixels =
      smaller(output.height * output.width, larger(window_budget(packed) / channels, 2 * fewest_tile_pixels));
  return {channels, smaller(most, staged(output.height, output.width)), pixels, smaller(pixels, chunk_pixels(packed))};
}

/// @param output Sizes from `conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                             conv_detours detours, int workers) noexcept {
  if (output[0] == 0) return conv_tiling{};
  const size2d image = phase_sizes(packed, output);
  conv_tiling tile{};
  tile.is_shared = workers > 1 && wakings_in(packed, output) > 0;
  tile.cuts = cut_output(packed, output, tile.is_shared ? workers : 1);
  const bool by_patches = packed.method == conv_method::winograd;
  const tile_room room = by_patches ? room_for_patches(packed, image) : room_for_windows(packed, image);
  const index_t pixel_sum_bytes = 4 * packed.kernel->panel_channels;

  buffer_layout layout;
  tile.held_offset = layout.add(sizeof(worker_holdings));
  tile.taps_offset = layout.add(checked(packed.taps) * sizeof(index_t));
  tile.sums_offset = layout.add((room.summed_pixels + 3) * pixel_sum_bytes);  // Scaling reads groups of four.
  tile.spare_offset = layout.add(room.summed_pixels * packed.kernel->panel_channels);
  tile.staged_offset =
      layout.add(room.staged_values * value_bytes(packed.kernel->format) + staged_slack(packed, room.channels));
  tile.gathered_offset = layout.add(detours.input ? room.staged_values : 0);
  tile.results_offset = layout.add(detours.output ? checked(room.pixels) * room.channels : 0);
  if (by_patches) {
    const index_t positions = winograd_positions(packed.patch);
    tile.transformed_offset =
        layout.add(positions * winograd_position_bytes(packed, room.pixels / packed.patch / packed.patch));
    tile.products_offset = layout.add(4 * positions * winograd_position_sums(packed.kernel->panel_channels));
  }
  if (packed.method == conv_method::split) {
    tile.transformed_offset =
        layout.add(ceil_div(room.summed_pixels, gathered_pixels) * gathered_block_bytes(packed.taps * packed.steps));
  }
  if (packed.home == weights_home::in_place) {
    tile.panels_offset = layout.add(panel_bytes(packed, room.channels));
    tile.factors_offset = layout.add(factor_pitch(packed, room.channels) * 4 * factor_rows);
  }
  const result<std::size_t> total = with_alignment_room(layout.bytes() * workers);
  TENLAY_TRY(total.status().about("scratch"));
  tile.worker_bytes = layout.bytes().value();
  tile.scratch_bytes = *total;
  return tile;
}

/// With the most scratch that any layouts need.
TENLAY_TARGET_CONSTEXPR inline result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                             int workers) noexcept {
  return tile_conv(packed, output, {true, true}, workers);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

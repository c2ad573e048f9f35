// How a convolution's output is cut into independent tiles, and the most that one holds.
#pragma once

#include "tenlay/engine/conv_tiles/sharing.hpp"

namespace tenlay::detail {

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

struct tile_plan {
  conv_cuts cuts;
  bool is_shared;  // Among the workers.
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
constexpr index_t computed_outputs(const conv_layout& conv, index_t outputs) noexcept {
  return conv.patch == 1 ? outputs : round_up(outputs, conv.patch);
}

/// How far apart a tile's outputs are. For Winograd's method, each phase of a dilated window is an image of its own.
constexpr index_t output_spacing(const conv_layout& conv, const window_axis& axis) noexcept {
  return conv.method == conv_method::winograd ? axis.dilation : 1;
}

constexpr size2d phase_sizes(const conv_layout& conv, const dims& output) noexcept {
  return {ceil_div(static_cast<index_t>(output[2]), output_spacing(conv, conv.sliding.height)),
          ceil_div(static_cast<index_t>(output[3]), output_spacing(conv, conv.sliding.width))};
}

/// How many times each tile's place recurs: in each image, and in each phase.
constexpr index_t image_phases(const conv_layout& conv, const dims& output) noexcept {
  return static_cast<index_t>(output[0]) * output_spacing(conv, conv.sliding.height) *
         output_spacing(conv, conv.sliding.width);
}

constexpr staged_axis stage_axis(const conv_layout& conv, const window_axis& axis, index_t outputs) noexcept {
  if (conv.method != conv_method::winograd) return stage_axis(axis, outputs);
  return {1, computed_outputs(conv, outputs) + 2, axis.dilation, 1, 1};
}

constexpr index_t staged_channels(const conv_layout& conv, index_t tile_channels) noexcept {
  return conv.depthwise ? tile_channels : conv.group_inputs;
}

constexpr checked staged_values(const conv_layout& conv, size2d tile, index_t channels) noexcept {
  return checked(staged_size(stage_axis(conv, conv.sliding.height, tile.height))) *
         staged_size(stage_axis(conv, conv.sliding.width, tile.width)) * staged_channels(conv, channels);
}

constexpr void fit_patches(const conv_layout& conv, const tile_budget& budget, index_t height, index_t width,
                           tile_sizes& tile) noexcept {
  const index_t most = budget.patches;
  tile.columns = smaller(even_part(width, conv.patch * most, conv.patch), width);
  tile.rows = smaller(even_part(height, most / ceil_div(tile.columns, conv.patch) * conv.patch, conv.patch), height);
}

/// As many windows as stay in cache, widest first.
constexpr void fit_windows(const conv_layout& conv, const tile_budget& budget, index_t height, index_t width,
                           tile_sizes& tile) noexcept {
  const auto fits = [&](index_t rows, index_t columns) {
    const checked staged = staged_values(conv, {rows, columns}, tile.channels) * budget.staged_bytes;
    const checked results = checked(rows) * columns * tile.channels * budget.result_bytes;
    return !(staged + results).overflowed() && larger(staged.value(), results.value()) <= budget.bytes;
  };
  const index_t fewest_rows = conv.depthwise ? smaller<index_t>(height, 4) : 1;
  const index_t widest = smaller(width, budget.columns);
  const index_t most_columns = largest_that(widest, [&](index_t columns) { return fits(fewest_rows, columns); });
  tile.columns = even_part(width, larger(most_columns, fewest_tile_pixels));
  const index_t most_rows = largest_that(height, [&](index_t rows) { return fits(rows, tile.columns); });
  tile.rows = even_part(height, larger(most_rows, ceil_div(fewest_tile_pixels, tile.columns)));
}

/// Tiles are as large as stays in cache.
constexpr tile_sizes fit_tile(const conv_layout& conv, const tile_budget& budget, size2d output) noexcept {
  tile_sizes tile{0, 0, budget.channels};
  (conv.method == conv_method::winograd ? fit_patches : fit_windows)(conv, budget, output.height, output.width, tile);
  return tile;
}

constexpr conv_cuts cut_output(const conv_layout& conv, const tile_budget& budget, const dims& output,
                               int workers) noexcept {
  const size2d image = phase_sizes(conv, output);
  const tile_sizes most = fit_tile(conv, budget, image);
  const index_t patch = conv.patch;
  const conv_cuts cuts{even_cut::of(image.height, patch, most.rows), even_cut::of(image.width, patch, most.columns),
                       even_cut::of(conv.group_outputs, conv.panel_channels, most.channels)};
  const index_t copies = image_phases(conv, output) * conv.groups;
  if (workers == 1 || copies >= 8 * std::int64_t{workers}) return cuts;
  conv_cuts shared = shared_among(conv, cuts, copies, workers);
  cut_for_balance(shared, copies, wakings_in(conv, output, workers), workers);
  return shared;
}

/// The most that a tile holds, of an output of some size or of any smaller one, on any number of workers. A smaller
/// output can have larger tiles, since it is cut into fewer.
struct tile_room {
  index_t channels;
  checked staged_values;
  index_t pixels;
};

constexpr tile_room room_for_patches(const conv_layout& conv, const tile_budget& budget, size2d output) noexcept {
  const index_t channels = budget.channels;
  const index_t patches =
      smaller(budget.patches, ceil_div(output.height, conv.patch) * ceil_div(output.width, conv.patch));
  const checked in_one_row = staged_values(conv, {conv.patch, conv.patch * patches}, channels);
  const index_t pixels = conv.patch * conv.patch * patches;
  return {channels, smaller(staged_values(conv, output, channels), in_one_row), pixels};
}

/// A tile keeps to its budget, unless it has only the fewest pixels.
constexpr tile_room room_for_windows(const conv_layout& conv, const tile_budget& budget, size2d output) noexcept {
  const index_t channels = budget.channels;
  const auto staged = [&](index_t rows, index_t columns) {
    return staged_values(conv, {smaller(rows, output.height), smaller(columns, output.width)}, channels);
  };
  checked most = budget.bytes / budget.staged_bytes;
  if (most < staged(fewest_tile_pixels, fewest_tile_pixels)) {
    for (index_t columns = 1; columns <= fewest_tile_pixels; ++columns)
      most = larger(most, staged(ceil_div(fewest_tile_pixels, columns), columns));
  }
  const index_t pixels = smaller(output.height * output.width,
                                 larger(budget.bytes / budget.result_bytes / channels, 2 * fewest_tile_pixels));
  return {channels, smaller(most, staged(output.height, output.width)), pixels};
}

constexpr tile_room room_for(const conv_layout& conv, const tile_budget& budget, const dims& output) noexcept {
  return (conv.method == conv_method::winograd ? room_for_patches : room_for_windows)(conv, budget,
                                                                                      phase_sizes(conv, output));
}

/// All but the sizes of the scratch. @param output Sizes from `conv_output_sizes`, with some elements.
constexpr tile_plan plan_tiles(const conv_layout& conv, const tile_budget& budget, const dims& output,
                               crew threads) noexcept {
  const bool is_shared = threads.workers > 1 && wakings_in(conv, output, threads) > 0;
  return {cut_output(conv, budget, output, is_shared ? threads.workers : 1), is_shared, 0, 0};
}

/// Gives each worker scratch with these parts. @pre the first is its `worker_holdings`.
constexpr status set_scratch(tile_plan& plan, const buffer_layout& parts, int workers) noexcept {
  const result<std::size_t> total = with_alignment_room(parts.bytes() * workers);
  TENLAY_TRY(total.status().about("scratch"));
  plan.worker_bytes = parts.bytes().value();
  plan.scratch_bytes = *total;
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

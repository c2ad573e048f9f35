// How large the tiles of an int8 convolution are, and the scratch that one needs.
#pragma once

#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/engine/conv/weights.hpp"
#include "tenlay/engine/conv_tiles/cuts.hpp"

namespace tenlay::detail {

inline constexpr index_t most_chunk_pixels = 128;
inline constexpr index_t winograd_tile_patches = 72;
/// With where the parts of one worker's scratch start.
struct conv_tiling : tile_plan {
  index_t taps_offset, sums_offset, spare_offset, staged_offset, gathered_offset, results_offset;
  index_t transformed_offset, products_offset;  // For Winograd's method, and the first for a split kernel.
  index_t panels_offset, factors_offset;        // For weights that stay in place.
};

inline namespace TENLAY_ISA_KEY {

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

TENLAY_TARGET_CONSTEXPR inline tile_budget budget_of(const conv_weights& packed) noexcept {
  return {tile_channels(packed),
          packed.method == conv_method::sliding ? chunk_pixels(packed) : PTRDIFF_MAX,
          packed.method == conv_method::winograd ? most_patches(packed) : 0,
          packed.depthwise ? larger<index_t>(l2_bytes() / 16, 49152) : 131072,
          value_bytes(packed.kernel->format),
          1};
}

/// @param output Sizes from `conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                             conv_detours detours, crew threads) noexcept {
  if (output[0] == 0) return conv_tiling{};
  const tile_budget budget = budget_of(packed);
  conv_tiling tile{};
  static_cast<tile_plan&>(tile) = plan_tiles(packed, budget, output, threads);

  const bool by_patches = packed.method == conv_method::winograd;
  const tile_room room = room_for(packed, budget, output);
  const index_t summed_pixels = by_patches ? room.pixels : smaller(room.pixels, chunk_pixels(packed));
  const index_t pixel_sum_bytes = 4 * packed.kernel->panel_channels;

  buffer_layout layout;
  layout.add(sizeof(worker_holdings));
  tile.taps_offset = layout.add(checked(packed.taps) * sizeof(index_t));
  tile.sums_offset = layout.add((summed_pixels + 3) * pixel_sum_bytes);  // Scaling reads groups of four.
  tile.spare_offset = layout.add(summed_pixels * packed.kernel->panel_channels);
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
        layout.add(ceil_div(summed_pixels, gathered_pixels) * gathered_block_bytes(packed.taps * packed.steps));
  }
  if (packed.home == weights_home::in_place) {
    tile.panels_offset = layout.add(panel_bytes(packed, room.channels));
    tile.factors_offset = layout.add(factor_pitch(packed, room.channels) * 4 * factor_rows);
  }
  TENLAY_TRY(set_scratch(tile, layout, threads.workers));
  return tile;
}

/// With the most scratch that any layouts need.
TENLAY_TARGET_CONSTEXPR inline result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                             int workers) noexcept {
  return tile_conv(packed, output, {true, true}, workers);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

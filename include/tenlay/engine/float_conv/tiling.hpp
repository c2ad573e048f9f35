// How large the tiles of a float convolution are, and the scratch that one needs.
#pragma once

#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/engine/conv_tiles/cuts.hpp"
#include "tenlay/engine/float_conv/weights.hpp"

namespace tenlay::detail {

/// How the layouts of a run reach the kernels.
struct float_route {
  conv_detours detours;
  bool is_planar;  // Then it has no detours.
};

/// With where the parts of one worker's scratch start.
struct float_conv_tiling : tile_plan {
  float_route route;
  index_t taps_offset, staged_offset, results_offset;
  index_t pointers_offset, zeros_offset;        // For a depthwise one.
  index_t transformed_offset, products_offset;  // For Winograd's method.
  index_t biases_offset, panels_offset;         // For weights that stay in place.
};

inline namespace TENLAY_ISA_KEY {

constexpr index_t winograd_run_floats(const float_conv_weights& packed) noexcept {
  // Runs that are a multiple of 256 bytes apart would share a few of L1's sets.
  const index_t run = round_up(packed.group_inputs, packed.lanes);
  return run % 64 == 0 ? run + 16 : run;
}

/// An odd number of cache lines, so that the positions do not collide in the cache.
constexpr checked winograd_position_floats(const float_conv_weights& packed, index_t patches) noexcept {
  const checked floats = (checked(winograd_run_floats(packed)) * patches).rounded_up(16);
  return floats.value() % 32 == 0 ? floats + 16 : floats;
}

TENLAY_TARGET_CONSTEXPR inline tile_budget budget_of(const float_conv_weights& packed, bool is_planar) noexcept {
  index_t channels = packed.depthwise ? (small_core ? 8 : 256) : small_core ? 32 : 512;
  if (packed.home == weights_home::in_place)
    channels = smaller(channels, (small_core ? 2048 : l2_bytes() / 4) / packed.channel_bytes);
  channels = smaller(even_part(packed.group_outputs, channels, packed.panel_channels), packed.group_outputs);
  if (is_planar && packed.depthwise)
    return {channels, most_planar_columns, 0, PTRDIFF_MAX / 8, 4, 4};  // It has bands of its own.
  // Patches stay in L2 once they are transformed, unless they would be too few to repay reading the weights.
  const index_t patches =
      packed.patch == 1 ? 0 : clamped<index_t>(l2_bytes() / 2 / packed.winograd_channel_bytes, 18, 36);
  return {channels, PTRDIFF_MAX, patches, small_core ? 4096 : l2_bytes() / 2, 4, 4};
}

/// @param output Sizes from `conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<float_conv_tiling> tile_float_conv(const float_conv_weights& packed,
                                                                         const dims& output, float_route route,
                                                                         crew threads) noexcept {
  if (output[0] == 0) return float_conv_tiling{};
  const tile_budget budget = budget_of(packed, route.is_planar);
  float_conv_tiling tile{};
  static_cast<tile_plan&>(tile) = plan_tiles(packed, budget, output, threads);
  tile.route = route;
  // No tile is narrower than a register.
  if (even_cut& columns = tile.cuts.columns; route.is_planar && packed.depthwise)
    columns.parts = smaller(columns.parts, columns.size / packed.lanes);

  const tile_room room = room_for(packed, budget, output);
  const index_t padded_channels = round_up(room.channels, packed.lanes);
  buffer_layout layout;
  layout.add(sizeof(worker_holdings));
  tile.taps_offset = layout.add(checked(packed.taps) * sizeof(index_t));
  tile.staged_offset = layout.add(route.detours.input ? room.staged_values * 4 + float_staged_slack : 0);
  tile.results_offset = layout.add(route.detours.output ? checked(room.pixels) * room.channels * 4 : 0);
  if (packed.depthwise && !route.is_planar) {
    tile.pointers_offset = layout.add(room.staged_values.overflowed()
                                          ? room.staged_values
                                          : checked(room.staged_values.value() / room.channels) * sizeof(void*));
    tile.zeros_offset = layout.add(padded_channels * 4);
  }
  if (packed.method == conv_method::winograd) {
    const index_t positions = float_positions(packed.patch);
    const index_t patches = room.pixels / packed.patch / packed.patch;
    tile.transformed_offset = layout.add(winograd_position_floats(packed, patches) * positions * 4);
    tile.products_offset = layout.add(float_product_pitch(patches, packed.panel_channels) * positions * 4);
  }
  if (packed.home == weights_home::in_place) {
    tile.biases_offset = layout.add(padded_channels * 4);
    tile.panels_offset = layout.add(checked(padded_channels) * packed.channel_bytes);
  }
  TENLAY_TRY(set_scratch(tile, layout, threads.workers));
  return tile;
}

/// Those that need the most scratch.
inline constexpr float_route any_layouts{{true, true}, false};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

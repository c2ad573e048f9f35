// Runs an int8 convolution tile by tile.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/compute.hpp"
#include "tenlay/engine/conv/pack.hpp"
#include "tenlay/engine/conv_tiles/walk.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline conv_detours detours_for(const conv_weights& packed, const any_const_view& input,
                                const any_view& output) noexcept {
  const bool input_is_adjacent = input.stride(1) == 1 || (!packed.depthwise && packed.group_inputs == 1);
  const bool has_short_runs =
      packed.groups > 1 && packed.group_inputs < 4 * packed.kernel->lanes / value_bytes(packed.kernel->format);
  return {!input_is_adjacent || has_short_runs || depth_multiplier(packed) > 1,
          output.stride(1) != 1 && packed.group_outputs > 1};
}

/// Finds a tile's packed constants. Those that stay in place are packed into the worker's scratch, unless it holds
/// them from its last tile.
inline tile_constants constants_for(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile,
                                    const std::byte* packed, std::byte* memory) noexcept {
  const conv_weights& layout = conv.packed;
  if (layout.home == weights_home::storage) return stored_channels(layout, packed, tile.group, tile.channel);
  const packed_channels<std::byte> held{memory + tiling.panels_offset, memory + tiling.factors_offset,
                                        factor_pitch(layout, tile.channels).value()};
  if (!tile.is_packed) pack_channels(conv, first_output(layout, tile), tile.channels, held);
  return {held.panels, held.factors, held.pitch};
}

inline void run_tile(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile, tile_constants constants,
                     const image<const std::int8_t>& input, const image<std::int8_t>& output, conv_detours detours,
                     std::byte* memory) noexcept {
  const int8_stager stager(conv, tile);
  if (!tile.is_staged)
    stager.stage(input, detours.input ? bytes_as<std::int8_t>(memory + tiling.gathered_offset) : nullptr,
                 memory + tiling.staged_offset);

  std::int8_t* const corner = output.data + first_output(conv.packed, tile) * output.channel_stride +
                              tile.row * output.row_stride + tile.column * output.column_stride;
  const index_t row_stride =
      tile.rows == 1 ? output.row_stride : output.row_stride * output_spacing(conv.packed, conv.packed.sliding.height);
  const index_t column_stride = tile.columns == 1
                                    ? output.column_stride
                                    : output.column_stride * output_spacing(conv.packed, conv.packed.sliding.width);
  const tile_output results = detours.output ? tile_output{bytes_as<std::int8_t>(memory + tiling.results_offset),
                                                           tile.columns * tile.channels, tile.channels}
                                             : tile_output{corner, row_stride, column_stride};
  conv_computer(conv, tiling, tile, stager, constants, memory, results).run();
  if (!detours.output) return;
  copy_strided_bytes({{tile.rows, results.row_stride, row_stride},
                      {tile.columns, results.pixel_stride, column_stride},
                      {tile.channels, 1, output.channel_stride}},
                     results.corner, corner);
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           const executor& threads) noexcept {
  TENLAY_TRY(check_conv_views(conv.packed, input, output));
  return tile_conv(conv.packed, output.sizes(), detours_for(conv.packed, input, output),
                   {threads.concurrency(), threads.is_awake()});
}

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept {
  if (output.size(0) == 0) return;
  const conv_detours detours = detours_for(conv.packed, input, output);
  for_each_tile(conv.packed, tiling, output.sizes(), scratch_memory, threads,
                [&](const conv_tile& tile, index_t n, std::byte* memory) {
                  run_tile(conv, tiling, tile, constants_for(conv, tiling, tile, packed, memory),
                           image_of<const std::int8_t>(input, n), image_of<std::int8_t>(output, n), detours, memory);
                });
}

}  // namespace tenlay::detail

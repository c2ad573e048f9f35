// Runs a convolution tile by tile.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/compute.hpp"
#include "tenlay/engine/conv/pack.hpp"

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

constexpr index_t first_output(const conv_weights& packed, const conv_tile& tile) noexcept {
  return tile.group * packed.group_outputs + tile.channel;
}

/// Whether this member of a worker's holdings was `wanted` already. It is now.
inline bool holds(std::byte* member, index_t wanted) noexcept {
  const bool was = read<index_t>(member) == wanted;
  write(member, wanted);
  return was;
}

/// Finds a tile's packed constants. Those that stay in place are packed into the worker's scratch, unless it holds
/// them from its last tile.
inline tile_constants constants_for(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile,
                                    const std::byte* packed, std::byte* memory) noexcept {
  const conv_weights& layout = conv.packed;
  const index_t first = first_output(layout, tile);
  if (layout.home == weights_home::storage) return stored_channels(layout, packed, tile.group, tile.channel);
  const packed_channels<std::byte> held{memory + tiling.panels_offset, memory + tiling.factors_offset,
                                        factor_pitch(layout, tile.channels).value()};
  if (!holds(memory + tiling.held_offset + offsetof(worker_holdings, weights), first))
    pack_channels(conv, first, tile.channels, held);
  return {held.panels, held.factors, held.pitch};
}

/// Takes the lowest digit of `number`, as one of the cut's parts.
inline void take_part(index_t& number, const even_cut& cut, index_t& first, index_t& count) noexcept {
  const index_t part = take_digit(number, cut.parts);
  first = cut.start(part);
  count = cut.start(part + 1) - first;
}

/// Takes the next digit as a phase, and puts a part there. A later phase may be shorter.
inline void take_phase(index_t& number, index_t spacing, index_t size, index_t& first, index_t& count) noexcept {
  if (spacing == 1) return;
  first = first * spacing + take_digit(number, spacing);
  count = first < size ? smaller(count, ceil_div(size - first, spacing)) : 0;
}

inline void run_tile(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile, tile_constants constants,
                     const image<const std::int8_t>& input, const image<std::int8_t>& output, conv_detours detours,
                     std::byte* memory) noexcept {
  const conv_stager stager(conv, tile);
  if (!tile.is_staged)
    stager.stage(input, detours.input ? typed<std::int8_t>(memory + tiling.gathered_offset) : nullptr,
                 memory + tiling.staged_offset);

  std::int8_t* const corner = output.data + first_output(conv.packed, tile) * output.channel_stride +
                              tile.row * output.row_stride + tile.column * output.column_stride;
  const index_t row_stride =
      tile.rows == 1 ? output.row_stride : output.row_stride * output_spacing(conv.packed, conv.packed.sliding.height);
  const index_t column_stride = tile.columns == 1
                                    ? output.column_stride
                                    : output.column_stride * output_spacing(conv.packed, conv.packed.sliding.width);
  const tile_output results = detours.output ? tile_output{typed<std::int8_t>(memory + tiling.results_offset),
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
                                           int workers) noexcept {
  TENLAY_TRY(check_conv_views(conv.packed, input, output));
  return tile_conv(conv.packed, output.sizes(), detours_for(conv.packed, input, output), workers);
}

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept {
  if (output.size(0) == 0) return;
  const conv_detours detours = detours_for(conv.packed, input, output);
  const conv_cuts& cuts = tiling.cuts;
  const index_t parts = conv.packed.groups * cuts.channels.parts;
  const index_t places = image_phases(conv.packed, output.sizes()) * cuts.rows.parts * cuts.columns.parts;
  const bool in_place = conv.packed.home == weights_home::in_place;
  const bool shares_input = !conv.packed.depthwise && cuts.channels.parts > 1;
  const bool remembers = in_place || shares_input;
  for (int worker = 0; remembers && worker < threads.concurrency(); ++worker) {
    write(scratch_memory + worker * tiling.worker_bytes + tiling.held_offset, worker_holdings{-1, -1});
  }

  const executor alone;
  (tiling.is_shared ? threads : alone).run(parts * places, [&](int worker, index_t index) {
    // Consecutive tiles share their input, unless weights that they could share have to be packed.
    index_t part = in_place ? index / places : index % parts;
    index_t place = in_place ? index % places : index / parts;
    std::byte* const memory = scratch_memory + worker * tiling.worker_bytes;
    conv_tile tile{};
    take_part(part, cuts.channels, tile.channel, tile.channels);
    tile.group = part;
    tile.is_staged = shares_input && holds(memory + tiling.held_offset + offsetof(worker_holdings, input),
                                           place * conv.packed.groups + tile.group);
    take_part(place, cuts.columns, tile.column, tile.columns);
    take_part(place, cuts.rows, tile.row, tile.rows);
    take_phase(place, output_spacing(conv.packed, conv.packed.sliding.width), output.size(3), tile.column,
               tile.columns);
    take_phase(place, output_spacing(conv.packed, conv.packed.sliding.height), output.size(2), tile.row, tile.rows);
    if (tile.rows <= 0 || tile.columns <= 0) return;
    run_tile(conv, tiling, tile, constants_for(conv, tiling, tile, packed, memory),
             image_of<const std::int8_t>(input, place), image_of<std::int8_t>(output, place), detours, memory);
  });
}

}  // namespace tenlay::detail

// Hands a convolution's tiles to the workers.
#pragma once

#include <cstddef>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/conv_tiles/stage.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr index_t first_output(const conv_layout& conv, const conv_tile& tile) noexcept {
  return tile.group * conv.group_outputs + tile.channel;
}

/// Whether this member of a worker's holdings was `wanted` already. It is now.
inline bool holds(std::byte* member, index_t wanted) noexcept {
  const bool was = read<index_t>(member) == wanted;
  write(member, wanted);
  return was;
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

/// Calls body(tile, its image in the batch, the worker's scratch) for each.
template <class Body>
void for_each_tile(const conv_layout& conv, const tile_plan& plan, const dims& output, std::byte* scratch_memory,
                   const executor& threads, const Body& body) noexcept {
  const auto height = static_cast<index_t>(output[2]);
  const auto width = static_cast<index_t>(output[3]);
  const conv_cuts& cuts = plan.cuts;
  const index_t parts = conv.groups * cuts.channels.parts;
  const index_t places = image_phases(conv, output) * cuts.rows.parts * cuts.columns.parts;
  const bool in_place = conv.home == weights_home::in_place;
  const bool shares_input = !conv.depthwise && cuts.channels.parts > 1;
  const bool remembers = in_place || shares_input;
  for (int worker = 0; remembers && worker < threads.concurrency(); ++worker) {
    write(scratch_memory + worker * plan.worker_bytes, worker_holdings{-1, -1});
  }

  const executor alone;
  (plan.is_shared ? threads : alone).run(parts * places, [&](int worker, index_t index) {
    // Consecutive tiles share their input, unless weights that they could share have to be packed.
    index_t part = in_place ? index / places : index % parts;
    index_t place = in_place ? index % places : index / parts;
    std::byte* const memory = scratch_memory + worker * plan.worker_bytes;
    conv_tile tile{};
    take_part(part, cuts.channels, tile.channel, tile.channels);
    tile.group = part;
    tile.is_staged = shares_input && holds(memory + offsetof(worker_holdings, input), place * conv.groups + tile.group);
    take_part(place, cuts.columns, tile.column, tile.columns);
    take_part(place, cuts.rows, tile.row, tile.rows);
    take_phase(place, output_spacing(conv, conv.sliding.width), width, tile.column, tile.columns);
    take_phase(place, output_spacing(conv, conv.sliding.height), height, tile.row, tile.rows);
    if (tile.rows <= 0 || tile.columns <= 0) return;
    tile.is_packed = in_place && holds(memory + offsetof(worker_holdings, weights), first_output(conv, tile));
    body(tile, place, memory);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

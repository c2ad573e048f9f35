// The map driver: planes of rows. An operand whose rows are not runs passes through the stack a tile at a time.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/elementwise/entry.hpp"
#include "tenlay/engine/nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Innermost first: the columns of a plane, its rows, and then the axes around it.
inline loop_nest<3> map_nest(const any_const_view& a, const any_const_view& b, const any_view& output) noexcept {
  loop_nest<3> nest(output.rank(), [&](int axis) {
    return loop<3>{output.size(axis), {a.stride(axis), b.stride(axis), output.stride(axis)}};
  });
  // An input in another layout is transposed in registers if the rows are its runs.
  for (int which = 0; which < 2; ++which) {
    for (int i = 2; i < nest.count; ++i) {
      if (nest.loops[i].strides[which] != 1 || nest.loops[0].strides[which] == 0) continue;
      const loop<3> rows = nest.loops[i];
      nest.loops[i] = nest.loops[1];
      nest.loops[1] = rows;
    }
  }
  return nest;
}

inline constexpr index_t map_tile_side = small_core ? 16 : 64;

/// @param block With the strides of the rows. @param steps Those of the columns.
TENLAY_NOINLINE inline void map_through_buffers(const map_kernel& kernel, const map_factors& factors,
                                                const map_block& block, const index_t (&steps)[3]) noexcept {
  std::int8_t buffers[3][map_tile_side * map_tile_side];
  map_block runs = block;
  for (int which = 0; which < 2; ++which) {
    if (steps[which] == 1) continue;
    const std::int8_t* const from = block.inputs[which];
    const index_t row_stride = block.input_strides[which];
    if (steps[which] == 0) {
      for (index_t y = 0; y < block.rows; ++y)
        fill_bytes(buffers[which] + y * block.columns, from[y * row_stride], block.columns);
    } else {
      copy_strided_bytes({{block.rows, row_stride, block.columns}, {block.columns, steps[which], 1}}, from,
                         buffers[which]);
    }
    runs.inputs[which] = buffers[which];
    runs.input_strides[which] = block.columns;
  }
  if (steps[2] == 1) return kernel.run(factors, runs);
  runs.out = buffers[2];
  runs.out_stride = block.columns;
  kernel.run(factors, runs);
  copy_strided_bytes({{block.rows, block.columns, block.out_stride}, {block.columns, 1, steps[2]}}, buffers[2],
                     block.out);
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_map(const map_kernel& kernel, const map_factors& factors, const any_const_view& a,
                          const any_const_view& b, const any_view& output, const executor& threads) noexcept {
  const loop_nest<3> nest = map_nest(a, b, output);
  const loop<3>& columns = nest.loops[0];
  const loop<3>& rows = nest.loops[1];
  const bool direct = columns.strides[0] == 1 && columns.strides[1] == 1 && columns.strides[2] == 1;
  constexpr index_t area = map_tile_side * map_tile_side;
  const index_t wide = smaller(columns.size, area / (direct ? 1 : smaller(rows.size, map_tile_side)));
  const index_t tall = smaller(rows.size, area / wide);
  const index_t across = ceil_div(columns.size, wide);
  const index_t down = ceil_div(rows.size, tall);
  const index_t planes = nest.turns(2);

  const auto map_tile = [&](index_t index) {
    const index_t x = take_digit(index, across) * wide;
    const index_t y = take_digit(index, down) * tall;
    const auto plane = nest.at(2, index);
    const auto offset = [&](int which) {
      return plane.of[which] + y * rows.strides[which] + x * columns.strides[which];
    };
    const map_block block{
        {static_cast<const std::int8_t*>(a.data()) + offset(0), static_cast<const std::int8_t*>(b.data()) + offset(1)},
        {rows.strides[0], rows.strides[1]},
        smaller(tall, rows.size - y),
        smaller(wide, columns.size - x),
        static_cast<std::int8_t*>(output.data()) + offset(2),
        rows.strides[2]};
    return direct ? kernel.run(factors, block) : map_through_buffers(kernel, factors, block, columns.strides);
  };
  const index_t bytes = 3 * smaller<index_t>(output.element_count(), PTRDIFF_MAX / 3);
  share_copy(threads, planes * down * across, bytes, [&](index_t first, index_t count) {
    for (index_t index = first; index < first + count; ++index) map_tile(index);
  });
}

}  // namespace tenlay::detail

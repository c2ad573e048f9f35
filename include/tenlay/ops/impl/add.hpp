// Runs a sum as planes of rows. An operand whose rows are not runs passes through the stack a tile at a time.
#pragma once

#include <cstdint>

#include "tenlay/kernels/unaligned.hpp"
#include "tenlay/ops/detail/add.hpp"
#include "tenlay/ops/impl/copy_plan.hpp"
#include "tenlay/ops/impl/copy_run.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// With the strides of the two inputs and the output.
struct add_axis {
  index_t size, strides[3];
};

/// Innermost first: the columns of a plane, its rows, and then the axes around it.
class add_nest {
 public:
  add_nest(const any_const_view& a, const any_const_view& b, const any_view& output) noexcept {
    for (int axis = 0; axis < output.rank(); ++axis) {
      if (output.size(axis) != 1) insert({output.size(axis), {a.stride(axis), b.stride(axis), output.stride(axis)}});
    }
    merge_neighbours();
    while (count < 2) axes[count++] = {1, {1, 1, 1}};
    // An input in another layout is transposed in registers if the rows are its runs.
    for (int which = 0; which < 2; ++which) {
      for (int i = 2; i < count; ++i) {
        if (axes[i].strides[which] != 1 || axes[0].strides[which] == 0) continue;
        const add_axis rows = axes[i];
        axes[i] = axes[1];
        axes[1] = rows;
      }
    }
  }

  add_axis axes[max_rank + 2];
  int count = 0;

 private:
  void insert(const add_axis& axis) noexcept {
    int place = count++;
    for (; place > 0 && magnitude(axes[place - 1].strides[2]) > magnitude(axis.strides[2]); --place)
      axes[place] = axes[place - 1];
    axes[place] = axis;
  }

  void merge_neighbours() noexcept {
    int kept = smaller(count, 1);
    for (int i = 1; i < count; ++i) {
      add_axis& inner = axes[kept - 1];
      const auto follows = [&](int which) {
        return axes[i].strides[which] == wrapping_product(inner.strides[which], inner.size);
      };
      if (follows(0) && follows(1) && follows(2)) {
        inner.size *= axes[i].size;
      } else {
        axes[kept++] = axes[i];
      }
    }
    count = kept;
  }
};

inline constexpr index_t add_tile_side = small_core ? 16 : 64;

/// @param block With the strides of the rows. @param steps Those of the columns.
TENLAY_NOINLINE inline void add_through_buffers(const add_kernel& kernel, const add_factors& factors,
                                                const add_block& block, const index_t (&steps)[3]) noexcept {
  std::int8_t buffers[3][add_tile_side * add_tile_side];
  add_block runs = block;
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

TENLAY_ENTRY void run_add(const add_factors& factors, const any_const_view& a, const any_const_view& b,
                          const any_view& output, const executor& threads) noexcept {
  const add_kernel& kernel = choose(add_kernels(), add_kind::s8);
  const add_nest nest(a, b, output);
  const add_axis& columns = nest.axes[0];
  const add_axis& rows = nest.axes[1];
  const bool direct = columns.strides[0] == 1 && columns.strides[1] == 1 && columns.strides[2] == 1;
  constexpr index_t area = add_tile_side * add_tile_side;
  const index_t wide = smaller(columns.size, area / (direct ? 1 : smaller(rows.size, add_tile_side)));
  const index_t tall = smaller(rows.size, area / wide);
  const index_t across = ceil_div(columns.size, wide);
  const index_t down = ceil_div(rows.size, tall);
  const index_t planes = output.element_count() / (rows.size * columns.size);

  const auto add_tile = [&](index_t index) {
    const index_t x = take_digit(index, across) * wide;
    const index_t y = take_digit(index, down) * tall;
    index_t offsets[3] = {};
    for (int i = 0; i < nest.count; ++i) {
      const index_t position = i == 0 ? x : i == 1 ? y : take_digit(index, nest.axes[i].size);
      for (int which = 0; which < 3; ++which) offsets[which] += position * nest.axes[i].strides[which];
    }
    const add_block block{{static_cast<const std::int8_t*>(a.data()) + offsets[0],
                           static_cast<const std::int8_t*>(b.data()) + offsets[1]},
                          {rows.strides[0], rows.strides[1]},
                          smaller(tall, rows.size - y),
                          smaller(wide, columns.size - x),
                          static_cast<std::int8_t*>(output.data()) + offsets[2],
                          rows.strides[2]};
    return direct ? kernel.run(factors, block) : add_through_buffers(kernel, factors, block, columns.strides);
  };
  const index_t bytes = 3 * smaller<index_t>(output.element_count(), PTRDIFF_MAX / 3);
  share_copy(threads, planes * down * across, bytes, [&](index_t first, index_t count) {
    for (index_t index = first; index < first + count; ++index) add_tile(index);
  });
}

}  // namespace tenlay::detail

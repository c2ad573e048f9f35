// How a conversion is tiled. The side with the wider dtype is read or written in place, in its own order. If the other
// side lies differently, its part of each tile passes through a buffer in L1, so only narrow elements are transposed.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/kernels/convert/contract.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Indices into the two strides of an axis.
inline constexpr int source_side = 0;
inline constexpr int destination_side = 1;

struct convert_axis {
  index_t size, tile;
  index_t strides[2];  // In bytes.
  bool is_channel;
};

/// The axes innermost first, in the order of the wider side, and how they are tiled.
struct convert_plan {
  static constexpr index_t tile_bytes = small_core ? 160 : 16384;  // In the buffer, before any padding of its rows.
  static constexpr index_t most_channels = small_core ? convert_step : 384;  // In one tile.

  convert_plan(const any_const_view& source, const any_view& destination, int channel_axis) noexcept
      : element{size_of(source.dtype()), size_of(destination.dtype())},
        wide(element[source_side] > element[destination_side] ? source_side : destination_side) {
    for (int axis = source.rank() - 1; axis >= 0; --axis) {
      if (source.size(axis) == 1) continue;
      insert({source.size(axis),
              1,
              {source.stride(axis) * element[0], destination.stride(axis) * element[1]},
              axis == channel_axis});
    }
    if (count == 0) insert({1, 1, {element[0], element[1]}, false});
    count =
        merge_loops<nesting::innermost_first>(axes, count, [](const convert_axis& inner, const convert_axis& outer) {
          return !inner.is_channel && !outer.is_channel &&
                 continues<2>({inner.size, {inner.strides[0], inner.strides[1]}},
                              {0, {outer.strides[0], outer.strides[1]}});
        });
    for (const int side : {source_side, destination_side}) buffered[side] = axes[0].strides[side] != element[side];
    // Short runs are joined through a buffer, if the other side then needs none.
    if (count > 1 && axes[0].size < convert_step && joins(1, wide) && !joins(1, 1 - wide)) buffered[1 - wide] = true;
    choose_tiles();
  }

  /// Whether this axis carries on, on one side, where the one inside it stops.
  bool joins(int axis, int side) const noexcept {
    return axes[axis].strides[side] == wrapping_product(axes[axis - 1].strides[side], axes[axis - 1].size);
  }

  convert_axis axes[max_rank] = {};
  int count = 0;
  index_t element[2];
  int wide;
  bool buffered[2] = {};
  // By a cache line, in the narrow side's buffer, so that they do not collide while transposed.
  bool pads_rows = false;

 private:
  /// A broadcast axis counts as the outermost.
  static index_t step_of(const convert_axis& axis, int side) noexcept {
    return axis.strides[side] == 0 ? PTRDIFF_MAX : magnitude(axis.strides[side]);
  }

  void insert(const convert_axis& axis) noexcept {
    insert_loop(axes, count++, axis, [this](const convert_axis& own) { return step_of(own, wide); });
  }

  /// A tile takes a cache line along the narrow side's innermost axis, and the rest along the wide side's.
  void choose_tiles() noexcept {
    const index_t buffered_bytes = (buffered[0] ? element[0] : 0) + (buffered[1] ? element[1] : 0);
    index_t room = buffered_bytes == 0 ? 4 * tile_bytes : tile_bytes / buffered_bytes;
    int narrow_inner = 0;
    for (int axis = 1; axis < count; ++axis) {
      if (step_of(axes[axis], 1 - wide) < step_of(axes[narrow_inner], 1 - wide)) narrow_inner = axis;
    }
    const auto grow = [&room](convert_axis& axis, index_t limit) {
      const index_t most = smaller(room * axis.tile, limit);
      const index_t tile = most >= axis.size     ? axis.size
                           : most > convert_step ? most / convert_step * convert_step
                                                 : most;
      room = room * axis.tile / larger(tile, axis.tile);
      axis.tile = larger(tile, axis.tile);
    };
    if (narrow_inner != 0) grow(axes[narrow_inner], cache_line / element[1 - wide]);
    for (int axis = 0; axis < count; ++axis) grow(axes[axis], axes[axis].is_channel ? most_channels : PTRDIFF_MAX);
    pads_rows = !small_core && narrow_inner != 0 && axes[0].tile * element[1 - wide] % (4 * cache_line) == 0;
  }
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

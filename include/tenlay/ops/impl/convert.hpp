// Converts tile by tile. The side with the wider dtype is read or written in place, in its own order. If the other
// side lies differently, its part of the tile passes through a buffer in L1, so only narrow elements are transposed.
#pragma once

#include "tenlay/kernels/scalar/cast.hpp"
#include "tenlay/ops/detail/convert.hpp"
#include "tenlay/ops/detail/copy_nest.hpp"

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
  static constexpr index_t buffer_bytes = 8192;
  static constexpr index_t pattern_length = 384;  // Of the constants, where they vary along a run.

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
    merge();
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

 private:
  /// A broadcast axis counts as the outermost.
  static index_t step_of(const convert_axis& axis, int side) noexcept {
    return axis.strides[side] == 0 ? PTRDIFF_MAX : magnitude(axis.strides[side]);
  }

  void insert(const convert_axis& axis) noexcept {
    int at = count++;
    for (; at > 0 && step_of(axes[at - 1], wide) > step_of(axis, wide); --at) axes[at] = axes[at - 1];
    axes[at] = axis;
  }

  void merge() noexcept {
    for (int axis = count - 1; axis > 0; --axis) {
      if (axes[axis].is_channel || axes[axis - 1].is_channel || !joins(axis, 0) || !joins(axis, 1)) continue;
      axes[axis - 1].size *= axes[axis].size;
      --count;
      for (int i = axis; i < count; ++i) axes[i] = axes[i + 1];
    }
  }

  /// A tile takes a cache line along the narrow side's innermost axis, and the rest along the wide side's.
  void choose_tiles() noexcept {
    const index_t largest = buffered[wide] ? element[wide] : element[1 - wide];
    index_t room = buffered[0] || buffered[1] ? buffer_bytes / largest : 8 * buffer_bytes;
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
    for (int axis = 0; axis < count; ++axis)
      grow(axes[axis], axis == 0 && axes[0].is_channel ? pattern_length : PTRDIFF_MAX);
  }
};

/// Converts tiles on one thread, with buffers of its own.
class tile_converter {
 public:
  tile_converter(const convert_plan& plan, const element_map& map, const any_const_view& source,
                 const any_view& destination) noexcept
      : plan_(plan),
        map_(map),
        source_(source),
        destination_(destination),
        kernel_(map.is_cast ? nullptr : choose(convert_kernels(), convert_kind::affine).run) {}

  void convert_tile(index_t number) noexcept {
    const auto* src = static_cast<const std::byte*>(source_.data());
    auto* dst = static_cast<std::byte*>(destination_.data());
    index_t elements = 1;
    for (int i = 0; i < plan_.count; ++i) {
      const convert_axis& axis = plan_.axes[i];
      index_t first = 0;
      if (axis.tile < axis.size) {
        const index_t tiles = ceil_div(axis.size, axis.tile);
        first = number % tiles * axis.tile;
        number /= tiles;
      }
      src += first * axis.strides[source_side];
      dst += first * axis.strides[destination_side];
      tile_[i] = axis;
      tile_[i].size = smaller(axis.tile, axis.size - first);
      if (axis.is_channel) first_channel_ = first;
      for (const int side : {source_side, destination_side}) {
        if (plan_.buffered[side]) tile_[i].strides[side] = elements * plan_.element[side];
      }
      elements *= tile_[i].size;
    }

    if (plan_.buffered[source_side]) move_tile(source_side, src, buffers_[source_side]);
    convert_runs(plan_.buffered[source_side] ? buffers_[source_side] : src,
                 plan_.buffered[destination_side] ? buffers_[destination_side] : dst);
    if (plan_.buffered[destination_side]) move_tile(destination_side, buffers_[destination_side], dst);
  }

 private:
  /// From the source to its buffer, or from the destination's buffer to the destination.
  void move_tile(int side, const std::byte* from, std::byte* to) const noexcept {
    copy_axis axes[max_rank];
    for (int i = 0; i < plan_.count; ++i) {
      const index_t outside = plan_.axes[i].strides[side];
      const index_t inside = tile_[i].strides[side];
      axes[plan_.count - 1 - i] = {tile_[i].size, side == source_side ? outside : inside,
                                   side == source_side ? inside : outside};
    }
    copy_nest nest;
    plan_copy(plan_.count > 0 ? axes : nullptr, plan_.count, plan_.element[side], nest);
    run_copy(nest, from, to, {});
  }

  void convert_runs(const std::byte* src, std::byte* dst) noexcept {
    // A run takes in the axes that are contiguous on both sides, but never a channel axis that is not the innermost.
    int outer = 1;
    index_t length = tile_[0].size;
    for (; outer < plan_.count && !tile_[outer].is_channel; length *= tile_[outer++].size) {
      if (tile_[outer].strides[0] != length * plan_.element[0] || tile_[outer].strides[1] != length * plan_.element[1])
        break;
    }

    index_t at[max_rank] = {};
    index_t channel = first_channel_;
    for (int axis = 0; axis < plan_.count;) {
      convert_one_run(src, dst, length, channel);
      for (axis = outer; axis < plan_.count; ++axis) {
        const index_t step = at[axis] + 1 < tile_[axis].size ? 1 : -at[axis];
        at[axis] += step;
        src += step * tile_[axis].strides[source_side];
        dst += step * tile_[axis].strides[destination_side];
        if (tile_[axis].is_channel) channel += step;
        if (step == 1) break;
      }
    }
  }

  void convert_one_run(const std::byte* src, std::byte* dst, index_t length, index_t channel) noexcept {
    if (kernel_ == nullptr) return scalar::cast_run(source_.dtype(), destination_.dtype(), src, dst, length);
    const bool per_element = tile_[0].is_channel;
    if (channel != loaded_channel_) load_constants(channel, per_element ? tile_[0].size : 0);
    const index_t piece = per_element ? pattern_ : length;
    for (index_t done = 0; done < length; done += piece) {
      kernel_({src + done * plan_.element[source_side], dst + done * plan_.element[destination_side],
               smaller(piece, length - done), source_.dtype(), destination_.dtype(), per_element, subtract_, multiply_,
               add_, static_cast<float>(map_.low), static_cast<float>(map_.high)});
    }
  }

  /// One channel's constants or, given a `period`, those of that many channels, repeated to fill the arrays.
  void load_constants(index_t first, index_t period) noexcept {
    loaded_channel_ = first;
    for (index_t i = 0; i < larger<index_t>(period, 1); ++i) {
      const float multiplier = value_for(map_.multiply, first + i);
      subtract_[i] = value_for(map_.subtract, first + i);
      multiply_[i] = map_.invert_multiplier ? 1.0F / multiplier : multiplier;
      add_[i] = value_for(map_.add, first + i);
    }
    if (period == 0) return;
    pattern_ = convert_plan::pattern_length / period * period;
    for (float* const values : {subtract_, multiply_, add_}) {
      for (index_t filled = period; filled < pattern_; filled *= 2)
        copy_bytes(values + filled, values, 4 * smaller(filled, pattern_ - filled));
    }
  }

  alignas(cache_line) std::byte buffers_[2][convert_plan::buffer_bytes];
  float subtract_[convert_plan::pattern_length];
  float multiply_[convert_plan::pattern_length];
  float add_[convert_plan::pattern_length];
  convert_axis tile_[max_rank];  // With the strides of the buffers, on the sides that have one.
  const convert_plan& plan_;
  const element_map& map_;
  const any_const_view& source_;
  const any_view& destination_;
  convert_fn* kernel_;
  index_t first_channel_ = 0;
  index_t loaded_channel_ = -1;
  index_t pattern_ = 0;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_convert(const any_const_view& source, const any_view& destination, const element_map& map,
                              const executor& threads) noexcept {
  if (has_no_elements(source.sizes())) return;
  const convert_plan plan(source, destination, map.is_cast ? -1 : map.axis);
  index_t tiles = 1;
  for (int i = 0; i < plan.count; ++i) tiles *= ceil_div(plan.axes[i].size, plan.axes[i].tile);
  share_copy(threads, tiles, source.element_count() * plan.element[plan.wide], [&](index_t first, index_t count) {
    tile_converter converter(plan, map, source, destination);
    for (index_t tile = first; tile < first + count; ++tile) converter.convert_tile(tile);
  });
}

}  // namespace tenlay::detail

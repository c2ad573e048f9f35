// Runs a conversion tile by tile.
#pragma once

#include "tenlay/engine/convert/entry.hpp"
#include "tenlay/engine/convert/plan.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/kernels/convert/cast.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct conversion {
  convert_plan plan;
  const element_map& map;
  const any_const_view& source;
  const any_view& destination;
  convert_fn* kernel;
};

/// The constants of a tile's channels.
template <index_t Count>
struct channel_arrays {
  static constexpr auto count = static_cast<std::size_t>(Count);
  float subtract[count], multiply[count];
  std::int32_t add[count];
};

/// Converts tiles on one thread, with buffers of its own.
class tile_converter {
 public:
  template <index_t Count>
  tile_converter(const conversion& job, channel_arrays<Count>& constants) noexcept
      : subtract_(constants.subtract),
        multiply_(constants.multiply),
        add_(constants.add),
        plan_(job.plan),
        map_(job.map),
        source_(job.source),
        destination_(job.destination),
        kernel_(job.kernel) {}

  void convert_tile(index_t number) noexcept {
    const auto* src = static_cast<const std::byte*>(source_.data());
    auto* dst = static_cast<std::byte*>(destination_.data());
    bool same_shape = has_shape_;
    index_t first_channel = 0;
    for (int i = 0; i < plan_.count; ++i) {
      const convert_axis& axis = plan_.axes[i];
      const index_t first = axis.tile < axis.size ? take_digit(number, ceil_div(axis.size, axis.tile)) * axis.tile : 0;
      src += first * axis.strides[source_side];
      dst += first * axis.strides[destination_side];
      const index_t size = smaller(axis.tile, axis.size - first);
      same_shape = same_shape && tile_[i].size == size;
      tile_[i].size = size;
      if (axis.is_channel) first_channel = first;
    }
    if (!same_shape) plan_tile();
    if (first_channel != loaded_channel_) load_constants(first_channel);

    if (plan_.buffered[source_side]) run_copy(moves_[source_side], src, buffers_[source_side], {});
    convert_runs(plan_.buffered[source_side] ? buffers_[source_side] : src,
                 plan_.buffered[destination_side] ? buffers_[destination_side] : dst);
    if (plan_.buffered[destination_side]) run_copy(moves_[destination_side], buffers_[destination_side], dst, {});
  }

 private:
  /// Lays out the buffers for a tile of this shape, and plans the copies to and from them.
  void plan_tile() noexcept {
    has_shape_ = true;
    std::byte* unused = memory_;
    for (const int side : {plan_.wide, 1 - plan_.wide}) {
      copy_axis axes[max_rank];
      index_t bytes = plan_.element[side];
      for (int i = 0; i < plan_.count; ++i) {
        const index_t outside = plan_.axes[i].strides[side];
        if (i == 1 && plan_.pads_rows && side != plan_.wide) bytes += cache_line;
        tile_[i].is_channel = plan_.axes[i].is_channel;
        tile_[i].strides[side] = plan_.buffered[side] ? bytes : outside;
        axes[plan_.count - 1 - i] =
            side == source_side ? copy_axis{tile_[i].size, outside, bytes} : copy_axis{tile_[i].size, bytes, outside};
        bytes *= tile_[i].size;
      }
      if (!plan_.buffered[side]) continue;
      plan_copy(plan_.count > 0 ? axes : nullptr, plan_.count, plan_.element[side], transpose_kernels(), moves_[side]);
      buffers_[side] = unused;
      unused += bytes;
    }
  }

  /// The constants of the tile's channels. If those are innermost, they repeat to fill the arrays.
  void load_constants(index_t first) noexcept {
    loaded_channel_ = first;
    index_t count = 1;
    for (int i = 0; i < plan_.count; ++i) count = tile_[i].is_channel ? tile_[i].size : count;
    for (index_t i = 0; i < count; ++i) {
      const float multiplier = value_for(map_.multiply, first + i);
      subtract_[i] = value_for(map_.subtract, first + i);
      multiply_[i] = !map_.invert_multiplier       ? multiplier
                     : is_usable_scale(multiplier) ? quotient(1.0F, multiplier)
                                                   : 0;
      add_[i] = static_cast<std::int32_t>(value_for(map_.add, first + i));
    }
    if (!tile_[0].is_channel) return;
    pattern_ = convert_plan::most_channels / count * count;
    for (index_t filled = count; filled < pattern_; filled *= 2) {
      const auto repeat = [&](auto* values) {
        copy_bytes(values + filled, values, 4 * smaller(filled, pattern_ - filled));
      };
      repeat(subtract_);
      repeat(multiply_);
      repeat(add_);
    }
  }

  void convert_runs(const std::byte* src, std::byte* dst) const noexcept {
    // A row takes in the axes that are contiguous on both sides, but never a channel axis that is not the innermost.
    int outer = 1;
    index_t length = tile_[0].size;
    for (; outer < plan_.count && !tile_[outer].is_channel; length *= tile_[outer++].size) {
      if (tile_[outer].strides[0] != length * plan_.element[0] || tile_[outer].strides[1] != length * plan_.element[1])
        break;
    }
    const convert_axis rows = outer < plan_.count ? tile_[outer] : convert_axis{1, 1, {0, 0}, false};
    const varies constants = tile_[0].is_channel ? varies::by_element
                             : rows.is_channel   ? varies::by_row
                                                 : varies::never;
    convert_run run{src,
                    dst,
                    length,
                    rows.size,
                    rows.strides[source_side],
                    rows.strides[destination_side],
                    source_.dtype(),
                    destination_.dtype(),
                    constants,
                    subtract_,
                    multiply_,
                    add_,
                    map_.low,
                    map_.high};

    index_t at[max_rank] = {};
    for (int axis = 0; axis < plan_.count;) {
      if (constants == varies::by_element && length > pattern_) {
        for (index_t r = 0; r < run.rows; ++r) convert_in_patterns(run, r);
      } else {
        kernel_(run);
      }
      for (axis = outer + 1; axis < plan_.count; ++axis) {
        const index_t step = turn(at[axis], tile_[axis].size);
        run.src += step * tile_[axis].strides[source_side];
        run.dst += step * tile_[axis].strides[destination_side];
        if (tile_[axis].is_channel) run.subtract += step, run.multiply += step, run.add += step;
        if (step == 1) break;
      }
    }
  }

  /// A row that is longer than the arrays of constants is cut into rows of their length, and a rest.
  TENLAY_ONE_COPY void convert_in_patterns(const convert_run& rows, index_t row) const noexcept {
    convert_run run = row_of(rows, row);
    const index_t rest = run.count % pattern_;
    run.rows = run.count / pattern_;
    run.count = pattern_;
    run.src_stride = pattern_ * plan_.element[source_side];
    run.dst_stride = pattern_ * plan_.element[destination_side];
    kernel_(run);
    run = row_of(run, run.rows);
    run.count = rest;
    if (rest > 0) kernel_(run);
  }

  // Padded rows are at least four cache lines long, so padding adds at most a quarter. A small core has none.
  alignas(small_core ? 8 : cache_line) std::byte memory_[convert_plan::tile_bytes / 4 * (small_core ? 4 : 5)];
  float *subtract_, *multiply_;
  std::int32_t* add_;
  convert_axis tile_[max_rank];  // With the strides of the buffers, on the sides that have one.
  copy_nest moves_[2];
  std::byte* buffers_[2] = {};
  const convert_plan& plan_;
  const element_map& map_;
  const any_const_view& source_;
  const any_view& destination_;
  convert_fn* kernel_;
  index_t loaded_channel_ = -1;
  index_t pattern_ = 0;
  bool has_shape_ = false;
};

/// Out of line, so that a small core's stack holds constants for each channel only where they vary.
template <index_t Channels>
TENLAY_NOINLINE void convert_tiles(const conversion& job, index_t first, index_t count) noexcept {
  channel_arrays<Channels> constants;
  tile_converter converter(job, constants);
  for (index_t tile = first; tile < first + count; ++tile) converter.convert_tile(tile);
}

inline void convert_with(convert_fn* kernel, const any_const_view& source, const any_view& destination,
                         const element_map& map, const executor& threads) noexcept {
  if (has_no_elements(source.sizes())) return;
  const conversion job{{source, destination, map.axis}, map, source, destination, kernel};
  const convert_plan& plan = job.plan;
  index_t tiles = 1;
  for (int i = 0; i < plan.count; ++i) tiles *= ceil_div(plan.axes[i].size, plan.axes[i].tile);
  share_copy(threads, tiles, source.element_count() * plan.element[plan.wide], [&](index_t first, index_t count) {
    (map.axis < 0 ? convert_tiles<1> : convert_tiles<convert_plan::most_channels>)(job, first, count);
  });
}

inline void cast_rows(const convert_run& run) noexcept {
  for (index_t r = 0; r < run.rows; ++r)
    scalar::cast_run(run.from, run.to, run.src + r * run.src_stride, run.dst + r * run.dst_stride, run.count);
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_convert(const any_const_view& source, const any_view& destination, const element_map& map,
                              const executor& threads) noexcept {
  convert_with(choose(convert_kernels(), map.kind).run, source, destination, map, threads);
}

TENLAY_ENTRY void run_cast(const any_const_view& source, const any_view& destination,
                           const executor& threads) noexcept {
  convert_with(cast_rows, source, destination, {-1, constant(0), constant(1), constant(0), false, 0, 0}, threads);
}

}  // namespace tenlay::detail

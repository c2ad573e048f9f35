// The map driver: planes of rows. An operand whose rows do not suit the kernel passes through the stack a tile at a
// time.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/elementwise/entry.hpp"
#include "tenlay/engine/nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class mapper {
 public:
  explicit mapper(const map_call& call) noexcept : call_(call), nest_(nest_of(call)) {
    const index_t step = call.first.kernel->step;
    joins_rows_ = rows().size > 1 && columns().size < smaller(4 * step, tile_area / 4) && columns().size % step != 0;
    for (int which = 0; which <= output; ++which) {
      buffered_[which] = columns().strides[which] != 1 || (joins_rows_ && rows().strides[which] != columns().size);
      any_buffered_ = any_buffered_ || buffered_[which];
    }
    const index_t area = any_buffered_ ? tile_area : larger<index_t>(tile_area, 4096);
    wide_ = smaller(columns().size, area / (any_buffered_ && !joins_rows_ ? smaller(rows().size, tile_side) : 1));
    tall_ = smaller(rows().size, area / wide_);
  }

  index_t tiles() const noexcept {
    return nest_.turns(2) * ceil_div(rows().size, tall_) * ceil_div(columns().size, wide_);
  }

  void map_tile(index_t index) const noexcept {
    const index_t x = take_digit(index, ceil_div(columns().size, wide_)) * wide_;
    const index_t y = take_digit(index, ceil_div(rows().size, tall_)) * tall_;
    const auto plane = nest_.at(2, index);
    tile part{smaller(tall_, rows().size - y), smaller(wide_, columns().size - x), {}, {}};
    for (int which = 0; which <= output; ++which) {
      part.row_strides[which] = rows().strides[which];
      part.corners[which] = static_cast<std::int8_t*>(const_cast<void*>(call_.views[which]->data())) + plane.of[which] +
                            y * rows().strides[which] + x * columns().strides[which];
    }
    any_buffered_ ? through_buffers(part) : compute(part);
  }

 private:
  static constexpr int output = 3;
  static constexpr index_t tile_side = small_core ? 8 : 64;
  static constexpr index_t tile_area = small_core ? 96 : tile_side * tile_side;

  struct tile {
    index_t rows, columns;
    std::int8_t* corners[4];
    index_t row_strides[4];
  };

  /// Innermost first: the columns of a plane, its rows, and then the axes around it.
  static loop_nest<4> nest_of(const map_call& call) noexcept {
    const auto& views = call.views;
    loop_nest<4> nest(views[output]->rank(), [&](int axis) {
      loop<4> along{views[output]->size(axis), {}};
      for (int which = 0; which <= output; ++which)
        along.strides[which] = broadcast_stride(*views[which], views[output]->rank(), axis);
      return along;
    });
    // An input in another layout is transposed in registers if the rows are its runs.
    for (int which = 0; which < output; ++which) {
      for (int i = 2; i < nest.count; ++i) {
        if (nest.loops[i].strides[which] != 1 || nest.loops[0].strides[which] == 0) continue;
        const loop<4> runs = nest.loops[i];
        nest.loops[i] = nest.loops[1];
        nest.loops[1] = runs;
      }
    }
    return nest;
  }

  const loop<4>& columns() const noexcept { return nest_.loops[0]; }
  const loop<4>& rows() const noexcept { return nest_.loops[1]; }

  void compute(const tile& part) const noexcept {
    const auto run = [&](const map_stage& stage, int a, int b) {
      stage.kernel->run(*stage.factors, {{part.corners[a], part.corners[b]},
                                         {part.row_strides[a], part.row_strides[b]},
                                         joins_rows_ ? 1 : part.rows,
                                         part.columns * (joins_rows_ ? part.rows : 1),
                                         part.corners[output],
                                         part.row_strides[output]});
    };
    run(call_.first, 0, 1);
    if (call_.second.kernel != nullptr) run(call_.second, output, 2);
  }

  void gather(const tile& part, int which, std::int8_t* to) const noexcept {
    const std::int8_t* const from = part.corners[which];
    const index_t row_stride = part.row_strides[which];
    const index_t step = columns().strides[which];
    const index_t distinct_rows = row_stride == 0 ? 1 : part.rows;
    if (step == 0) {
      for (index_t y = 0; y < distinct_rows; ++y) fill_bytes(to + y * part.columns, from[y * row_stride], part.columns);
    } else {
      copy_strided_bytes({{distinct_rows, row_stride, part.columns}, {part.columns, step, 1}}, from, to);
    }
    for (index_t done = distinct_rows; done < part.rows; done *= 2)
      copy_bytes(to + done * part.columns, to, smaller(done, part.rows - done) * part.columns);
  }

  /// The output shares a's buffer, since kernels work in place.
  TENLAY_NOINLINE void through_buffers(const tile& part) const noexcept {
    std::int8_t buffers[3][tile_area];
    tile runs = part;
    for (int which = 0; which <= output; ++which) {
      if (!buffered_[which]) continue;
      const bool is_own = which == 0 || (which != output && call_.views[which] != call_.views[0]);
      if (is_own) gather(part, which, buffers[which]);
      runs.corners[which] = buffers[is_own ? which : 0];
      runs.row_strides[which] = part.columns;
    }
    compute(runs);
    if (!buffered_[output]) return;
    copy_strided_bytes(
        {{part.rows, part.columns, part.row_strides[output]}, {part.columns, 1, columns().strides[output]}}, buffers[0],
        part.corners[output]);
  }

  const map_call& call_;
  loop_nest<4> nest_;
  index_t wide_ = 0, tall_ = 0;
  bool joins_rows_ = false;  // Whether short rows go to the kernel as one long one.
  bool buffered_[4] = {};
  bool any_buffered_ = false;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_map(const map_call& call, const executor& threads) noexcept {
  const mapper planned(call);
  constexpr index_t cost = 8;  // A value takes about as long as a copy of so many bytes.
  const index_t bytes = cost * smaller<index_t>(call.views[3]->element_count(), PTRDIFF_MAX / cost);
  share_copy(threads, planned.tiles(), bytes, [&](index_t first, index_t count) {
    for (index_t index = first; index < first + count; ++index) planned.map_tile(index);
  });
}

}  // namespace tenlay::detail

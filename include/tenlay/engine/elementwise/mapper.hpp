// The map driver: planes of rows. An operand whose rows do not suit the kernel passes through the stack a tile at a
// time.
#pragma once

#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The operands of a map: a, b, c and the output. An input that is not needed is `a` again.
using map_views = const any_const_view* [4];

/// Rows of adjacent values of each. Strides count bytes.
struct map_tile {
  index_t rows, columns;
  std::byte* corners[4];
  index_t row_strides[4];
};

/// `Work` is `byte_values` or `float_values`, with the kernel's `step()` and `compute(map_tile)`.
template <class Work>
class mapper {
  using value = typename Work::value;

 public:
  mapper(const Work& work, const map_views& views) noexcept : work_(work), views_(views), nest_(nest_of(views)) {
    const index_t step = work.step();
    joins_rows_ = rows().size > 1 && columns().size < smaller(4 * step, tile_area / 4) && columns().size % step != 0;
    for (int which = 0; which <= output; ++which) {
      buffered_[which] = !Work::suits(views[which]->dtype(), columns().strides[which]) ||
                         (joins_rows_ && rows().strides[which] != columns().size * bytes);
      any_buffered_ = any_buffered_ || buffered_[which];
    }
    const index_t area = any_buffered_ ? tile_area : larger<index_t>(tile_area, 4096);
    wide_ = smaller(columns().size, area / (any_buffered_ && !joins_rows_ ? smaller(rows().size, tile_side) : 1));
    tall_ = smaller(rows().size, area / wide_);
  }

  index_t tiles() const noexcept {
    return nest_.turns(2) * ceil_div(rows().size, tall_) * ceil_div(columns().size, wide_);
  }

  void run_tile(index_t index) const noexcept {
    const index_t x = take_digit(index, ceil_div(columns().size, wide_)) * wide_;
    const index_t y = take_digit(index, ceil_div(rows().size, tall_)) * tall_;
    const auto plane = nest_.at(2, index);
    map_tile part{smaller(tall_, rows().size - y), smaller(wide_, columns().size - x), {}, {}};
    for (int which = 0; which <= output; ++which) {
      part.row_strides[which] = rows().strides[which];
      part.corners[which] = static_cast<std::byte*>(const_cast<void*>(views_[which]->data())) + plane.of[which] +
                            y * rows().strides[which] + x * columns().strides[which];
    }
    any_buffered_ ? through_buffers(part) : compute(part);
  }

 private:
  static constexpr int output = 3;
  static constexpr index_t bytes = sizeof(value);
  static constexpr index_t tile_side = small_core ? 8 : bytes == 1 ? 64 : 32;
  static constexpr index_t tile_area = small_core ? 96 : tile_side * tile_side;

  /// Innermost first: the columns of a plane, its rows, and then the axes around it.
  static loop_nest<4> nest_of(const map_views& views) noexcept {
    loop_nest<4> nest(views[output]->rank(), [&](int axis) {
      loop<4> along{views[output]->size(axis), {}};
      for (int which = 0; which <= output; ++which)
        along.strides[which] =
            broadcast_stride(*views[which], views[output]->rank(), axis) * Work::bytes_of(views[which]->dtype());
      return along;
    });
    // An input in another layout is transposed in registers if the rows are its runs.
    for (int which = 0; which < output; ++which) {
      for (int i = 2; i < nest.count; ++i) {
        if (nest.loops[i].strides[which] != Work::bytes_of(views[which]->dtype()) || nest.loops[0].strides[which] == 0)
          continue;
        const loop<4> runs = nest.loops[i];
        nest.loops[i] = nest.loops[1];
        nest.loops[1] = runs;
      }
    }
    return nest;
  }

  const loop<4>& columns() const noexcept { return nest_.loops[0]; }
  const loop<4>& rows() const noexcept { return nest_.loops[1]; }

  void compute(map_tile part) const noexcept {
    if (joins_rows_) part.columns *= part.rows, part.rows = 1;
    work_.compute(part);
  }

  void gather(const map_tile& part, int which, value* to) const noexcept {
    const dtype type = views_[which]->dtype();
    const std::byte* const from = part.corners[which];
    const index_t row_stride = part.row_strides[which];
    const index_t step = columns().strides[which];
    const index_t distinct_rows = row_stride == 0 ? 1 : part.rows;
    if (step == 0) {
      for (index_t y = 0; y < distinct_rows; ++y)
        Work::repeat(type, from + y * row_stride, part.columns, to + y * part.columns);
    } else {
      work_.gather({{distinct_rows, row_stride, part.columns}, {part.columns, step, 1}}, type, from, to);
    }
    for (index_t done = distinct_rows; done < part.rows; done *= 2)
      copy_bytes(to + done * part.columns, to, smaller(done, part.rows - done) * part.columns * bytes);
  }

  /// The output shares a's buffer, since kernels work in place.
  TENLAY_NOINLINE void through_buffers(const map_tile& part) const noexcept {
    value buffers[3][tile_area];
    map_tile runs = part;
    for (int which = 0; which <= output; ++which) {
      if (!buffered_[which]) continue;
      const bool is_own = which == 0 || (which != output && views_[which] != views_[0]);
      if (is_own) gather(part, which, buffers[which]);
      runs.corners[which] = bytes_as<std::byte>(buffers[is_own ? which : 0]);
      runs.row_strides[which] = part.columns * bytes;
    }
    compute(runs);
    if (!buffered_[output]) return;
    work_.scatter({{part.rows, part.columns, part.row_strides[output]}, {part.columns, 1, columns().strides[output]}},
                  buffers[0], views_[output]->dtype(), part.corners[output]);
  }

  const Work& work_;
  const map_views& views_;
  loop_nest<4> nest_;
  index_t wide_ = 0, tall_ = 0;
  bool joins_rows_ = false;  // Whether short rows go to the kernel as one long one.
  bool buffered_[4] = {};
  bool any_buffered_ = false;
};

/// @pre the views are sound and not empty, and the inputs broadcast to the output.
template <class Work>
void map_all(const Work& work, const map_views& views, const executor& threads) noexcept {
  const mapper<Work> planned(work, views);
  constexpr index_t cost = 8;  // A value takes about as long as a copy of so many bytes.
  const index_t bytes = cost * smaller<index_t>(views[3]->element_count(), PTRDIFF_MAX / cost);
  share_copy(threads, planned.tiles(), bytes, [&](index_t first, index_t count) {
    for (index_t index = first; index < first + count; ++index) planned.run_tile(index);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

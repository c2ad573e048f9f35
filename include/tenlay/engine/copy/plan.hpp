// Turns the axes of a copy into the fewest loops, and chooses the plane that kernels work on.
#pragma once

#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The same axis, walked from its other end.
inline copy_axis reversed(copy_nest& nest, copy_axis axis) noexcept {
  nest.src_offset += (axis.size - 1) * axis.src_stride;
  nest.dst_offset += (axis.size - 1) * axis.dst_stride;
  return {axis.size, -axis.src_stride, -axis.dst_stride};
}

/// Removes a loop and returns it. With none left, returns one that runs once.
inline copy_axis take_loop(copy_nest& nest, int position) noexcept {
  if (nest.outer_count == 0) return {1, 0, 0};
  const copy_axis taken = nest.outer[position];
  --nest.outer_count;
  for (int i = position; i < nest.outer_count; ++i) nest.outer[i] = nest.outer[i + 1];
  return taken;
}

/// The loop with the smallest steps through the source. A broadcast is the last choice.
inline int innermost_in_source(const copy_nest& nest) noexcept {
  int best = nest.outer_count - 1;
  for (int i = best - 1; i >= 0; --i) {
    const index_t stride = magnitude(nest.outer[i].src_stride);
    const index_t best_stride = magnitude(nest.outer[best].src_stride);
    if (stride != 0 && (stride < best_stride || best_stride == 0)) best = i;
  }
  return best;
}

inline copy_method choose_method(const copy_nest& nest, index_t widest) noexcept {
  const index_t element = nest.element;
  if (nest.rows.size == 1) return copy_method::memcpy;
  const bool has_kernel = (element & (element - 1)) == 0 || (!small_core && (element == 3 || element == 6));
  if (element > widest || !has_kernel || nest.rows.dst_stride != element) return copy_method::elements;
  if (nest.columns.src_stride == element) return copy_method::transpose;
  const index_t pixel = nest.rows.size * element;
  const bool reverses_pixels = nest.rows.size <= 4 && nest.rows.src_stride == -element &&
                               nest.columns.src_stride == pixel && nest.columns.dst_stride == pixel;
  return reverses_pixels && has_roomy_stack ? copy_method::reverse : copy_method::elements;
}

/// Whether this many rows at this pitch put more lines in one set of L1 than it can spare. Sets repeat every 4 KiB,
/// so rows collide if the pitch, or a small power of two times it, is at or very near a multiple of that.
inline bool collides(index_t rows, index_t pitch) noexcept {
  constexpr index_t spare_lines = 6;
  index_t distance = magnitude(pitch) % 4096;
  if (magnitude(pitch) < cache_line) return false;
  for (; rows > spare_lines; rows /= 2, distance = 2 * distance % 4096) {
    if (smaller(distance, 4096 - distance) * spare_lines < cache_line) return true;
  }
  return false;
}

/// Sizes a block of about `bytes` as `rows` by `columns`, or longer on one side where the plane is short on the other.
inline void size_block(copy_nest& nest, index_t rows, index_t columns, index_t bytes) noexcept {
  const auto fill = [&](index_t step, index_t other_side) {
    return larger(step, bytes / (nest.element * other_side * step) * step);
  };
  if (nest.columns.size < columns) {
    rows = fill(rows, nest.columns.size);
  } else if (nest.rows.size < rows) {
    columns = fill(columns, nest.rows.size);
  }
  nest.block_rows = smaller(rows, nest.rows.size);
  nest.block_columns = nest.step_columns = smaller(columns, nest.columns.size);
}

/// Each step fills a buffer. A block is as many steps as touch 1024 rows of the destination, which the TLB can hold.
inline void size_buffered_block(copy_nest& nest) noexcept {
  const index_t line = cache_line / nest.element;
  const index_t row_bytes = nest.rows.size * nest.element;
  if (nest.streams && nest.columns.dst_stride == row_bytes && nest.rows.size <= 256) {
    // Whole rows that adjoin stream as one run.
    size_block(nest, nest.rows.size + 1, line, 16384);
  } else {
    // Rows that start inside a line are extended by one, which costs less the longer they are.
    const bool ragged = nest.streams && nest.element >= 4 && nest.columns.dst_stride % cache_line != 0;
    const index_t rows = (ragged ? 8 : nest.streams || nest.element >= 4 ? 4 : 2) * line;
    size_block(nest, rows, smaller(16384 / (rows * nest.element), 4 * line), 8192);
  }
  // While waiting on memory, only the worst collisions are worth a pass.
  nest.stages_source = collides(nest.streams ? nest.block_rows / 4 : nest.block_rows, nest.rows.src_stride);
  nest.block_columns = smaller(nest.columns.size, round_up(1024, nest.step_columns));
}

/// A block uses whole cache lines of both sides while they are in L1.
inline void cut_plane(copy_nest& nest) noexcept {
  // Source and destination together then outgrow most last-level caches, so reading the destination first is a waste.
  constexpr index_t stream_from = index_t{12} << 20;
  const bool transposes = nest.method == copy_method::transpose;
  if (nest.method == copy_method::reverse) {
    size_block(nest, nest.rows.size + 1, cache_line, 8192);
  } else if (transposes) {
    const index_t side = nest.element == 1 ? 128 : nest.element <= 3 ? 64 : 32;
    // Fewer rows are cheaper than a buffer, if that is enough to keep them from colliding.
    const bool halves = collides(smaller(side, nest.rows.size), nest.rows.src_stride);
    size_block(nest, halves ? side / 2 : side, halves ? 2 * side : side, 16384);
  } else {
    const index_t side = nest.element > 256 ? 4 : 16;
    size_block(nest, side, side, 16384);
  }
  // Rows that collide on both sides can use only a part of that cache.
  const bool crowds = nest.bytes >= stream_from / 3 * 2 && (nest.rows.src_stride | nest.columns.dst_stride) % 4096 == 0;
  nest.streams = transposes && (nest.bytes >= stream_from || crowds) && nest.kernel->stream_rows != nullptr;
  // A register tile writes up to 16 rows at once, and half a line of each.
  nest.stages_destination = transposes && nest.element == 1 &&
                            collides(smaller<index_t>(nest.columns.size, 16) * 3 / 4, nest.columns.dst_stride);
  if (has_roomy_stack && transposes &&
      (nest.streams || nest.stages_destination || collides(nest.block_rows, nest.rows.src_stride))) {
    nest.method = copy_method::buffered;
    size_buffered_block(nest);
  }
  // A rest that is thinner than a register tile joins the block before it.
  const index_t thin = nest.method == copy_method::transpose ? 16 / nest.element - 1 : 0;
  if (nest.block_rows < nest.rows.size) nest.row_blocks = ceil_div(nest.rows.size - thin, nest.block_rows);
  if (nest.block_columns < nest.columns.size)
    nest.column_blocks = ceil_div(nest.columns.size - thin, nest.block_columns);
  nest.blocks *= nest.row_blocks * nest.column_blocks;
}

inline void choose_blocks(copy_nest& nest) noexcept {
  const index_t plane = nest.rows.size * nest.columns.size * nest.element;
  nest.row_blocks = nest.column_blocks = 1;
  nest.block_rows = nest.rows.size;
  nest.block_columns = nest.step_columns = nest.columns.size;
  if (plane > 8192) cut_plane(nest);
  // Hardware prefetchers follow only so many rows, and from about here the destination is not in L2.
  const bool rows_are_apart = nest.columns.dst_stride >= 1024 && nest.block_columns >= 16;
  const bool splits_lines = nest.method == copy_method::buffered && nest.columns.dst_stride % cache_line != 0;
  const bool gains = nest.method == copy_method::transpose || (splits_lines && !nest.streams);
  if (nest.bytes < 3 << 19) return;
  // A Zen loses by that, but from beyond its L3 gains by fetching the source.
  nest.prefetches = gains && rows_are_apart && !is_zen();
  nest.prefetches_source = nest.bytes >= 6 << 20 && magnitude(nest.rows.src_stride) >= 1024 && is_zen();
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void plan_copy(const copy_axis* axes, int count, index_t element, kernel_list<transpose_kernel> kernels,
                            copy_nest& nest) noexcept {
  nest.outer_count = 0;
  nest.src_offset = nest.dst_offset = 0;
  nest.bytes = nest.element = element;
  nest.method = copy_method::nothing;
  nest.stages_source = nest.stages_destination = nest.streams = nest.prefetches = nest.prefetches_source = false;
  for (int i = 0; i < count; ++i) {
    nest.bytes *= axes[i].size;
    if (axes[i].size <= 1) continue;
    insert_loop(nest.outer, nest.outer_count++, axes[i].dst_stride < 0 ? reversed(nest, axes[i]) : axes[i],
                [](const copy_axis& axis) { return -axis.dst_stride; });
  }
  if (nest.bytes == 0) return;
  nest.outer_count =
      merge_loops<nesting::outermost_first>(nest.outer, nest.outer_count, [](copy_axis inner, copy_axis outer) {
        return outer.src_stride == wrapping_product(inner.size, inner.src_stride) &&
               outer.dst_stride == wrapping_product(inner.size, inner.dst_stride);
      });

  // A run that is contiguous on both sides is one wider element.
  if (nest.outer_count > 0) {
    const copy_axis inner = nest.outer[nest.outer_count - 1];
    if (inner.src_stride == element && inner.dst_stride == element) {
      nest.element *= take_loop(nest, nest.outer_count - 1).size;
    }
  }

  nest.rows = take_loop(nest, nest.outer_count - 1);
  nest.columns = take_loop(nest, innermost_in_source(nest));
  if (nest.columns.src_stride == -nest.element) nest.columns = reversed(nest, nest.columns);
  nest.method = choose_method(nest, kernels.end()[-1].kind);
  if (nest.method == copy_method::memcpy) return;
  nest.kernel = &choose(kernels, nest.method == copy_method::elements ? 1 : nest.element);

  // A loop that stays near on either side goes inside, so that it finishes the cache lines that the plane began.
  // The source counts for more, since a load that misses holds up the work and a store does not.
  nest.blocks = 1;
  for (int i = 0; i < nest.outer_count; ++i) {
    nest.blocks *= nest.outer[i].size;
    insert_loop(nest.outer, i, nest.outer[i],
                [](const copy_axis& axis) { return -smaller(magnitude(axis.src_stride) / 4, axis.dst_stride); });
  }
  choose_blocks(nest);
}

TENLAY_ENTRY status plan_copy(const any_const_view& source, const any_view& destination, copy_nest& nest) noexcept {
  const bool has_elements = measure(source.data(), source.dtype(), source.sizes(), source.strides(), nest.src_span);
  const bool usual =
      has_elements && source.dtype() == destination.dtype() && source.sizes() == destination.sizes() &&
      measure(destination.data(), destination.dtype(), destination.sizes(), destination.strides(), nest.dst_span);
  nest.method = copy_method::nothing;
  if (!usual) {
    TENLAY_TRY(source.check().about("source"));
    TENLAY_TRY(destination.check().about("destination"));
    TENLAY_TRY(check_dtype(destination.dtype(), source.dtype()).about("destination"));
    return check_shape(destination.sizes(), source.sizes()).about("destination");
  }
  if (intersect(range_of(source.data(), nest.src_span), range_of(destination.data(), nest.dst_span)) ||
      may_overlap_itself(destination)) {
    if (same_elements(source, destination)) return {};
    TENLAY_TRY(check_separate(source, destination).about("destination"));
  }

  const index_t element = size_of(source.dtype());
  copy_axis axes[max_rank];
  int count = 0;
  for (int axis = 0, rank = source.rank(); axis < rank; ++axis) {
    if (source.size(axis) == 1) continue;
    axes[count++] = {source.size(axis), source.stride(axis) * element, destination.stride(axis) * element};
  }
  plan_copy(count == 0 ? nullptr : axes, count, element, transpose_kernels(), nest);
  return {};
}

}  // namespace tenlay::detail

// Turns the axes of a copy into the fewest loops, and chooses the plane that kernels work on.
#pragma once

#include "tenlay/ops/detail/checks.hpp"
#include "tenlay/ops/detail/copy_nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Adds an axis to the outer loops so that they walk the destination forward, largest stride first.
inline void insert_by_destination(copy_nest& nest, copy_axis axis) noexcept {
  if (axis.dst_stride < 0) {
    nest.src_offset += (axis.size - 1) * axis.src_stride;
    nest.dst_offset += (axis.size - 1) * axis.dst_stride;
    axis = {axis.size, -axis.src_stride, -axis.dst_stride};
  }
  int at = nest.outer_count++;
  for (; at > 0 && nest.outer[at - 1].dst_stride < axis.dst_stride; --at) nest.outer[at] = nest.outer[at - 1];
  nest.outer[at] = axis;
}

/// Joins each loop to the one around it where, on both sides, that one carries on where it stops.
inline void merge_neighbours(copy_nest& nest) noexcept {
  int kept = 0;
  for (int i = 0; i < nest.outer_count; ++i) {
    copy_axis axis = nest.outer[i];
    if (kept > 0 && nest.outer[kept - 1].src_stride == wrapping_product(axis.size, axis.src_stride) &&
        nest.outer[kept - 1].dst_stride == wrapping_product(axis.size, axis.dst_stride)) {
      axis.size *= nest.outer[--kept].size;
    }
    nest.outer[kept++] = axis;
  }
  nest.outer_count = kept;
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

/// A block uses whole cache lines of both sides while they are in L1.
inline void choose_blocks(copy_nest& nest) noexcept {
  constexpr index_t block_bytes = 16384;
  const index_t elements = larger<index_t>(block_bytes / nest.element, 1);
  const index_t side = larger<index_t>(2 * cache_line / nest.element, 16);
  nest.block_rows = smaller(nest.rows.size, larger(side, elements / nest.columns.size / side * side));
  nest.block_columns = smaller(nest.columns.size, larger(side, elements / nest.block_rows / side * side));
}

inline bool same_elements(const any_const_view& source, const any_view& destination) noexcept {
  if (source.data() != destination.data()) return false;
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (source.size(axis) != 1 && source.stride(axis) != destination.stride(axis)) return false;
  }
  return true;
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void plan_copy(const copy_axis* axes, int count, index_t element, copy_nest& nest) noexcept {
  nest.outer_count = 0;
  nest.src_offset = nest.dst_offset = 0;
  nest.element = element;
  nest.kernel = nullptr;
  for (int i = 0; i < count; ++i) {
    if (axes[i].size == 0) nest.element = 0;
    if (axes[i].size > 1) insert_by_destination(nest, axes[i]);
  }
  if (nest.element == 0) return;
  merge_neighbours(nest);

  // A run that is contiguous on both sides is one wider element.
  if (nest.outer_count > 0) {
    const copy_axis inner = nest.outer[nest.outer_count - 1];
    if (inner.src_stride == element && inner.dst_stride == element) {
      nest.element *= take_loop(nest, nest.outer_count - 1).size;
    }
  }

  nest.rows = take_loop(nest, nest.outer_count - 1);
  nest.columns = take_loop(nest, innermost_in_source(nest));
  const bool has_kernel = nest.element == 1 || nest.element == 2 || nest.element == 4 || nest.element == 8;
  if (has_kernel && nest.rows.dst_stride == nest.element && nest.columns.src_stride == nest.element) {
    nest.kernel = &choose(transpose_kernels(), nest.element);
  }
  choose_blocks(nest);
}

TENLAY_ENTRY status plan_copy(const any_const_view& source, const any_view& destination, copy_nest& nest) noexcept {
  TENLAY_TRY(source.check().about("source"));
  TENLAY_TRY(destination.check().about("destination"));
  TENLAY_TRY(check_dtype(destination.dtype(), source.dtype()).about("destination"));
  TENLAY_TRY(check_shape(destination.sizes(), source.sizes()).about("destination"));

  copy_axis axes[max_rank];
  int count = 0;
  index_t element = 0;
  if (!has_no_elements(source.sizes()) && !same_elements(source, destination)) {
    TENLAY_TRY(check_separate(source, destination).about("destination"));
    element = size_of(source.dtype());
    for (int axis = 0; axis < source.rank(); ++axis) {
      if (source.size(axis) == 1) continue;
      axes[count++] = {source.size(axis), source.stride(axis) * element, destination.stride(axis) * element};
    }
  }
  plan_copy(count == 0 ? nullptr : axes, count, element, nest);
  return {};
}

}  // namespace tenlay::detail

// What each view operation does to sizes, strides and the starting point. Typed and run-time views both use it.
#pragma once

#include "tenlay/core/spec/reshape.hpp"
#include "tenlay/core/status.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Positions first, first + step, ... of an axis.
struct selection {
  index_t first, count;
};

constexpr status check_step(index_t step) noexcept {
  if (step > 0) return {};
  return status(errc::invalid_argument, "the step of a slice must be at least 1; use flip to go backward").got(step);
}

/// As Python reads begin:end:step: a negative bound counts from the end, and both are clamped. @pre step > 0.
constexpr selection resolve_slice(index_t size, index_t begin, index_t end, index_t step) noexcept {
  const auto resolve = [size](index_t bound) {
    return bound < 0 ? larger<index_t>(bound + size, 0) : smaller(bound, size);
  };
  if (size <= 0) return {0, size};
  const index_t span = larger<index_t>(resolve(end) - resolve(begin), 0);
  return {resolve(begin), step == 1 ? span : ceil_div(span, step)};
}

/// `Capacity` is a constant so that, for a typed view, every loop unrolls and the whole struct dissolves.
/// Axes past `rank` have size 1. Functions take axes that exist, and need room for any that they add.
template <int Capacity>
struct geometry {
  static constexpr int places = Capacity + 1;

  template <class View>
  TENLAY_ALWAYS_INLINE constexpr geometry(const View& source, int source_rank) noexcept : rank(source_rank) {
    TENLAY_UNROLL
    for (int axis = 0; axis < places; ++axis) {
      sizes[axis] = axis < rank ? source.size(axis) : 1;
      strides[axis] = axis < rank ? source.stride(axis) : 1;
    }
  }

  constexpr bool empty() const noexcept {
    bool none = false;
    TENLAY_UNROLL
    for (int axis = 0; axis < places; ++axis) none = none || sizes[axis] <= 0;
    return none;
  }

  /// In elements. An empty view stays where it was, since its pointer may be null.
  constexpr index_t start() const noexcept { return empty() ? 0 : offset; }

  constexpr void narrow(int axis, selection kept, index_t step) noexcept {
    offset = wrapping_product(kept.first, strides[axis]);
    sizes[axis] = kept.count;
    strides[axis] = wrapping_product(strides[axis], step);
  }

  constexpr void flip(int axis) noexcept { narrow(axis, {larger<index_t>(sizes[axis], 1) - 1, sizes[axis]}, -1); }

  constexpr void erase(int position) noexcept {
    --rank;
    TENLAY_UNROLL
    for (int axis = 0; axis < Capacity; ++axis) {
      if (axis >= position) set(axis, sizes[axis + 1], strides[axis + 1]);
    }
  }

  constexpr void insert(int position, index_t size, index_t stride) noexcept {
    ++rank;
    TENLAY_UNROLL
    for (int axis = Capacity; axis > 0; --axis) {
      if (axis > position) set(axis, sizes[axis - 1], strides[axis - 1]);
    }
    set(position, size, stride);
  }

  /// The new axis gets the stride that PyTorch would give it.
  constexpr void unsqueeze(int axis) noexcept { insert(axis, 1, wrapping_product(sizes[axis], strides[axis])); }

  constexpr status squeeze(int axis) noexcept {
    if (sizes[axis] != 1)
      return status(errc::shape_mismatch, "only a size of 1 can be squeezed").at_axis(axis).got(sizes[axis]);
    erase(axis);
    return {};
  }

  constexpr status select(int axis, index_t index) noexcept {
    if (sizes[axis] <= 0 || index >= sizes[axis] || index < -sizes[axis]) {
      return status(errc::out_of_range, "the index is outside the axis").at_axis(axis).got(index);
    }
    narrow(axis, {index < 0 ? index + sizes[axis] : index, 1}, 1);
    erase(axis);
    return {};
  }

  /// Sizes line up at the last axis. `inferred` keeps an axis as it is. @pre new_rank >= rank.
  constexpr status broadcast(const index_t* new_sizes, int new_rank) noexcept {
    const int added = new_rank - rank;
    for (int i = 0; i < added; ++i) insert(0, 1, 0);
    for (int axis = 0; axis < new_rank; ++axis) {
      const index_t size = new_sizes[axis];
      if (size == sizes[axis] || (size == inferred && axis >= added)) continue;
      if (size < 0) return status(errc::invalid_argument, "a new size is negative").at_axis(axis).got(size);
      if (sizes[axis] != 1) {
        return status(errc::shape_mismatch, "only a size of 1 can be broadcast")
            .at_axis(axis)
            .expecting(sizes[axis])
            .got(size);
      }
      set(axis, size, 0);
    }
    return {};
  }

  /// Checks that axes first..last step through memory as one, so that they could be one axis.
  constexpr status check_joined(int first, int last) const noexcept {
    int inner = -1;
    TENLAY_UNROLL
    for (int axis = Capacity - 1; axis >= 0; --axis) {
      if (axis < first || axis > last || sizes[axis] == 1) continue;
      if (inner >= 0 && strides[axis] != wrapping_product(strides[inner], sizes[inner])) return needs_copy(axis, inner);
      inner = axis;
    }
    return {};
  }

  /// @pre the view is empty, or `check_joined` passes.
  constexpr void join(int first, int last) noexcept {
    for (int i = first; i < last; ++i) {
      const index_t stride = sizes[first + 1] == 1 ? strides[first] : strides[first + 1];
      set(first, wrapping_product(sizes[first], sizes[first + 1]), stride);
      erase(first + 1);
    }
  }

  /// @pre `parts` passed `settle_sizes` for this axis.
  constexpr void split(int axis, const index_t* parts, int count) noexcept {
    index_t stride = strides[axis];
    erase(axis);
    for (int i = count - 1; i >= 0; --i) {
      insert(axis, parts[i], stride);
      stride = wrapping_product(stride, larger<index_t>(parts[i], 1));
    }
  }

  /// Keeps each element's row-major position. @pre `new_sizes` passed `settle_sizes`.
  constexpr status reshape(const index_t* new_sizes, int new_rank) noexcept {
    const geometry old = *this;
    // From the last axis back, new axes are cut from a run of evenly spaced elements. Old axes extend the run.
    int next = old.empty() ? -1 : old.rank - 1;
    int in_run = -1;
    index_t run = 1;
    index_t stride = 1;
    for (int axis = new_rank - 1; axis >= 0; --axis) {
      const index_t size = larger<index_t>(new_sizes[axis], 1);
      for (; next >= 0 && run % size != 0; --next) {
        if (old.sizes[next] == 1) continue;
        if (run == 1) stride = old.strides[next];
        if (old.strides[next] != wrapping_product(stride, run)) return needs_copy(next, in_run);
        run = wrapping_product(run, old.sizes[next]);
        in_run = next;
      }
      set(axis, new_sizes[axis], stride);
      stride = wrapping_product(stride, size);
      run = larger<index_t>(run / size, 1);
    }
    for (int axis = new_rank; axis < places; ++axis) set(axis, 1, 1);
    rank = new_rank;
    return {};
  }

  index_t sizes[places] = {};
  index_t strides[places] = {};
  index_t offset = 0;
  int rank;

 private:
  constexpr void set(int axis, index_t size, index_t stride) noexcept {
    sizes[axis] = size;
    strides[axis] = stride;
  }

  static constexpr status needs_copy(int outer, int inner) noexcept {
    return status(errc::layout_mismatch, "this reshape needs a copy: it joins axes that are not adjacent in memory")
        .at_axis(outer, inner);
  }
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

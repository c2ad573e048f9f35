// The operations of algebra.hpp on run-time views. Axes are values, and a negative one counts from the end.
//
// A result keeps a dim order if its source had one and it is still dense.
#pragma once

#include "tenlay/layout/any_view.hpp"
#include "tenlay/layout/detail/known_layout.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// A run-time view that is being changed.
template <class Void>
class view_editor {
 public:
  explicit view_editor(const basic_any_view<Void>& source) noexcept
      : shape(source, source.rank()),
        known{source.sizes(), source.has_dim_order() ? source.dim_order() : contiguous_order(source.rank()),
              source.has_dim_order()},
        source_(source) {}

  /// Checks the view, and makes `axis` one of 0 .. rank + extra - 1.
  status check_axis(int& axis, int extra = 0) const noexcept {
    TENLAY_TRY(source_.check());
    const result<int> found = resolve_axis(axis, source_.rank() + extra);
    axis = *found;
    return found.status();
  }

  /// Checks the view, and fills `new_sizes`.
  status take_sizes(const dims& sizes) noexcept {
    TENLAY_TRY(source_.check());
    TENLAY_TRY(sizes.check().about("new sizes"));
    for (int axis = 0; axis < sizes.size(); ++axis) new_sizes[axis] = to_index(sizes[axis]);
    return {};
  }

  dims sizes() const noexcept { return {shape.sizes, shape.rank}; }

  result<basic_any_view<Void>> finish(const known_layout& after) const noexcept {
    using byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
    byte* const data = static_cast<byte*>(source_.data()) + shape.start() * size_of(source_.dtype());
    if (after.dense) return basic_any_view<Void>::from_dim_order(data, source_.dtype(), sizes(), after.order);
    return basic_any_view<Void>::from_strides(data, source_.dtype(), sizes(), {shape.strides, shape.rank});
  }

  geometry<max_rank> shape;
  known_layout known;
  index_t new_sizes[max_rank] = {};

 private:
  const basic_any_view<Void>& source_;
};

constexpr status check_room(int rank) noexcept {
  if (rank <= max_rank) return {};
  return status(errc::unsupported, "too many axes").expecting(max_rank).got(rank);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Axis i of the result is axis axes[i] of `source`.
template <class Void>
result<basic_any_view<Void>> permute(const basic_any_view<Void>& source, dims axes) noexcept {
  TENLAY_TRY(source.check());
  for (std::int64_t& axis : axes) axis += axis < 0 && axis >= -source.rank() ? source.rank() : 0;
  TENLAY_TRY(check_dim_order(axes, source.rank()).about("permutation"));
  const dims order = detail::gathered(detail::inverted(axes), source.dim_order());
  return basic_any_view<Void>(detail::unchecked, source.data(), source.dtype(), detail::gathered(source.sizes(), axes),
                              detail::gathered(source.strides(), axes), source.has_dim_order() ? &order : nullptr);
}

/// Exchanges two axes.
template <class Void>
result<basic_any_view<Void>> transpose(const basic_any_view<Void>& source, int a = 0, int b = 1) noexcept {
  const detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(a));
  TENLAY_TRY(edit.check_axis(b));
  dims axes = contiguous_order(source.rank());
  axes[a] = b;
  axes[b] = a;
  return permute(source, axes);
}

/// The same bytes as a contiguous view whose sizes are those in memory.
/// @return `errc::layout_mismatch` if `source` has no dim order.
template <class Void>
result<basic_any_view<Void>> physical(const basic_any_view<Void>& source) noexcept {
  if (!source.has_dim_order())
    return status(errc::layout_mismatch, "the view has no dim order; declare one with with_order");
  return permute(source, source.dim_order());
}

/// Python's begin:end:step on one axis, for a step of at least 1.
template <class Void>
result<basic_any_view<Void>> slice(const basic_any_view<Void>& source, int axis, index_t begin, index_t end,
                                   index_t step = 1) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis));
  TENLAY_TRY(detail::check_step(step));
  const detail::selection kept = detail::resolve_slice(source.size(axis), begin, end, step);
  edit.shape.narrow(axis, kept, step);
  return edit.finish(detail::after_slice(edit.known, axis, kept.count, step));
}

/// Fixes one index and drops its axis. A negative index counts from the end.
template <class Void>
result<basic_any_view<Void>> select(const basic_any_view<Void>& source, int axis, index_t index) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis));
  TENLAY_TRY(edit.shape.select(axis, index));
  return edit.finish(detail::after_select(edit.known, axis));
}

/// Reverses one axis, with a negative stride.
template <class Void>
result<basic_any_view<Void>> flip(const basic_any_view<Void>& source, int axis) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis));
  edit.shape.flip(axis);
  return edit.finish(detail::after_flip(edit.known, axis));
}

/// Adds an axis of size 1, which becomes axis `axis`.
template <class Void>
result<basic_any_view<Void>> unsqueeze(const basic_any_view<Void>& source, int axis) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis, 1));
  TENLAY_TRY(detail::check_room(source.rank() + 1));
  edit.shape.unsqueeze(axis);
  return edit.finish(detail::after_unsqueeze(edit.known, axis));
}

/// Drops an axis, which must have size 1.
template <class Void>
result<basic_any_view<Void>> squeeze(const basic_any_view<Void>& source, int axis) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis));
  TENLAY_TRY(edit.shape.squeeze(axis));
  return edit.finish(detail::after_squeeze(edit.known, axis));
}

/// Drops every axis of size 1.
template <class Void>
result<basic_any_view<Void>> squeeze(const basic_any_view<Void>& source) noexcept {
  TENLAY_TRY(source.check());
  result<basic_any_view<Void>> squeezed = source;
  for (int axis = source.rank() - 1; axis >= 0; --axis) {
    if (source.size(axis) == 1) squeezed = squeeze(*squeezed, axis);
  }
  return squeezed;
}

/// Repeats axes of size 1, and adds new ones in front, with a stride of 0. A size of -1 keeps its axis as it is.
template <class Void>
result<basic_any_view<Void>> broadcast(const basic_any_view<Void>& source, const dims& sizes) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.take_sizes(sizes));
  if (sizes.size() < source.rank()) {
    return status(errc::rank_mismatch, "a broadcast cannot drop axes").expecting(source.rank()).got(sizes.size());
  }
  TENLAY_TRY(edit.shape.broadcast(edit.new_sizes, sizes.size()));
  return edit.finish(detail::after_broadcast(edit.known, edit.sizes()));
}

/// Joins axes `first` to `last` into one. It is refused if their layout would force a copy.
template <class Void>
result<basic_any_view<Void>> flatten(const basic_any_view<Void>& source, int first = 0, int last = -1) noexcept {
  if (source.rank() == 0 && first == 0 && last == -1) return unsqueeze(source, 0);
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(first));
  TENLAY_TRY(edit.check_axis(last));
  if (first > last) return status(errc::invalid_argument, "the first axis comes after the last").at_axis(first, last);
  if (!edit.shape.empty()) TENLAY_TRY(edit.shape.check_joined(first, last));
  edit.shape.join(first, last);
  return edit.finish(detail::after_flatten(edit.known, first, last));
}

/// Cuts one axis into several, outermost first. One of their sizes may be -1.
template <class Void>
result<basic_any_view<Void>> split(const basic_any_view<Void>& source, int axis, const dims& sizes) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.check_axis(axis));
  TENLAY_TRY(edit.take_sizes(sizes));
  if (sizes.empty()) return status(errc::invalid_argument, "a split needs at least one size");
  TENLAY_TRY(detail::check_room(source.rank() + sizes.size() - 1));
  TENLAY_TRY(detail::settle_sizes(edit.new_sizes, sizes.size(), source.size(axis)));
  edit.shape.split(axis, edit.new_sizes, sizes.size());
  return edit.finish(detail::after_split(edit.known, axis, {edit.new_sizes, sizes.size()}));
}

/// New logical sizes for the same row-major sequence of elements. One may be -1. It is refused if the layout would
/// force a copy, which `view_copy` makes.
template <class Void>
result<basic_any_view<Void>> reshape(const basic_any_view<Void>& source, const dims& sizes) noexcept {
  detail::view_editor edit(source);
  TENLAY_TRY(edit.take_sizes(sizes));
  TENLAY_TRY(detail::settle_sizes(edit.new_sizes, sizes.size(), source.element_count()));
  TENLAY_TRY(edit.shape.reshape(edit.new_sizes, sizes.size()));
  return edit.finish(detail::after_reshape(edit.known, edit.sizes()).layout);
}

/// Declares an order. @return `errc::layout_mismatch` if the strides do not admit it.
template <class Void>
result<basic_any_view<Void>> with_order(const basic_any_view<Void>& source, const dims& order) noexcept {
  TENLAY_TRY(check_strides_admit(source.sizes(), source.strides(), order));
  return basic_any_view<Void>::from_dim_order(source.data(), source.dtype(), source.sizes(), order);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

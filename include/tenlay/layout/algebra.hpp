// Operations on typed views. None moves data, and each gives the strongest type that is sure to be true.
//
// Those that some run-time value could make wrong return a `result`. What the types already rule out does not compile.
#pragma once

#include "tenlay/layout/detail/result_types.hpp"

namespace tenlay {

/// As the end of a slice: to the end of the axis.
inline constexpr index_t to_end = PTRDIFF_MAX;

inline namespace TENLAY_ISA_KEY {

/// Axis i of the result is axis Axes[i] of `source`, as in PyTorch.
template <int... Axes, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto permute(const view<T, Extents, Order>& source) noexcept {
  constexpr bool valid = check_dim_order({Axes...}, Extents::rank).ok();
  static_assert(valid, "tenlay: permute must name each axis of the view exactly once");
  if constexpr (valid) {
    constexpr auto describe = [] { return detail::after_permute(detail::layout_of<Extents, Order>, {Axes...}); };
    using type =
        typename decltype(detail::view_type_for<T>(describe, std::make_integer_sequence<int, Extents::rank>()))::type;
    const index_t sizes[] = {source.size(Axes)..., 0};
    const index_t strides[] = {source.stride(Axes)..., 0};
    return type(detail::unchecked, source.data(), sizes, strides);
  } else {
    return source;
  }
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

template <int A, int B, class View, int... Axes>
TENLAY_ALWAYS_INLINE constexpr auto exchange_axes(const View& source,
                                                  std::integer_sequence<int, Axes...> /*axes*/) noexcept {
  return permute<(Axes == A || Axes == B ? A + B - Axes : Axes)...>(source);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Exchanges two axes.
template <int A = 0, int B = 1, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto transpose(const view<T, Extents, Order>& source) noexcept {
  detail::require_axis<A, Extents::rank>();
  detail::require_axis<B, Extents::rank>();
  return detail::exchange_axes<A, B>(source, std::make_integer_sequence<int, Extents::rank>());
}

/// The same bytes as a contiguous view whose sizes are those in memory: N,H,W,C for `nhwc`.
template <class T, class Extents, int... Axes>
TENLAY_ALWAYS_INLINE constexpr auto physical(const view<T, Extents, order<Axes...>>& source) noexcept {
  return permute<Axes...>(source);
}

/// Python's begin:end on one axis. A negative bound counts from the end, and bounds are clamped to the axis.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto slice(const view<T, Extents, Order>& source, index_t begin, index_t end) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  shape.narrow(Axis, detail::resolve_slice(source.size(Axis), begin, end, 1), 1);
  return detail::typed_view(source.data(), shape,
                            [] { return detail::after_slice(detail::layout_of<Extents, Order>, Axis, dynamic, 1); });
}

/// begin:end:step. @return A `result`: the step must be at least 1. Use `flip` to go backward.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto slice(const view<T, Extents, Order>& source, index_t begin, index_t end,
                                          index_t step) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  if (step > 0) shape.narrow(Axis, detail::resolve_slice(source.size(Axis), begin, end, step), step);
  return detail::typed_result(detail::check_step(step), source.data(), shape, [] {
    return detail::after_slice(detail::layout_of<Extents, Order>, Axis, dynamic, dynamic);
  });
}

/// Begin:End:Step as constants, so that a static size stays static.
template <int Axis, index_t Begin, index_t End, index_t Step = 1, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto slice(const view<T, Extents, Order>& source) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  static_assert(Step > 0, "tenlay: the step of a slice must be at least 1; use flip to go backward");
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  shape.narrow(Axis, detail::resolve_slice(source.size(Axis), Begin, End, Step), Step);
  return detail::typed_view(source.data(), shape, [] {
    const auto size = static_cast<index_t>(Extents::static_sizes[Axis]);
    const index_t count = size == dynamic ? dynamic : detail::resolve_slice(size, Begin, End, Step).count;
    return detail::after_slice(detail::layout_of<Extents, Order>, Axis, count, Step);
  });
}

/// Fixes one index and drops its axis. A negative index counts from the end. @return A `result`.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto select(const view<T, Extents, Order>& source, index_t index) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  const status outcome = shape.select(Axis, index);
  return detail::typed_result(outcome, source.data(), shape,
                              [] { return detail::after_select(detail::layout_of<Extents, Order>, Axis); });
}

/// Reverses one axis, with a negative stride.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto flip(const view<T, Extents, Order>& source) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  shape.flip(Axis);
  return detail::typed_view(source.data(), shape,
                            [] { return detail::after_flip(detail::layout_of<Extents, Order>, Axis); });
}

/// Adds an axis of size 1, which becomes axis `Axis`.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto unsqueeze(const view<T, Extents, Order>& source) noexcept {
  detail::require_axis<Axis, Extents::rank + 1>();
  static_assert(Extents::rank < max_rank, "tenlay: the result would have more than TENLAY_MAX_RANK axes");
  detail::geometry<Extents::rank + 1> shape(source, Extents::rank);
  shape.unsqueeze(Axis);
  return detail::typed_view(source.data(), shape,
                            [] { return detail::after_unsqueeze(detail::layout_of<Extents, Order>, Axis); });
}

/// Drops an axis of size 1. @return A `result`.
template <int Axis, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto squeeze(const view<T, Extents, Order>& source) noexcept {
  detail::require_axis<Axis, Extents::rank>();
  static_assert(Extents::static_sizes[Axis] == 1 || Extents::static_sizes[Axis] == dynamic,
                "tenlay: only a size of 1 can be squeezed");
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  const status outcome = shape.squeeze(Axis);
  return detail::typed_result(outcome, source.data(), shape,
                              [] { return detail::after_squeeze(detail::layout_of<Extents, Order>, Axis); });
}

/// Repeats axes of size 1, and adds new ones in front, with a stride of 0. A size of -1 keeps its axis as it is.
/// @return A `result`.
template <class T, class Extents, class Order, index_t... Sizes>
TENLAY_ALWAYS_INLINE constexpr auto broadcast(const view<T, Extents, Order>& source,
                                              const extents<Sizes...>& sizes) noexcept {
  constexpr int rank = sizeof...(Sizes);
  static_assert(detail::may_broadcast(Extents::static_sizes, {Sizes...}),
                "tenlay: broadcast can only add axes in front, and stretch those of size 1");
  detail::geometry<rank> shape(source, Extents::rank);
  const status outcome = shape.broadcast(detail::size_list(sizes).values, rank);
  return detail::typed_result(outcome, source.data(), shape,
                              [] { return detail::after_broadcast(detail::layout_of<Extents, Order>, {Sizes...}); });
}

/// Joins axes First to Last, by default all, into one. @return A `result`.
template <int First = 0, int Last = -1, class T, class Extents, class Order>
TENLAY_ALWAYS_INLINE constexpr auto flatten(const view<T, Extents, Order>& source) noexcept {
  constexpr int last = Last < 0 ? Extents::rank + Last : Last;
  static_assert(First >= 0 && First <= last && last < Extents::rank,
                "tenlay: flatten needs a range of the view's axes");
  constexpr status at_best = detail::check_flatten(detail::layout_of<Extents, Order>, First, last, 1);
  detail::axes_in_the_way<at_best.axis(), at_best.other_axis()>();

  constexpr auto describe = [] { return detail::after_flatten(detail::layout_of<Extents, Order>, First, last); };
  detail::geometry<Extents::rank> shape(source, Extents::rank);
  constexpr bool always_possible = describe().dense;
  const status outcome = always_possible || shape.empty() ? status() : shape.check_joined(First, last);
  shape.join(First, last);
  return detail::typed_result(outcome, source.data(), shape, describe);
}

/// Cuts one axis into several, outermost first. One of their sizes may be -1. @return A `result`.
template <int Axis, class T, class Extents, class Order, index_t... Sizes>
TENLAY_ALWAYS_INLINE constexpr auto split(const view<T, Extents, Order>& source,
                                          const extents<Sizes...>& sizes) noexcept {
  constexpr int count = sizeof...(Sizes);
  detail::require_axis<Axis, Extents::rank>();
  static_assert(count > 0 && Extents::rank + count - 1 <= max_rank,
                "tenlay: split needs at least one size, and room for the new axes");
  static_assert(detail::counts_may_agree({Extents::static_sizes[Axis]}, {Sizes...}),
                "tenlay: the new sizes must multiply to that of the axis");
  detail::size_list parts(sizes);
  detail::geometry<Extents::rank + count - 1> shape(source, Extents::rank);
  const status outcome = detail::settle_sizes(parts.values, count, source.size(Axis));
  shape.split(Axis, parts.values, count);
  return detail::typed_result(outcome, source.data(), shape,
                              [] { return detail::after_split(detail::layout_of<Extents, Order>, Axis, {Sizes...}); });
}

/// New logical sizes for the same row-major sequence of elements, as torch.Tensor.view gives. One size may be -1.
/// @return A `result`, which names two axes if their layout would force a copy.
template <class T, class Extents, class Order, index_t... Sizes>
TENLAY_ALWAYS_INLINE constexpr auto reshape(const view<T, Extents, Order>& source,
                                            const extents<Sizes...>& sizes) noexcept {
  constexpr int rank = sizeof...(Sizes);
  static_assert(detail::counts_may_agree(Extents::static_sizes, {Sizes...}),
                "tenlay: a reshape must keep the element count");
  constexpr auto foresee = [] { return detail::after_reshape(detail::layout_of<Extents, Order>, {Sizes...}); };
  detail::axes_in_the_way<foresee().possible.axis(), foresee().possible.other_axis()>();

  detail::size_list new_sizes(sizes);
  status outcome;
  if constexpr (Extents::dynamic_rank > 0) outcome = detail::check_sizes(source.sizes());
  if constexpr (Extents::dynamic_rank > 0 || extents<Sizes...>::dynamic_rank > 0) {
    if (outcome.ok()) outcome = detail::settle_sizes(new_sizes.values, rank, source.element_count());
  }
  constexpr auto describe = [] { return detail::after_reshape(detail::layout_of<Extents, Order>, {Sizes...}).layout; };
  if constexpr (describe().dense) {
    return detail::typed_result(outcome, source.data(), detail::geometry<rank>(new_sizes, rank), describe);
  } else {
    detail::geometry<detail::larger(rank, Extents::rank)> shape(source, Extents::rank);
    if (outcome.ok()) outcome = shape.reshape(new_sizes.values, rank);
    return detail::typed_result(outcome, source.data(), shape, describe);
  }
}

/// `reshape`, `split` and `broadcast`, with sizes that are all dynamic.
template <class T, class Extents, class Order, class... Integers,
          std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
TENLAY_ALWAYS_INLINE constexpr auto reshape(const view<T, Extents, Order>& source, Integers... sizes) noexcept {
  return reshape(source, dextents<sizeof...(Integers)>(sizes...));
}
template <int Axis, class T, class Extents, class Order, class... Integers,
          std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
TENLAY_ALWAYS_INLINE constexpr auto split(const view<T, Extents, Order>& source, Integers... sizes) noexcept {
  return split<Axis>(source, dextents<sizeof...(Integers)>(sizes...));
}
template <class T, class Extents, class Order, class... Integers,
          std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
TENLAY_ALWAYS_INLINE constexpr auto broadcast(const view<T, Extents, Order>& source, Integers... sizes) noexcept {
  return broadcast(source, dextents<sizeof...(Integers)>(sizes...));
}

/// Declares an order that the strides admit: for a strided view, or where two orders differ only in size-1 axes.
template <class NewOrder, class T, class Extents, class Order>
constexpr result<view<T, Extents, NewOrder>> with_order(const view<T, Extents, Order>& source) noexcept {
  static_assert(NewOrder::rank == Extents::rank, "tenlay: the order and the view differ in rank");
  static_assert(detail::may_admit(detail::layout_of<Extents, Order>, NewOrder::axes),
                "tenlay: the two orders put elements at different addresses; use copy to change the layout");
  TENLAY_TRY(detail::check_dense_in(source.sizes(), source.strides(), NewOrder::axes));
  return view<T, Extents, NewOrder>(source.data(), source.extents());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

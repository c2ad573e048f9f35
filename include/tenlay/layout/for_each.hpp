#pragma once

#include <type_traits>
#include <utility>

#include "tenlay/layout/view.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// One view's place in a walk.
template <class View>
struct cursor {
  const View& source;
  typename View::element_type* at;
};

/// The axes from outermost to innermost, and which of them run backward in memory.
template <int Rank>
struct walk_order {
  int axes[static_cast<std::size_t>(Rank + 1)] = {};
  bool backward[static_cast<std::size_t>(Rank + 1)] = {};
};

template <class View>
constexpr walk_order<View::rank> memory_order(const View& first) noexcept {
  walk_order<View::rank> walk;
  // The stride of a size-1 axis means nothing; such an axis goes outermost, where it costs least.
  const auto step = [&](int axis) { return first.size(axis) == 1 ? PTRDIFF_MAX : magnitude(first.stride(axis)); };
  for (int axis = 0; axis < View::rank; ++axis) {
    int place = axis;
    for (; place > 0 && step(walk.axes[place - 1]) < step(axis); --place) walk.axes[place] = walk.axes[place - 1];
    walk.axes[place] = axis;
    walk.backward[axis] = first.stride(axis) < 0;
  }
  return walk;
}

template <int Depth, class Body, class First, class... Rest>
TENLAY_ALWAYS_INLINE constexpr void walk_axes(const walk_order<First::rank>& walk, Body& body, cursor<First> first,
                                              cursor<Rest>... rest) {
  if constexpr (Depth == First::rank) {
    body(*first.at, *rest.at...);
  } else {
    int axis = walk.axes[Depth];
    if constexpr (!First::is_strided) axis = static_cast<int>(First::order_type::axes[Depth]);
    const index_t size = first.source.size(axis);
    for (index_t step = 0; step < size; ++step) {
      const index_t i = First::is_strided && walk.backward[axis] ? size - 1 - step : step;
      walk_axes<Depth + 1>(walk, body, cursor<First>{first.source, first.at + i * first.source.stride(axis)},
                           cursor<Rest>{rest.source, rest.at + i * rest.source.stride(axis)}...);
    }
  }
}

/// Checks that `other` can be walked in step with `first`, which may be the same view.
template <class First, class Other>
TENLAY_ALWAYS_INLINE constexpr status check_walkable(const First& first, const Other& other) noexcept {
  checked count = 1;
  TENLAY_UNROLL
  for (int axis = 0; axis < First::rank; ++axis) {
    const index_t size = other.size(axis);
    if (size < 0) return status(errc::invalid_argument, "a size is negative").at_axis(axis).got(size);
    if (size != first.size(axis))
      return status(errc::shape_mismatch, "wrong size").at_axis(axis).expecting(first.size(axis)).got(size);
    count *= size;
  }
  if (count.overflowed()) return {errc::overflow, "the element count overflows"};
  if (other.data() == nullptr && count.value() > 0) return {errc::null_pointer, "the data pointer is null"};
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Calls body(first(i...), rest(i...)...) for every index, in the order in which `first` lies in memory.
/// Views of one dim order are walked as flat arrays.
/// @return `errc::shape_mismatch` if the sizes differ. Then `body` is never called.
template <class Body, class T, class Extents, class Order, class... Views>
TENLAY_ALWAYS_INLINE constexpr status for_each(Body&& body, const view<T, Extents, Order>& first,
                                               const Views&... rest) {
  using first_view = view<T, Extents, Order>;
  static_assert((detail::sizes_may_agree(Extents::static_sizes, Views::extents_type::static_sizes) && ...),
                "tenlay: for_each needs the same rank and logical sizes in every view");
  status outcome = detail::check_walkable(first, first);
  ((outcome = outcome.ok() ? detail::check_walkable(first, rest) : outcome), ...);
  const index_t count = first.element_count();
  if (!outcome.ok() || count == 0) return outcome;

  if constexpr (!first_view::is_strided && (std::is_same_v<Order, typename Views::order_type> && ...)) {
    for (index_t i = 0; i < count; ++i) body(first.data()[i], rest.data()[i]...);
  } else {
    detail::walk_axes<0>(first_view::is_strided ? detail::memory_order(first) : detail::walk_order<Extents::rank>(),
                         body, detail::cursor<first_view>{first, first.data()},
                         detail::cursor<Views>{rest, rest.data()}...);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

// From a view's type to a `known_layout` and back.
#pragma once

#include <type_traits>
#include <utility>

#include "tenlay/layout/detail/known_layout.hpp"
#include "tenlay/layout/view.hpp"

namespace tenlay::detail {

template <class Extents, class Order>
inline constexpr known_layout layout_of{Extents::static_sizes, Order::axes, true};
template <class Extents>
inline constexpr known_layout layout_of<Extents, strided>{Extents::static_sizes, contiguous_order(Extents::rank),
                                                          false};

template <class T, class Extents, class Order>
struct view_type_parts {
  using type = view<T, Extents, Order>;
};

inline namespace TENLAY_ISA_KEY {

/// The sizes of an `extents`, where they can be changed. Its strides are for a dense type to ignore.
template <class Extents>
struct size_list {
  constexpr explicit size_list(const Extents& sizes) noexcept {
    TENLAY_UNROLL
    for (int axis = 0; axis < Extents::rank; ++axis) values[axis] = sizes[axis];
  }
  constexpr index_t size(int axis) const noexcept { return values[axis]; }
  static constexpr index_t stride(int /*axis*/) noexcept { return 0; }

  index_t values[static_cast<std::size_t>(Extents::rank + 1)] = {};
};

template <class T, class Describe, int... Axes>
constexpr auto view_type_for(Describe describe, std::integer_sequence<int, Axes...> /*axes*/) noexcept {
  constexpr known_layout layout = describe();
  using new_order = std::conditional_t<layout.dense, order<static_cast<int>(layout.order[Axes])...>, strided>;
  return view_type_parts<T, extents<static_cast<index_t>(layout.sizes[Axes])...>, new_order>();
}

/// The view of `shape` whose type says all that `describe()` knows. A lambda is how C++17 passes such a constant.
template <class T, int Capacity, class Describe>
TENLAY_ALWAYS_INLINE constexpr auto typed_view(T* data, const geometry<Capacity>& shape, Describe describe) noexcept {
  constexpr int rank = describe().sizes.size();
  using type = typename decltype(view_type_for<T>(describe, std::make_integer_sequence<int, rank>()))::type;
  // No part of the view in a failed result may seem to have data.
  return type(unchecked, data == nullptr ? data : data + shape.start(), shape.sizes, shape.strides);
}

/// The same, or `outcome` if that is a failure.
template <class T, int Capacity, class Describe>
TENLAY_ALWAYS_INLINE constexpr auto typed_result(const status& outcome, T* data, const geometry<Capacity>& shape,
                                                 Describe describe) noexcept {
  using checked_view = result<decltype(typed_view(data, shape, describe))>;
  return outcome.ok() ? checked_view(typed_view(data, shape, describe)) : checked_view(outcome);
}

template <int Axis, int Rank>
constexpr void require_axis() noexcept {
  static_assert(Axis >= 0 && Axis < Rank, "tenlay: the view has no such axis");
}

/// The compiler prints the two axes as it names this function.
template <std::int64_t Outer, std::int64_t Inner>
constexpr void axes_in_the_way() noexcept {
  static_assert(
      Outer == status::none,
      "tenlay: this reshape needs a copy: it joins axes that are not adjacent in memory; see axes_in_the_way<>");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

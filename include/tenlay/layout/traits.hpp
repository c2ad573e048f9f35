// What a view's type proves about its layout, for static_assert. Axes whose size is statically 1 do not count.
#pragma once

#include <type_traits>

#include "tenlay/layout/detail/result_types.hpp"

namespace tenlay {
namespace detail {

/// Takes a view or an owning tensor, or a reference to one.
template <class View, class Plain = std::remove_cv_t<std::remove_reference_t<View>>>
inline constexpr const known_layout& layout_of_view =
    layout_of<typename Plain::extents_type, typename Plain::order_type>;

inline namespace TENLAY_ISA_KEY {

constexpr bool always_admits(const known_layout& layout, const dims& order) noexcept {
  return layout.dense && orders_equivalent(example_tensor(layout, 2).sizes, layout.order, order);
}

constexpr bool always_compatible(known_layout a, const known_layout& b) noexcept {
  if (!b.dense || !sizes_may_agree(a.sizes, b.sizes)) return false;
  for (int axis = 0; axis < a.sizes.size(); ++axis) a.sizes[axis] = larger(a.sizes[axis], b.sizes[axis]);
  return always_admits(a, b.order);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// It has an order, so its elements fill one block with no gap or repeat.
template <class View>
inline constexpr bool is_dense_v = detail::layout_of_view<View>.dense;

/// Its elements are where `Order` would put them.
template <class View, class Order>
inline constexpr bool is_in_order_v = detail::always_admits(detail::layout_of_view<View>, Order::axes);

/// Its elements are in row-major sequence.
template <class View>
inline constexpr bool is_contiguous_v =
    detail::always_admits(detail::layout_of_view<View>, contiguous_order(detail::layout_of_view<View>.sizes.size()));

/// Of rank 3 or more, with axis 1 innermost and the rest in sequence.
template <class View>
inline constexpr bool is_channels_last_v =
    detail::layout_of_view<View>.sizes.size() >= 3 &&
    detail::always_admits(detail::layout_of_view<View>, channels_last_order(detail::layout_of_view<View>.sizes.size()));

/// Given equal sizes, the two put every index at the same element offset. Element types are not compared.
template <class A, class B>
inline constexpr bool is_layout_compatible_v = detail::always_compatible(detail::layout_of_view<A>,
                                                                         detail::layout_of_view<B>);

}  // namespace tenlay

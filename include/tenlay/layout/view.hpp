#pragma once

#include <type_traits>
#include <utility>

#include "tenlay/layout/extents.hpp"
#include "tenlay/layout/order.hpp"

#if defined(TENLAY_CHECK_BOUNDS) && !defined(TENLAY_ON_BAD_INDEX)
#include <cstdio>
#include <cstdlib>
#define TENLAY_ON_BAD_INDEX(axis, index, size) \
  (std::fprintf(stderr, "tenlay: index %td is outside axis %d, whose size is %td\n", index, axis, size), std::abort())
#endif

namespace tenlay {

/// A pointer to a tensor's elements, with its logical sizes and its dim order in the type. It owns nothing.
///
/// Making one cannot fail, so operators check the views that they are given.
/// @tparam Order An `order<...>` for dense storage, or `strided`.
template <class T, class Extents, class Order = contiguous<Extents::rank>>
class view {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using extents_type = Extents;
  using order_type = Order;
  static constexpr int rank = Extents::rank;
  static constexpr bool is_strided = std::is_same_v<Order, strided>;

 private:
  template <class U, class OtherExtents, class OtherOrder>
  static constexpr bool converts_from = std::is_convertible_v<U (*)[], T (*)[]> &&  // T is U, or U with const.
                                        (is_strided || std::is_same_v<Order, OtherOrder>)&&detail::sizes_always_fit(
                                            OtherExtents::static_sizes, Extents::static_sizes);

  static constexpr bool ranks_agree = [] {
    if constexpr (is_strided) {
      return true;
    } else {
      return Order::rank == rank;
    }
  }();
  static_assert(ranks_agree, "tenlay: the extents and the order of a view differ in rank");

 public:
  TENLAY_KEYED constexpr view() noexcept = default;

  /// A dense view, from its dynamic sizes in logical order.
  template <class... Integers, std::enable_if_t<!is_strided && sizeof...(Integers) == Extents::dynamic_rank &&
                                                    detail::are_integers<Integers...>,
                                                int> = 0>
  TENLAY_KEYED constexpr explicit view(T* data, Integers... sizes) noexcept : data_(data), extents_(sizes...) {}

  /// A dense view, from all its sizes.
  TENLAY_KEYED constexpr view(T* data, const Extents& sizes) noexcept : data_(data), extents_(sizes) {
    static_assert(!is_strided, "tenlay: a strided view needs its strides");
  }

  /// A strided view. Strides count elements and may be 0 or negative; `data` points at index (0, ..., 0).
  template <std::size_t Count>
  TENLAY_KEYED constexpr view(T* data, const Extents& sizes, const index_t (&strides)[Count]) noexcept
      : data_(data), extents_(sizes) {
    static_assert(is_strided, "tenlay: only a strided view takes strides; a dense one gets them from its order");
    static_assert(Count == rank, "tenlay: a strided view needs one stride for each axis");
    set_strides(strides);
  }

  /// From all the sizes and strides. @pre they agree with whatever the type fixes.
  template <class Integer>
  TENLAY_KEYED constexpr view(detail::unchecked_t tag, T* data, const Integer* sizes, const Integer* strides) noexcept
      : data_(data), extents_(tag, sizes) {
    set_strides(strides);
  }

  /// A view converts implicitly to one that promises less: const elements, dynamic sizes, or strides for an order.
  template <class U, class OtherExtents, class OtherOrder,
            std::enable_if_t<converts_from<U, OtherExtents, OtherOrder>, int> = 0>
  TENLAY_KEYED constexpr view(const view<U, OtherExtents, OtherOrder>& other) noexcept
      : view(other, std::make_integer_sequence<int, rank>()) {}

  /// Here only to explain the error. Where more than the order differs, it would make overloads on the order ambiguous.
  template <int... Axes, std::enable_if_t<!is_strided && !std::is_same_v<order<Axes...>, Order>, int> = 0>
  view(const view<T, Extents, order<Axes...>>& wrong_dim_order_use_copy_to_change_it) = delete;

  TENLAY_KEYED constexpr T* data() const noexcept { return data_; }
  TENLAY_KEYED constexpr const Extents& extents() const noexcept { return extents_; }

  /// @pre 0 <= axis < rank, here and in `stride`.
  TENLAY_KEYED constexpr index_t size(int axis) const noexcept { return extents_[axis]; }

  /// In elements. For dense strides a size of 0 counts as 1, as in PyTorch.
  TENLAY_KEYED constexpr index_t stride([[maybe_unused]] int axis) const noexcept {
    if constexpr (rank == 0) {
      return 0;
    } else if constexpr (is_strided) {
      return strides_.values[axis];
    } else {
      index_t product = 1;
      TENLAY_UNROLL
      for (int i = rank - 1; i > 0; --i) {
        const auto inner = static_cast<int>(Order::axes[i]);
        if (inner == axis) break;
        product = detail::wrapping_product(product, detail::larger<index_t>(size(inner), 1));
      }
      return product;
    }
  }

  TENLAY_KEYED constexpr index_t element_count() const noexcept {
    index_t count = 1;
    TENLAY_UNROLL
    for (int axis = 0; axis < rank; ++axis) count = detail::wrapping_product(count, size(axis));
    return count;
  }

  TENLAY_KEYED constexpr dims sizes() const noexcept { return sizes(std::make_integer_sequence<int, rank>()); }

  TENLAY_KEYED constexpr dims strides() const noexcept { return strides(std::make_integer_sequence<int, rank>()); }

  /// The element at a logical index, whatever the order.
  template <class... Integers>
  TENLAY_KEYED constexpr T& operator()(Integers... indices) const noexcept {
    static_assert(sizeof...(Integers) == rank, "tenlay: a view takes one index for each axis");
    static_assert(detail::are_integers<Integers...>, "tenlay: indices must be integers");
    const index_t at[] = {static_cast<index_t>(indices)..., 0};
#ifdef TENLAY_CHECK_BOUNDS
    for (int axis = 0; axis < rank; ++axis) {
      if (at[axis] < 0 || at[axis] >= size(axis)) TENLAY_ON_BAD_INDEX(axis, at[axis], size(axis));
    }
#endif
    return data_[offset(at, std::make_integer_sequence<int, rank>())];
  }

 private:
  template <class Other, int... Axes>
  TENLAY_KEYED constexpr view(const Other& other, std::integer_sequence<int, Axes...> /*axes*/) noexcept
      : data_(other.data()) {
    const index_t all_sizes[] = {other.size(Axes)..., 0};
    const index_t all_strides[] = {other.stride(Axes)..., 0};
    extents_ = Extents(detail::unchecked, all_sizes);
    set_strides(all_strides);
  }

  template <int... Axes>
  TENLAY_KEYED constexpr dims sizes(std::integer_sequence<int, Axes...> /*axes*/) const noexcept {
    const index_t all[] = {size(Axes)..., 0};
    return {all, rank};
  }
  template <int... Axes>
  TENLAY_KEYED constexpr dims strides(std::integer_sequence<int, Axes...> /*axes*/) const noexcept {
    const index_t all[] = {stride(Axes)..., 0};
    return {all, rank};
  }

  template <class Integer>
  TENLAY_KEYED constexpr void set_strides([[maybe_unused]] const Integer* all) noexcept {
    if constexpr (is_strided && rank > 0) {
      TENLAY_UNROLL
      for (int axis = 0; axis < rank; ++axis) strides_.values[axis] = static_cast<index_t>(all[axis]);
    }
  }

  template <int... Positions>
  TENLAY_KEYED constexpr index_t offset([[maybe_unused]] const index_t* at,
                                        std::integer_sequence<int, Positions...> /*positions*/) const noexcept {
    index_t sum = 0;
    if constexpr (is_strided) {
      ((sum += at[Positions] * stride(Positions)), ...);
    } else {
      [[maybe_unused]] constexpr int axes[] = {static_cast<int>(Order::axes[Positions])..., 0};
      ((sum = sum * size(axes[Positions]) + at[axes[Positions]]), ...);
    }
    return sum;
  }

  T* data_ = nullptr;
  TENLAY_NO_UNIQUE_ADDRESS Extents extents_;
  TENLAY_NO_UNIQUE_ADDRESS detail::index_array<is_strided ? rank : 0, strided> strides_{};
};

namespace detail {

/// It has no data. Its dynamic sizes are negative, since a view with no elements needs none.
template <class T, class Extents, class Order>
struct failed_value<view<T, Extents, Order>> {
  TENLAY_KEYED static constexpr view<T, Extents, Order> get() noexcept {
    index_t sizes[static_cast<std::size_t>(Extents::rank + 1)] = {};
    for (index_t& size : sizes) size = failed_size;
    return {unchecked, nullptr, sizes, sizes};
  }
};

}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// A dense view from its logical sizes: N,C,H,W for `nchw` and `nhwc` alike.
template <class Order, class T, class... Integers>
constexpr view<T, dextents<Order::rank>, Order> make_view(T* data, Integers... sizes) noexcept {
  static_assert(sizeof...(Integers) == Order::rank, "tenlay: make_view takes one size for each axis of the order");
  return view<T, dextents<Order::rank>, Order>(data, sizes...);
}

/// A dense view from its sizes as they lie in memory, outermost first: N,H,W,C for `nhwc`.
template <class Order, class T, class... Integers>
constexpr view<T, dextents<Order::rank>, Order> from_physical(T* data, Integers... sizes) noexcept {
  static_assert(sizeof...(Integers) == Order::rank, "tenlay: from_physical takes one size for each axis of the order");
  const index_t physical[] = {detail::to_index(sizes)..., 0};
  index_t logical[sizeof...(Integers) + 1] = {};
  TENLAY_UNROLL
  for (int i = 0; i < Order::rank; ++i) logical[Order::axes[i]] = physical[i];
  return {data, dextents<Order::rank>(detail::unchecked, logical)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

// Dim orders as types.
#pragma once

#include <utility>

#include "tenlay/layout/dim_order.hpp"

namespace tenlay {

/// Dense storage with the logical axes laid out in this sequence, outermost first.
template <int... Axes>
struct order {
  static constexpr int rank = sizeof...(Axes);
  static constexpr dims axes{Axes...};

  static_assert(rank <= max_rank, "tenlay: the order has more than TENLAY_MAX_RANK axes");
  static_assert(rank > max_rank || check_dim_order(axes, rank).ok(),
                "tenlay: an order must name each axis from 0 to rank - 1 exactly once");
};

/// Stands in place of an order for a view that carries a stride for each axis. It may have gaps or repeats.
struct strided {};

namespace detail {

template <class Sequence>
struct order_from_sequence;
template <int... Axes>
struct order_from_sequence<std::integer_sequence<int, Axes...>> {
  using type = order<Axes...>;
};

template <class Sequence>
struct channels_last_from_sequence;
template <int... Spatial>
struct channels_last_from_sequence<std::integer_sequence<int, Spatial...>> {
  using type = order<0, (Spatial + 2)..., 1>;
};

}  // namespace detail

/// Row-major.
template <int Rank>
using contiguous = typename detail::order_from_sequence<std::make_integer_sequence<int, Rank>>::type;

/// Axis 1 innermost, and the others in their logical sequence.
template <int Rank>
using channels_last = typename detail::channels_last_from_sequence<std::make_integer_sequence<int, Rank - 2>>::type;

// An order knows positions, not meanings: nchw and oihw are both contiguous<4>.

/// For logical sizes N,C,W.
using ncw = order<0, 1, 2>;
using nwc = order<0, 2, 1>;

/// For logical sizes C,H,W.
using chw = order<0, 1, 2>;
using hwc = order<1, 2, 0>;

/// For logical sizes N,C,H,W.
using nchw = order<0, 1, 2, 3>;
using nhwc = order<0, 2, 3, 1>;

/// For logical sizes N,C,D,H,W.
using ncdhw = order<0, 1, 2, 3, 4>;
using ndhwc = order<0, 2, 3, 4, 1>;

/// For logical sizes O,I,H,W.
using oihw = order<0, 1, 2, 3>;
using ohwi = order<0, 2, 3, 1>;
using hwio = order<2, 3, 1, 0>;

}  // namespace tenlay

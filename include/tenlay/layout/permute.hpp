#pragma once

#include "tenlay/layout/view.hpp"

namespace tenlay {
namespace detail {

template <class Order, class Permutation>
struct permuted_order {
  using type = strided;
};
template <int... Axes, class Permutation>
struct permuted_order<order<Axes...>, Permutation> {
  using type = order<static_cast<int>(inverted(Permutation::axes)[Axes])...>;
};

}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The same elements with axis i of the result being axis Axes[i] of `source`, as in PyTorch. Moves nothing.
template <int... Axes, class T, class Extents, class Order>
constexpr auto permute(const view<T, Extents, Order>& source) noexcept {
  constexpr bool valid = check_dim_order({Axes...}, Extents::rank).ok();
  static_assert(valid, "tenlay: permute must name each axis of the view exactly once");
  if constexpr (valid) {
    using new_extents = extents<static_cast<index_t>(Extents::static_sizes[Axes])...>;
    using new_order = typename detail::permuted_order<Order, order<Axes...>>::type;
    const index_t sizes[] = {source.size(Axes)..., 0};
    const index_t strides[] = {source.stride(Axes)..., 0};
    return view<T, new_extents, new_order>(detail::unchecked, source.data(), sizes, strides);
  } else {
    return source;
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

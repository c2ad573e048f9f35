// std::mdspan, both ways. Where the standard library has none, this header is empty and TENLAY_WITH_MDSPAN is 0.
#pragma once

#if __cplusplus > 202002L && __has_include(<mdspan>)
#include <array>
#include <mdspan>
#endif

#include "tenlay/layout/algebra.hpp"

#ifdef __cpp_lib_mdspan
/// 0 where the standard library has no mdspan.
#define TENLAY_WITH_MDSPAN 1

namespace tenlay {
namespace detail {

template <class Sequence>
struct reversed_from_sequence;
template <int... Axes>
struct reversed_from_sequence<std::integer_sequence<int, Axes...>> {
  using type = order<(static_cast<int>(sizeof...(Axes)) - 1 - Axes)...>;
};

template <int Rank>
using column_major = typename reversed_from_sequence<std::make_integer_sequence<int, Rank>>::type;

/// One element, and no data.
template <class T, class Extents>
struct failed_value<std::mdspan<T, Extents, std::layout_stride>> {
  TENLAY_KEYED static constexpr std::mdspan<T, Extents, std::layout_stride> get() noexcept {
    std::array<index_t, Extents::rank()> ones{};
    ones.fill(1);
    return {nullptr, {Extents(ones), ones}};
  }
};

inline namespace TENLAY_ISA_KEY {

/// What layout_stride requires: positive strides, each at least the whole span of the next smaller one.
constexpr status check_nested_strides(const dims& sizes, const dims& strides) noexcept {
  TENLAY_TRY(check_sizes(sizes));
  const dims order = sorted_by_falling_stride(without_size_one_axes(contiguous_order(sizes.size()), sizes), strides);
  std::int64_t least = 1;
  for (int i = order.size() - 1; i >= 0 && !has_no_elements(sizes); --i) {
    if (strides[order[i]] < least) {
      return status(errc::layout_mismatch, "layout_stride allows no reversed, repeated or interleaved axis")
          .at_axis(order[i])
          .got(strides[order[i]]);
    }
    least = saturating_product(strides[order[i]], sizes[order[i]]);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Static sizes stay static. layout_right and layout_left become orders, and any other strided layout `strided`.
template <class T, class Index, std::size_t... Sizes, class Layout>
constexpr auto from_mdspan(const std::mdspan<T, std::extents<Index, Sizes...>, Layout>& span) noexcept {
  static_assert(std::remove_reference_t<decltype(span)>::is_always_strided(),
                "tenlay: this mdspan layout has no strides");
  constexpr int rank = sizeof...(Sizes);
  using new_order = std::conditional_t<
      std::is_same_v<Layout, std::layout_right>, contiguous<rank>,
      std::conditional_t<std::is_same_v<Layout, std::layout_left>, detail::column_major<rank>, strided>>;
  using new_extents = extents<(Sizes == std::dynamic_extent ? dynamic : static_cast<index_t>(Sizes))...>;

  index_t sizes[rank + 1] = {};
  index_t strides[rank + 1] = {};
  if constexpr (rank > 0) {
    for (std::size_t axis = 0; axis < sizeof...(Sizes); ++axis) {
      sizes[axis] = detail::to_index(span.extent(axis));
      strides[axis] = detail::to_index(span.stride(axis));
    }
  }
  // A layout of the user's own may put the first element anywhere.
  T* const first =
      span.empty() || span.data_handle() == nullptr ? span.data_handle() : &span[std::array<Index, rank>{}];
  return view<T, new_extents, new_order>(detail::unchecked, first, sizes, strides);
}

/// Row-major and column-major orders become layout_right and layout_left, and the rest layout_stride.
/// @return For a dense view, the mdspan. For a strided one, a `result` with dynamic sizes: layout_stride allows no
///         reversed axis, no broadcast and no overlap.
template <class T, index_t... Sizes, class Order>
constexpr auto to_mdspan(const view<T, extents<Sizes...>, Order>& source) noexcept {
  constexpr int rank = sizeof...(Sizes);
  // A result needs a value for failure, which an mdspan has only if its sizes are dynamic.
  using new_extents =
      std::extents<index_t, (Sizes == dynamic || std::is_same_v<Order, strided> ? std::dynamic_extent
                                                                                : static_cast<std::size_t>(Sizes))...>;
  std::array<index_t, rank> sizes{};
  std::array<index_t, rank> strides{};
  for (int axis = 0; axis < rank; ++axis) {
    // The view of a failed result becomes a span with elements and no data, which is refused on the way back.
    sizes[static_cast<std::size_t>(axis)] = source.size(axis) < 0 ? 1 : source.size(axis);
    strides[static_cast<std::size_t>(axis)] = source.is_strided && source.size(axis) == 1 ? 1 : source.stride(axis);
  }
  // No element uses the strides of an empty view, but layout_stride wants them nested all the same.
  if (source.is_strided && source.element_count() == 0) {
    const dims nested = detail::dense_strides(source.sizes(), contiguous_order(rank));
    for (int axis = 0; axis < rank; ++axis)
      strides[static_cast<std::size_t>(axis)] = static_cast<index_t>(nested[axis]);
  }

  using strided_span = std::mdspan<T, new_extents, std::layout_stride>;
  if constexpr (rank == 0 || std::is_same_v<Order, contiguous<rank>>) {
    return std::mdspan<T, new_extents>(source.data(), sizes);
  } else if constexpr (std::is_same_v<Order, detail::column_major<rank>>) {
    return std::mdspan<T, new_extents, std::layout_left>(source.data(), sizes);
  } else if constexpr (!std::is_same_v<Order, strided>) {
    return strided_span(source.data(), {new_extents(sizes), strides});
  } else {
    using checked_span = result<strided_span>;
    const status fits = detail::check_nested_strides(source.sizes(), {strides.data(), rank});
    return fits.ok() ? checked_span(strided_span(source.data(), {new_extents(sizes), strides})) : checked_span(fits);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#else
#define TENLAY_WITH_MDSPAN 0
#endif

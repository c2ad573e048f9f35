// Dim orders as run-time values. A dim order lists the logical axes from outermost to innermost in memory.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/sizes.hpp"
#include "tenlay/core/result.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// Checks that `order` holds each of 0 .. rank - 1 once. Serves for permutations too.
constexpr status check_dim_order(const dims& order, int rank) noexcept {
  TENLAY_TRY(order.check());
  if (order.size() != rank) {
    return status(errc::rank_mismatch, "needs one entry for each axis").expecting(rank).got(order.size());
  }
  std::uint32_t seen = 0;
  for (const std::int64_t axis : order) {
    if (axis < 0 || axis >= rank) return status(errc::invalid_argument, "names an axis that does not exist").got(axis);
    if ((seen >> axis & 1U) != 0) return status(errc::invalid_argument, "names an axis twice").at_axis(axis);
    seen |= std::uint32_t{1} << axis;
  }
  return {};
}

/// 0, 1, ..., rank - 1.
constexpr dims contiguous_order(int rank) noexcept {
  dims order;
  for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
  return order;
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Sound sizes, and a stride for each.
constexpr status check_strides(const dims& sizes, const dims& strides) noexcept {
  TENLAY_TRY(check_sizes(sizes).about("sizes"));
  TENLAY_TRY(strides.check().about("strides"));
  if (strides.size() == sizes.size()) return {};
  return status(errc::rank_mismatch, "needs one entry for each axis")
      .about("strides")
      .expecting(sizes.size())
      .got(strides.size());
}

/// @pre `order` is a dim order for `sizes`. Strides wrap if the sizes fail `check_sizes`.
constexpr dims dense_strides(const dims& sizes, const dims& order) noexcept {
  dims strides = sizes;
  std::int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    strides[order[i]] = stride;
    stride = wrapping_product(stride, larger<std::int64_t>(sizes[order[i]], 1));
  }
  return strides;
}

/// Checks that the strides put each element where `order` would. The stride of a size-1 axis is free.
/// @pre `order` is a dim order for `sizes`.
constexpr status check_dense_in(const dims& sizes, const dims& strides, const dims& order) noexcept {
  if (has_no_elements(sizes)) return {};
  const dims dense = dense_strides(sizes, order);
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] != 1 && strides[axis] != dense[axis]) {
      return status(errc::layout_mismatch, "a stride is not that of the wanted dim order")
          .at_axis(axis)
          .expecting(dense[axis])
          .got(strides[axis]);
    }
  }
  return {};
}

/// result[i] = values[permutation[i]].
constexpr dims gathered(const dims& values, const dims& permutation) noexcept {
  dims result;
  for (const std::int64_t axis : permutation) result.push_back(values[axis]);
  return result;
}

/// @pre `permutation` is one.
constexpr dims inverted(const dims& permutation) noexcept {
  dims inverse = permutation;
  for (int i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  return inverse;
}

/// The entries of `order` that name an axis whose size is not 1.
constexpr dims without_size_one_axes(const dims& order, const dims& sizes) noexcept {
  dims kept;
  for (const std::int64_t axis : order) {
    if (sizes[axis] != 1) kept.push_back(axis);
  }
  return kept;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// 0, 2, ..., rank - 1, 1. Below rank 3 it is the contiguous order.
constexpr dims channels_last_order(int rank) noexcept {
  dims order;
  for (int i = 0; i < rank; ++i) order.push_back(i == 0 ? 0 : i + 1 < rank ? i + 1 : 1);
  return order;
}

/// The permutation that undoes this one. A contiguous tensor, permuted by p, has the dim order invert_order(p).
constexpr result<dims> invert_order(const dims& order) noexcept {
  TENLAY_TRY(check_dim_order(order, order.size()).about("dim order"));
  return detail::inverted(order);
}

/// The one permutation that does `first` and then `second`.
constexpr result<dims> compose_orders(const dims& first, const dims& second) noexcept {
  TENLAY_TRY(check_dim_order(first, first.size()).about("first order"));
  TENLAY_TRY(check_dim_order(second, first.size()).about("second order"));
  return detail::gathered(first, second);
}

/// The transpose that turns storage in order `from` into storage in order `to`, as a permutation of physical axes.
constexpr result<dims> permutation_between(const dims& from, const dims& to) noexcept {
  TENLAY_TRY(check_dim_order(from, from.size()).about("first order"));
  return compose_orders(detail::inverted(from), to);
}

/// A size of 0 counts as 1, so no stride is 0.
constexpr result<dims> strides_from_dim_order(const dims& sizes, const dims& order) noexcept {
  TENLAY_TRY(detail::check_sizes(sizes).about("sizes"));
  TENLAY_TRY(check_dim_order(order, sizes.size()).about("dim order"));
  return detail::dense_strides(sizes, order);
}

/// Whether the two orders put every element at the same address: they differ only in size-1 axes, or there are no
/// elements. False if either is not an order for `sizes`.
constexpr bool orders_equivalent(const dims& sizes, const dims& a, const dims& b) noexcept {
  if (!detail::check_sizes(sizes).ok()) return false;
  if (!check_dim_order(a, sizes.size()).ok() || !check_dim_order(b, sizes.size()).ok()) return false;
  return detail::has_no_elements(sizes) ||
         detail::without_size_one_axes(a, sizes) == detail::without_size_one_axes(b, sizes);
}

/// Whether a permuted copy from a contiguous tensor to a contiguous tensor is more than a memcpy. True if malformed.
constexpr bool permute_moves_data(const dims& sizes, const dims& permutation) noexcept {
  return !orders_equivalent(sizes, contiguous_order(sizes.size()), permutation);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

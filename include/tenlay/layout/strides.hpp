// What strides say about a dim order. They fix the sequence of the axes whose size is not 1, and nothing more.
#pragma once

#include <cstdint>

#include "tenlay/layout/dim_order.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// A stable sort, so axes of equal stride keep their sequence.
constexpr dims sorted_by_falling_stride(dims axes, const dims& strides) noexcept {
  for (int i = 1; i < axes.size(); ++i) {
    const std::int64_t axis = axes[i];
    int at = i;
    for (; at > 0 && strides[axes[at - 1]] < strides[axis]; --at) axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  return axes;
}

/// `expected`, with its size-1 axes left in their places and the others put in the sequence of their strides.
constexpr dims nearest_order(const dims& sizes, const dims& strides, dims expected) noexcept {
  if (has_no_elements(sizes)) return expected;
  const dims sorted = sorted_by_falling_stride(without_size_one_axes(expected, sizes), strides);
  for (int i = 0, next = 0; i < expected.size(); ++i) {
    if (sizes[expected[i]] != 1) expected[i] = sorted[next++];
  }
  return expected;
}

/// Whether strides leave this axis free to stand anywhere in the order.
constexpr bool is_free_axis(const dims& sizes, int axis) noexcept { return sizes[axis] == 1 || has_no_elements(sizes); }

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Succeeds if a tensor with these strides is dense in `order`. Otherwise names an axis whose stride differs.
constexpr status check_strides_admit(const dims& sizes, const dims& strides, const dims& order) noexcept {
  TENLAY_TRY(detail::check_strides(sizes, strides));
  TENLAY_TRY(check_dim_order(order, sizes.size()).about("dim order"));
  return detail::check_dense_in(sizes, strides, order);
}

/// `expected`, whenever the strides admit it. If they admit only other orders, the one that leaves every size-1 axis
/// where `expected` has it.
/// @return `errc::layout_mismatch` if the strides have gaps, repeats or a reversed axis, and so admit no order.
constexpr result<dims> dim_order_from_strides(const dims& sizes, const dims& strides, const dims& expected) noexcept {
  TENLAY_TRY(detail::check_strides(sizes, strides));
  TENLAY_TRY(check_dim_order(expected, sizes.size()).about("dim order"));
  const dims order = detail::nearest_order(sizes, strides, expected);
  const status dense = detail::check_dense_in(sizes, strides, order);
  if (dense.ok()) return order;
  return status(errc::layout_mismatch, "are not dense in any order")
      .about("strides")
      .at_axis(dense.axis())
      .got(dense.actual());
}

/// How many dim orders the strides admit. 0 if they are not dense, or are malformed.
constexpr std::int64_t admitted_order_count(const dims& sizes, const dims& strides) noexcept {
  if (!dim_order_from_strides(sizes, strides, contiguous_order(sizes.size())).ok()) return 0;
  std::int64_t count = 1;
  for (int axis = 0, places = sizes.size(); axis < sizes.size(); ++axis) {
    if (detail::is_free_axis(sizes, axis)) count *= places--;
  }
  return count;
}

/// Whether the strides admit more than one order.
constexpr bool strides_are_ambiguous(const dims& sizes, const dims& strides) noexcept {
  return admitted_order_count(sizes, strides) > 1;
}

/// Each `number` below `admitted_order_count` gives a different one of the orders that the strides admit.
constexpr result<dims> admitted_order(const dims& sizes, const dims& strides, std::int64_t number) noexcept {
  const result<dims> some_order = dim_order_from_strides(sizes, strides, contiguous_order(sizes.size()));
  TENLAY_TRY(some_order.status());
  if (number < 0 || number >= admitted_order_count(sizes, strides)) {
    return status(errc::out_of_range, "the strides admit fewer orders").got(number);
  }
  dims order;
  for (const std::int64_t axis : *some_order) {
    if (!detail::is_free_axis(sizes, static_cast<int>(axis))) order.push_back(axis);
  }
  // Each digit of `number` says where one free axis goes.
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (!detail::is_free_axis(sizes, axis)) continue;
    order = detail::inserted(order, static_cast<int>(number % (order.size() + 1)), axis);
    number /= order.size();
  }
  return order;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

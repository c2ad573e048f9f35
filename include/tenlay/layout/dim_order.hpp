// Dim orders as run-time values. A dim order lists the logical axes from outermost to innermost in memory.
#pragma once

#include <cstdint>

#include "tenlay/core/dims.hpp"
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

constexpr status check_sizes(const dims& sizes) noexcept {
  TENLAY_TRY(sizes.check());
  // A size of 0 counts as 1 here, as it does in strides, so that those of an empty tensor fit too.
  checked count = 1;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 0) return status(errc::invalid_argument, "a size is negative").at_axis(axis).got(sizes[axis]);
    count *= larger<std::int64_t>(sizes[axis], 1);
    if (count.overflowed()) return status(errc::overflow, "the element count overflows").at_axis(axis).got(sizes[axis]);
  }
  return {};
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

constexpr bool has_no_elements(const dims& sizes) noexcept {
  bool empty = false;
  for (const std::int64_t size : sizes) empty = empty || size == 0;
  return empty;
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

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

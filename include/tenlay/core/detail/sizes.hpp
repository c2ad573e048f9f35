// What any list of sizes must satisfy, and edits of one.
#pragma once

#include <cstdint>

#include "tenlay/core/dims.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

TENLAY_ONE_COPY constexpr status check_sizes(const dims& sizes) noexcept {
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

TENLAY_ONE_COPY constexpr bool has_no_elements(const dims& sizes) noexcept {
  bool empty = false;
  for (const std::int64_t size : sizes) empty = empty || size == 0;
  return empty;
}

constexpr dims inserted(const dims& values, int position, std::int64_t value) noexcept {
  dims result;
  for (int i = 0; i <= values.size(); ++i) result.push_back(i == position ? value : values[i < position ? i : i - 1]);
  return result;
}

/// With leading axes of size 1, as in a broadcast, until it has at least this rank.
constexpr dims raised_to_rank(dims sizes, int rank) noexcept {
  for (int missing = rank - sizes.size(); missing > 0; --missing) sizes = inserted(sizes, 0, 1);
  return sizes;
}

constexpr dims erased(const dims& values, int position) noexcept {
  dims result;
  for (int i = 0; i < values.size(); ++i) {
    if (i != position) result.push_back(values[i]);
  }
  return result;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// A border round a tensor.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr result<dims> pad_output_sizes(dims sizes, const dims& before, const dims& after) noexcept {
  TENLAY_TRY(check_sizes(sizes).about("input"));
  TENLAY_TRY(before.check().about("before"));
  TENLAY_TRY(after.check().about("after"));
  TENLAY_TRY(check_rank(before.size(), sizes.size()).about("before"));
  TENLAY_TRY(check_rank(after.size(), sizes.size()).about("after"));
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t least = smaller(before[axis], after[axis]);
    if (least < 0)
      return status(errc::invalid_argument, "cannot be negative").about("padding").at_axis(axis).got(least);
    const checked size = checked(sizes[axis]) + before[axis] + after[axis];
    if (size.overflowed()) return status(errc::overflow, "the padded size overflows").about("padding").at_axis(axis);
    sizes[axis] = size.value();
  }
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

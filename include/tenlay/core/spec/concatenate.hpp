// Joining tensors end to end.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

struct concatenation_spec {
  tensor_spec output;
  int axis;                ///< Counted from the start.
  std::int64_t parts = 2;  ///< How many inputs it has.
};

}  // namespace tenlay

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// What one more input makes of the sizes so far. @pre the axis exists, and is not negative.
constexpr result<dims> concatenated_sizes(dims sizes, const dims& next, int axis) noexcept {
  TENLAY_TRY(check_rank(next.size(), sizes.size()));
  const checked total = checked(sizes[axis]) + next[axis];
  sizes[axis] = next[axis];
  TENLAY_TRY(check_shape(next, sizes));
  if (total.overflowed()) return status(errc::overflow, "their sizes overflow").at_axis(axis);
  sizes[axis] = total.value();
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

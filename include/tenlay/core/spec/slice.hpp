// Evenly spaced positions along each axis.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// Where it starts makes no difference to a delegate.
struct slice_spec {
  tensor_spec input;
  dims sizes;
  dims steps;  ///< One of 0 repeats a position, and a negative one goes backward.
};

/// Reverses these axes.
struct flip_spec {
  tensor_spec input;
  dims axes;
};

}  // namespace tenlay

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr result<dims> sliced_sizes(const dims& input, const dims& starts, const dims& sizes,
                                    const dims& steps) noexcept {
  TENLAY_TRY(check_sizes(sizes, input.size()).about("sizes"));
  for (const dims* const list : {&starts, &steps}) {
    TENLAY_TRY(list->check());
    TENLAY_TRY(check_rank(list->size(), input.size()).about(list == &starts ? "starts" : "steps"));
  }
  for (int axis = 0; axis < input.size(); ++axis) {
    const bool starts_inside = starts[axis] >= 0 && starts[axis] < input[axis];
    const std::int64_t room = !starts_inside ? -1 : steps[axis] < 0 ? starts[axis] : input[axis] - 1 - starts[axis];
    const std::int64_t step = magnitude(larger(steps[axis], -INT64_MAX));
    if (sizes[axis] > 0 && saturating_product(sizes[axis] - 1, step) > room)
      return status(errc::out_of_range, "the slice leaves its input").at_axis(axis);
  }
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

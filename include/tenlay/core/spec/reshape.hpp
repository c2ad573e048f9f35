// The same elements under new sizes.
#pragma once

#include "tenlay/core/detail/sizes.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

struct view_spec {
  tensor_spec input;
  dims output;
};

}  // namespace tenlay

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// In a list of new sizes: work this one out.
inline constexpr index_t inferred = -1;

/// Replaces one `inferred` entry of `sizes` so that they hold `count` elements, and checks that they do.
constexpr status settle_sizes(index_t* sizes, int rank, index_t count) noexcept {
  int open = -1;
  bool empty = false;
  checked known = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == inferred && open >= 0)
      return status(errc::invalid_argument, "only one new size can be -1").at_axis(open, axis);
    if (sizes[axis] < inferred)
      return status(errc::invalid_argument, "a new size is negative").at_axis(axis).got(sizes[axis]);
    open = sizes[axis] == inferred ? axis : open;
    empty = empty || sizes[axis] == 0;
    known *= larger<index_t>(sizes[axis], 1);
  }
  if (known.overflowed()) return {errc::overflow, "the new sizes' element count overflows"};
  const index_t product = empty ? 0 : known.value();
  if (open < 0) {
    if (product == count) return {};
    return status(errc::shape_mismatch, "the new sizes change the element count").expecting(count).got(product);
  }
  if (empty || count % product != 0) {
    return status(errc::shape_mismatch, "no one size in place of -1 keeps the element count")
        .at_axis(open)
        .expecting(count);
  }
  sizes[open] = count / product;
  return {};
}

/// @param wanted One may be -1. @pre the input's sizes are sound.
constexpr result<dims> reshaped_sizes(const dims& input, const dims& wanted) noexcept {
  TENLAY_TRY(wanted.check().about("new sizes"));
  index_t sizes[max_rank] = {};
  for (int axis = 0; axis < wanted.size(); ++axis) sizes[axis] = saturated<index_t>(wanted[axis]);
  TENLAY_TRY(settle_sizes(sizes, wanted.size(), static_cast<index_t>(saturating_count(input))));
  return dims(sizes, wanted.size());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// What the rules of several targets ask about a spec.
#pragma once

#include "tenlay/core/spec/pad.hpp"
#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/core/tensor_spec.hpp"
#include "tenlay/layout/dim_order.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr dims order_of(const tensor_spec& tensor) noexcept {
  return tensor.order.empty() ? contiguous_order(tensor.sizes.size()) : tensor.order;
}

/// Of a stack of matrices: all but the last two.
constexpr dims batch_sizes(const tensor_spec& stack) noexcept {
  const int rank = stack.sizes.size();
  return rank < 2 ? dims() : erased(erased(stack.sizes, rank - 1), rank - 2);
}

constexpr tensor_spec output_of(const pad_spec& pad) noexcept {
  dims sizes = pad.input.sizes;
  for (int axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = saturating_sum(sizes[axis], saturating_sum(pad.before[axis], pad.after[axis]));
  return {sizes, pad.input.type};
}

/// Whether it is over the H and W of an image, and no more.
constexpr bool is_over_pixels(const reduce_spec& reduce) noexcept {
  return reduce.input.sizes.size() == 4 && reduced_axes(reduce.axes, 4) == dims{2, 3};
}

/// Whether the elements lie where `order` would put them.
constexpr bool lies_in_order(const tensor_spec& tensor, const dims& order) noexcept {
  return orders_equivalent(tensor.sizes, order_of(tensor), order);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

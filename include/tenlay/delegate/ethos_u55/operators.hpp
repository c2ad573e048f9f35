// The Ethos-U55's other operators. A check that takes no rule set is ExecuTorch cff6f4d's.
#pragma once

#include <cstdint>

#include "tenlay/delegate/detail/u55_tensor.hpp"

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// What any operator asks of each of its tensors.
constexpr verdict check_tensor(const tensor_spec& tensor, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  return detail::u55::check_extent(tensor.sizes, tensor.type, set) & detail::u55::check_base_type(tensor.type);
}

/// `a` is ...,M,K and `b` is ...,K,N.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_matmul(a, b));
  const int last = a.sizes.size() - 1;
  const std::int64_t largest = detail::larger(a.sizes[last - 1], detail::larger(a.sizes[last], b.sizes[last]));
  return verdict::require(rule::dtype_matmul, a.type == dtype::i8 && b.type == dtype::i8) & check_tensor(a, set) &
         check_tensor(b, set) &
         (set == rules::vela ? verdict::at_most(rule::vela_matmul, largest, detail::u55_axis_limit) : verdict());
}

/// A sum over `axes`, or over all if there are none. Vela sums the last axis whatever the other sizes.
constexpr verdict check_sum(const tensor_spec& input, const dims& axes, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, axes));
  const dims& sizes = input.sizes;
  const int rank = sizes.size();
  verdict worst = check_tensor(input, set) & detail::check_no_size_is_zero(rule::sum, sizes);
  for (const std::int64_t summed : axes.empty() ? contiguous_order(rank) : axes) {
    const int axis = static_cast<int>(summed);
    const std::int64_t others =
        detail::larger(detail::saturating_count(sizes, 0, axis), detail::saturating_count(sizes, axis + 1, rank));
    const bool native = set == rules::vela && axis == rank - 1;
    worst = worst & verdict::at_most(rule::sum, native ? sizes[axis] : detail::larger(sizes[axis], others),
                                     detail::u55_axis_limit);
  }
  return worst;
}

constexpr verdict check_resize(const resize_spec& resize) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize));
  const dims& input = resize.input.sizes;
  const auto enlarges = [&](std::int64_t times) {
    return resize.output.height == detail::saturating_product(input[2], times) &&
           resize.output.width == detail::saturating_product(input[3], times);
  };
  return check_tensor(resize.input, rules::executorch_1_5) &
         verdict::require(rule::op, resize.mode == interpolation::nearest) &
         verdict::at_most(rule::resize, input[0], 1) &
         verdict::require(rule::resize, enlarges(2) || enlarges(4) || enlarges(8));
}

constexpr verdict check_flip(const tensor_spec& input, const dims& axes) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, axes));
  return check_tensor(input, rules::executorch_1_5) & verdict::equal(rule::flip, input.sizes.size(), 4) &
         verdict::require(rule::flip, axes == dims{1} || axes == dims{2});
}

constexpr verdict check_cast(const tensor_spec& input, dtype to) noexcept {
  const tensor_spec output(input.sizes, to);
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input) & check_well_formed(output));
  const bool castable = input.type != dtype::boolean && input.type != dtype::i32 && to != dtype::boolean;
  return verdict::require(rule::cast, input.type == to || castable) & check_tensor(input, rules::executorch_1_5) &
         check_tensor(output, rules::executorch_1_5);
}

constexpr verdict check_operator(operator_kind kind, const tensor_spec& input) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input));
  const verdict tensor = check_tensor(input, rules::executorch_1_5);
  switch (kind) {
    case operator_kind::arithmetic: return tensor;
    case operator_kind::movement: return detail::u55::check_movable(input.type) & tensor;
    case operator_kind::table_lookup:
    case operator_kind::extremum:
      return verdict::require(rule::dtype_table, detail::u55::narrow_types.contains(input.type)) & tensor;
    default: return verdict::reject(rule::op);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55

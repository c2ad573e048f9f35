// Reductions on an Ethos-U55, and the operators that ExecuTorch makes of them.
#pragma once

#include <cstdint>

#include "tenlay/delegate/ethos_u55/operators.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

/// The largest side of the 3-D transpose that brings an axis to the end.
constexpr std::int64_t side_round(const dims& sizes, int axis) noexcept {
  return larger(sizes[axis], larger(saturating_count(sizes, 0, axis), saturating_count(sizes, axis + 1, sizes.size())));
}

/// Vela sums one axis after another, and transposes to do so for any but the last.
constexpr verdict check_vela_sum(const delegate_rule& broken, dims sizes, const dims& axes) noexcept {
  verdict worst;
  for (const std::int64_t axis : axes) {
    if (axis != sizes.size() - 1)
      worst = worst & verdict::at_most(broken, side_round(sizes, static_cast<int>(axis)), ethos_axis_limit);
    sizes[axis] = 1;
  }
  return worst;
}

constexpr verdict check_vela_arg_max(const delegate_rule& broken, const dims& sizes, std::int64_t axis,
                                     dtype type) noexcept {
  const int rank = sizes.size();
  return verdict::require(broken, size_of(type) == 1 && axis == rank - 1) & verdict::at_most(broken, sizes[axis], 127) &
         verdict::at_most(broken, saturating_count(sizes, 0, rank - 3), 1);
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// A sum over `axes`, or over all if there are none.
constexpr verdict check_sum(const tensor_spec& input, const dims& axes, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, axes));
  const dims summed = axes.empty() ? contiguous_order(input.sizes.size()) : axes;
  verdict worst = check_tensor(input, set) & detail::check_no_size_is_zero(rule::sum, input.sizes);
  if (set == rules::vela) return worst & detail::u55::check_vela_sum(rule::sum, input.sizes, summed);
  for (const std::int64_t axis : summed) {
    worst = worst & verdict::at_most(rule::sum, detail::u55::side_round(input.sizes, static_cast<int>(axis)),
                                     detail::ethos_axis_limit);
  }
  return worst;
}

constexpr verdict check_reduce(const reduce_spec& reduce, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(reduce));
  const tensor_spec& input = reduce.input;
  if (reduce.kind <= reduction::sum) return check_sum(input, reduce.axes, set);
  const verdict common = check_tensor(input, set) & detail::u55::check_tabled(input.type);
  if (!detail::gives_position(reduce.kind)) return common;
  return common & verdict::require(arm_backend::rule::arg_min, reduce.kind == reduction::arg_max) &
         detail::u55::check_vela_arg_max(rule::vela_arg_max, input.sizes, reduce.axes[0], input.type);
}

constexpr verdict check_softmax(const softmax_spec& softmax, rules set = rules::vela) noexcept {
  return check_sum(softmax.input, {softmax.axis}, set) & detail::u55::check_tabled(softmax.input.type);
}

constexpr verdict check_layer_norm(const layer_norm_spec& norm, rules set = rules::vela) noexcept {
  return check_sum(norm.input, {norm.axis}, set) & detail::u55::check_tabled(norm.input.type);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55

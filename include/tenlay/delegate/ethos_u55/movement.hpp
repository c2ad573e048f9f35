// Views, permutes and changes of layout on an Ethos-U55.
//
// Sizes are logical. Under `vela`, an input that is not contiguous costs the transpose that its order implies.
// The partitioner looks at no order.
#pragma once

#include "tenlay/delegate/detail/u55_tensor.hpp"
#include "tenlay/delegate/detail/u55_upstream.hpp"
#include "tenlay/delegate/detail/vela_transpose.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

/// @pre The permute is well formed, and has at most 6 axes.
constexpr verdict check_stored_transpose(const tensor_spec& input, const dims& permutation) noexcept {
  if (input.order.empty()) return check_vela_transpose(input.sizes, permutation, input.type);
  return check_vela_transpose(gathered(input.sizes, input.order), gathered(inverted(input.order), permutation),
                              input.type);
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// Whether `view_copy` from `input` to a contiguous tensor of the sizes `output` is delegated.
constexpr verdict check_view(const tensor_spec& input, const dims& output, rules set = rules::vela) noexcept {
  namespace u55 = detail::u55;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_view(input, output));
  TENLAY_RETURN_UNLESS_ACCEPTED(detail::check_arm_rank(output) & u55::check_extent(input.sizes, input.type, set));
  if (set == rules::vela) {
    return u55::check_movable(input.type) &
           (input.order.empty() ? verdict() : u55::check_stored_transpose(input, contiguous_order(input.sizes.size())));
  }
  if (set == rules::executorch_1_5) return u55::check_base_type(input.type);
  return u55::check_base_type(input.type) & u55::check_view_side(input.sizes, output, input.type, set) &
         u55::check_view_side(output, input.sizes, input.type, set);
}

constexpr verdict check_view(const dims& input, const dims& output, dtype type, rules set = rules::vela) noexcept {
  return check_view(tensor_spec(input, type), output, set);
}

/// Whether `permute_copy` is delegated. Axis i of the contiguous result is axis permutation[i] of `input`.
constexpr verdict check_permute(const tensor_spec& input, const dims& permutation, rules set = rules::vela) noexcept {
  namespace u55 = detail::u55;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, permutation));
  TENLAY_RETURN_UNLESS_ACCEPTED(u55::check_extent(input.sizes, input.type, set) & u55::check_movable(input.type));
  if (set == rules::vela) return u55::check_stored_transpose(input, permutation);
  if (set != rules::executorch_1_5) return u55::check_partitioned_permute(input.sizes, permutation, input.type);
  return verdict::at_most(rule::permute_worst_case, u55::largest_axis_product(input.sizes), detail::ethos_axis_limit,
                          outcome::needs_rewriting);
}

constexpr verdict check_permute(const dims& input, const dims& permutation, dtype type,
                                rules set = rules::vela) noexcept {
  return check_permute(tensor_spec(input, type), permutation, set);
}

/// Whether storing `input` in another dim order is delegated, as a permute of its sizes as they lie in memory.
constexpr verdict check_reorder(const tensor_spec& input, const dims& dim_order, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, dim_order));
  const dims stored = detail::order_of(input);
  return check_permute(detail::gathered(input.sizes, stored), detail::gathered(detail::inverted(stored), dim_order),
                       input.type, set);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55

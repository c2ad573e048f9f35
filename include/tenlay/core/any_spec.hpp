// One type for the spec of any operator. It is apart from core.hpp, since it needs <variant>.
#pragma once

#include <variant>

#include "tenlay/core/operator_spec.hpp"

namespace tenlay {

/// `std::monostate` stands for an operator that has no spec.
using any_spec = std::variant<std::monostate, conv_spec, linear_spec, pool_spec, resize_spec, matmul_spec, unary_spec,
                              binary_spec, reduce_spec, softmax_spec, layer_norm_spec, view_spec, permute_spec,
                              flip_spec, slice_spec, pad_spec, concatenation_spec>;

namespace detail {
inline namespace TENLAY_ISA_KEY {

template <class... Specs>
constexpr bool holds_any(const any_spec& spec) noexcept {
  return (std::holds_alternative<Specs>(spec) || ...);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

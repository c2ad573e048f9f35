#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/reduce_s8.hpp"

namespace tenlay::net {

/// `reduce_s8`, from `reduce_params`, and for a position the dtype to give it in.
struct reduce : detail::unary_layer<reduce_s8> {
  static constexpr std::string_view name = "reduce";

  TENLAY_KEYED constexpr explicit reduce(const reduce_params& settings, dtype positions = dtype::i32) noexcept
      : unary_layer(settings), position_type(positions) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const dims& sizes = inputs[0].sizes;
    return detail::reduction_node(detail::node_by_operator(*this, inputs, layout_need::either, sizes), params,
                                  sizes.size(), position_type);
  }

  TENLAY_KEYED reduce_spec spec(const sides& tensors) const noexcept {
    return detail::spec_of(params, tensors.inputs[0]);
  }

  TENLAY_KEYED static status run(const reduce_s8& made, const call& with) noexcept {
    return detail::run_reduction(made, with);
  }

  dtype position_type;
};

}  // namespace tenlay::net

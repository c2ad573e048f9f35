#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/linear_s8.hpp"

namespace tenlay::net {

/// `linear_s8`, from {weights, bias, scaling, params}.
struct linear : detail::weighted_layer<linear_s8, linear_params> {
  static constexpr std::string_view name = "linear";
  using weighted_layer::weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_sizes(weights.sizes(), 2).about("weights"));
    return detail::int8_node(inputs, plan::linear("", "", weights.size(0)),
                             detail::layer_output_sizes(inputs[0].sizes, weights.size(1), weights.size(0)).status());
  }

  TENLAY_KEYED linear_spec spec(const sides& tensors) const noexcept {
    return weighted_spec_of<linear_spec>(tensors, weights.sizes(), 0, params.weight_zero_point);
  }

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept {
    return linear_s8::storage_bytes(weights.sizes(), params);
  }
};

}  // namespace tenlay::net

#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/transposed_conv2d_s8.hpp"

namespace tenlay::net {

/// `transposed_conv2d_s8`, from {weights, bias, scaling, params}. An input of sizes N,C,L is an image of height 1.
struct transposed_conv : detail::weighted_layer<transposed_conv2d_s8, transposed_conv2d_params> {
  static constexpr std::string_view name = "transposed_conv";
  using weighted_layer::weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(storage_bytes().status());
    plan::node made = plan::transposed_conv("", "", weights.size(0), {weights.size(2), weights.size(3)}, params.conv);
    made.output_padding = params.output_padding;
    return detail::int8_node(
        inputs, made, detail::check_size(1, inputs[0].sizes[1], weights.size(1) * params.conv.groups).about("input"));
  }

  TENLAY_KEYED conv_spec spec(const sides& tensors) const noexcept {
    const dims sizes = detail::transposed_spec_sizes(weights.sizes(), tensors.inputs[0].sizes, params.conv.groups);
    auto made = weighted_spec_of<conv_spec>(tensors, sizes, 1, params.conv.weight_zero_point).as_transposed();
    made.params = params.conv;
    made.output_padding = params.output_padding;
    return made;
  }

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept {
    return transposed_conv2d_s8::storage_bytes(weights.sizes(), params);
  }
};

}  // namespace tenlay::net

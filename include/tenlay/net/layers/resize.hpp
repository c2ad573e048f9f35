#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/resize_s8.hpp"

namespace tenlay::net {

/// `resize_s8`, from `resize_params`.
struct resize : detail::banded_layer<resize_s8> {
  static constexpr std::string_view name = "resize";
  using banded_layer::banded_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    result<plan::node> made = detail::node_by_operator(*this, inputs, layout_need::channels_last, inputs[0].sizes);
    made->rows = {plan::row_need::resized, {}, params};
    return made;
  }

  TENLAY_KEYED resize_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], params.output, params.mode, params.sampling};
  }
};

}  // namespace tenlay::net

#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/resize_s8.hpp"

namespace tenlay::net {

/// `resize_s8`, from `resize_params`.
struct resize : detail::unary_layer<resize_s8> {
  static constexpr std::string_view name = "resize";
  using unary_layer::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::node_by_operator(*this, inputs, layout_need::channels_last, inputs[0].sizes);
  }
};

}  // namespace tenlay::net

#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/softmax_s8.hpp"

namespace tenlay::net {

/// `softmax_s8`, from `softmax_params`.
struct softmax : detail::weightless_layer<softmax_s8> {
  static constexpr std::string_view name = "softmax";
  static constexpr int input_count = 1;
  using weightless_layer::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_softmax(params));
    return detail::int8_node(inputs, plan::softmax("", "", params.axis),
                             detail::softmax_axis(params.axis, inputs[0].sizes).status());
  }

  TENLAY_KEYED static status run(const softmax_s8& made, const call& with) noexcept {
    return made.run(with.input(), with.output(), with.threads());
  }
};

}  // namespace tenlay::net

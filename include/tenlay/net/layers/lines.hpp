// Layers that map each line along one axis.
#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/layer_norm_s8.hpp"
#include "tenlay/ops/softmax_s8.hpp"

namespace tenlay {

namespace detail {
inline namespace TENLAY_ISA_KEY {

template <class Layer>
result<plan::node> line_node(const Layer& settings, net::input_list inputs) noexcept {
  const dims& sizes = inputs[0].sizes;
  const result<int> axis = line_axis(settings.params.axis, sizes);
  TENLAY_TRY(axis.status());
  return node_by_operator(settings, inputs, layout_for_lines(*axis), sizes);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

namespace net {

/// `softmax_s8`, from `softmax_params`.
struct softmax : detail::unary_layer<softmax_s8> {
  static constexpr std::string_view name = "softmax";
  using unary_layer::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_softmax(params));
    return detail::int8_node(inputs, plan::softmax("", "", params.axis),
                             detail::line_axis(params.axis, inputs[0].sizes).status());
  }

  TENLAY_KEYED softmax_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], *detail::line_axis(params.axis, tensors.output.sizes)};
  }
};

/// `log_softmax_s8`, from `log_softmax_params`.
struct log_softmax : detail::unary_layer<log_softmax_s8> {
  static constexpr std::string_view name = "log_softmax";
  using unary_layer::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept { return detail::line_node(*this, inputs); }

  TENLAY_KEYED softmax_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], *detail::line_axis(params.axis, tensors.output.sizes), true};
  }
};

/// `layer_norm_s8`, from `layer_norm_params`. Its inputs are x, the gains and the offsets, of which the last two are
/// float.
struct layer_norm : detail::weightless_layer<layer_norm_s8> {
  static constexpr std::string_view name = "layer_norm";
  static constexpr int input_count = 3;
  using weightless_layer::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const result<plan::node> made = detail::line_node(*this, {inputs.begin(), 1});
    if (made.ok()) TENLAY_TRY(detail::check_affine_inputs(inputs, params.axis));
    return made;
  }

  TENLAY_KEYED layer_norm_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], *detail::line_axis(params.axis, tensors.output.sizes)};
  }

  TENLAY_KEYED static status run(const layer_norm_s8& made, const call& with) noexcept {
    return made.run(with.input(0), with.input(1), with.input(2), with.output(), with.threads());
  }
};

}  // namespace net

}  // namespace tenlay

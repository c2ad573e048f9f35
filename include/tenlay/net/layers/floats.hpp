// The weightless layers on floats. Each is made from its operator's parameters, and gives its first input's dtype,
// which is f32 or bf16.
#pragma once

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/core/spec/elementwise.hpp"
#include "tenlay/core/spec/layer_norm.hpp"
#include "tenlay/core/spec/pool.hpp"
#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/core/spec/resize.hpp"
#include "tenlay/core/spec/softmax.hpp"
#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/elementwise_f32.hpp"
#include "tenlay/ops/layer_norm_f32.hpp"
#include "tenlay/ops/pool2d_f32.hpp"
#include "tenlay/ops/reduce_f32.hpp"
#include "tenlay/ops/resize_f32.hpp"
#include "tenlay/ops/softmax_f32.hpp"

namespace tenlay::net {

/// Use it by a name such as `add_f32`.
template <binary_kind Kind>
struct basic_binary_f32 : detail::weightless_layer<tenlay::basic_binary_f32<Kind>> {
  static constexpr std::string_view name = binary_names[static_cast<int>(Kind)];
  static constexpr int input_count = 2;
  using detail::weightless_layer<tenlay::basic_binary_f32<Kind>>::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    for (const plan::planned_tensor& input : inputs) TENLAY_TRY(detail::check_float_type(input.type).about("input"));
    if (inputs[0].type == inputs[1].type && this->storage_bytes().ok()) return plan::elementwise("", {});
    return detail::custom_node(*this, inputs[0].type, layout_need::either, inputs[0].sizes, inputs[1].sizes);
  }

  TENLAY_KEYED static binary_spec spec(const sides& tensors) noexcept {
    return {Kind, tensors.inputs[0], tensors.inputs[1]};
  }

  TENLAY_KEYED static status run(const tenlay::basic_binary_f32<Kind>& made, const call& with) noexcept {
    return made.run(with.input(0), with.input(1), with.output(), with.threads());
  }
};

using add_f32 = basic_binary_f32<binary_kind::add>;
using sub_f32 = basic_binary_f32<binary_kind::sub>;
using mul_f32 = basic_binary_f32<binary_kind::mul>;
using div_f32 = basic_binary_f32<binary_kind::div>;
using minimum_f32 = basic_binary_f32<binary_kind::minimum>;
using maximum_f32 = basic_binary_f32<binary_kind::maximum>;
using squared_difference_f32 = basic_binary_f32<binary_kind::squared_difference>;
using prelu_f32 = basic_binary_f32<binary_kind::prelu>;

struct activation_f32 : detail::unary_layer<tenlay::activation_f32> {
  static constexpr std::string_view name = "activation";
  using unary_layer::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    result<plan::node> made = detail::float_node(*this, inputs[0], layout_need::either);
    made->rows.need = plan::row_need::window;
    return made;
  }

  TENLAY_KEYED unary_spec spec(const sides& tensors) const noexcept { return {params.function, tensors.inputs[0]}; }
};

/// Use it as `avg_pool_f32` or `max_pool_f32`.
template <pool_kind Kind>
struct basic_pool_f32 : detail::banded_layer<basic_pool2d_f32<Kind>> {
  static constexpr std::string_view name = Kind == pool_kind::average ? "avg_pool" : "max_pool";
  using detail::banded_layer<basic_pool2d_f32<Kind>>::banded_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_float_type(inputs[0].type).about("input"));
    TENLAY_TRY(this->storage_bytes().status());
    return (Kind == pool_kind::average ? plan::avg_pool : plan::max_pool)("", "", detail::geometry_of(this->params));
  }

  TENLAY_KEYED pool_spec spec(const sides& tensors) const noexcept {
    return {Kind, detail::as_image_spec(tensors.inputs[0]), detail::geometry_of(this->params)};
  }
};

using avg_pool_f32 = basic_pool_f32<pool_kind::average>;
using max_pool_f32 = basic_pool_f32<pool_kind::maximum>;

/// For a position, also from the dtype to give it in.
struct reduce_f32 : detail::unary_layer<tenlay::reduce_f32> {
  static constexpr std::string_view name = "reduce";
  TENLAY_KEYED constexpr explicit reduce_f32(const reduce_params& settings, dtype positions = dtype::i32) noexcept
      : unary_layer(settings), position_type(positions) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::reduction_node(detail::float_node(*this, inputs[0], layout_need::either), params,
                                  inputs[0].sizes.size(), position_type);
  }

  TENLAY_KEYED reduce_spec spec(const sides& tensors) const noexcept {
    return detail::spec_of(params, tensors.inputs[0]);
  }
  TENLAY_KEYED static status run(const tenlay::reduce_f32& made, const call& with) noexcept {
    return detail::run_reduction(made, with);
  }

  dtype position_type;
};

struct resize_f32 : detail::banded_layer<tenlay::resize_f32> {
  static constexpr std::string_view name = "resize";
  using banded_layer::banded_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    result<plan::node> made = detail::float_node(*this, inputs[0], layout_need::channels_last);
    made->rows = {plan::row_need::resized, {}, params};
    made->rows.resize.rule = resize_rule::real;
    return made;
  }

  TENLAY_KEYED resize_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], params.output, params.mode, params.sampling};
  }
};

/// Use it as `softmax_f32` or `log_softmax_f32`.
template <bool IsLogarithmic>
struct basic_softmax_f32 : detail::unary_layer<tenlay::basic_softmax_f32<IsLogarithmic>> {
  static constexpr std::string_view name = IsLogarithmic ? "log_softmax" : "softmax";
  using detail::unary_layer<tenlay::basic_softmax_f32<IsLogarithmic>>::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const result<int> axis = detail::line_axis(this->params.axis, inputs[0].sizes);
    TENLAY_TRY(axis.status());
    const result<plan::node> made = detail::float_node(*this, inputs[0], detail::layout_for_lines(*axis));
    return made.ok() && !IsLogarithmic ? plan::softmax("", "", this->params.axis) : made;
  }

  TENLAY_KEYED softmax_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], *detail::line_axis(this->params.axis, tensors.output.sizes), IsLogarithmic};
  }
};

using softmax_f32 = basic_softmax_f32<false>;
using log_softmax_f32 = basic_softmax_f32<true>;

/// Its inputs are x, the gains and the offsets, of which the last two are f32.
struct layer_norm_f32 : detail::weightless_layer<tenlay::layer_norm_f32> {
  static constexpr std::string_view name = "layer_norm";
  static constexpr int input_count = 3;
  using weightless_layer::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const result<int> axis = detail::line_axis(params.axis, inputs[0].sizes);
    TENLAY_TRY(axis.status());
    TENLAY_TRY(detail::check_affine_inputs(inputs, *axis));
    return detail::float_node(*this, inputs[0], detail::layout_for_lines(*axis));
  }

  TENLAY_KEYED layer_norm_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], *detail::line_axis(params.axis, tensors.output.sizes)};
  }

  TENLAY_KEYED static status run(const tenlay::layer_norm_f32& made, const call& with) noexcept {
    return made.run(with.input(0), with.input(1), with.input(2), with.output(), with.threads());
  }
};

}  // namespace tenlay::net

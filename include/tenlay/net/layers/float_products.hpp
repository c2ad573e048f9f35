// The layers that multiply floats. Each gives its first input's dtype, which is f32 or bf16.
#pragma once

#include "tenlay/core/spec/conv.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/core/spec/matmul.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/conv_f32.hpp"
#include "tenlay/ops/gemm.hpp"

namespace tenlay::detail {

/// A layer whose operator is made as a float convolution is, from {weights, bias, params}.
template <class Operator>
struct float_weighted_layer : scratch_layer<Operator> {
  TENLAY_KEYED constexpr float_weighted_layer(kept_view filters, kept_view offsets,
                                              const typename Operator::params_type& settings = {}) noexcept
      : weights(filters), bias(offsets), params(settings) {}

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept {
    return Operator::storage_bytes(weights.sizes(), params);
  }
  TENLAY_KEYED result<Operator> create(storage memory) const noexcept {
    return Operator::create(weights, bias, params, memory);
  }
  TENLAY_KEYED result<Operator> create_in_place() const noexcept {
    return Operator::create_in_place(weights, bias, params);
  }
  TENLAY_KEYED static status run(const Operator& made, const net::call& with) noexcept {
    made.run(unchecked, with.input(), no_tensor, with.output(), with.memory(), with.threads());
    return {};
  }

  any_const_view weights, bias;
  typename Operator::params_type params;

 protected:
  /// That the operator can be made, and takes such an input. One of sizes N,C,L is an image of height 1.
  TENLAY_KEYED status check(const plan::planned_tensor& input) const noexcept {
    TENLAY_TRY(check_float_type(input.type).about("input"));
    const result<Operator> made = create_in_place();
    TENLAY_TRY(made.status());
    return made
        ->output_sizes(weights.rank() == 4 && input.sizes.size() == 3 ? inserted(input.sizes, 2, 1) : input.sizes)
        .status();
  }
};

}  // namespace tenlay::detail

namespace tenlay::net {

/// `conv2d_f32`. A second input, of the output's sizes N,C,H,W, is its residual; it must then keep the height.
struct conv_f32 : detail::float_weighted_layer<conv2d_f32> {
  static constexpr std::string_view name = "conv";
  static constexpr int input_count = any_count;
  using float_weighted_layer::float_weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(check(inputs[0]));
    return plan::conv("", "", weights.size(0), {weights.size(2), weights.size(3)}, detail::geometry_of(params));
  }

  TENLAY_KEYED conv_spec spec(const sides& tensors) const noexcept {
    const dims sizes = tensors.output.sizes.size() == 3 ? detail::erased(weights.sizes(), 2) : weights.sizes();
    return {tensors.inputs[0], {sizes, weights.dtype()}, detail::geometry_of(params)};
  }

  TENLAY_KEYED static std::size_t scratch_bytes(const conv2d_f32& made, const call& with) noexcept {
    return with.is_band() ? made.scratch_bytes_for_rows(with.output().sizes(), with.threads())
                          : made.scratch_bytes(with.input(), residual_of(with), with.output(), with.threads());
  }

  TENLAY_KEYED static status run(const conv2d_f32& made, const call& with) noexcept {
    const any_view output = with.output();
    any_const_view residual = residual_of(with);
    if (!with.is_band()) {
      made.run(detail::unchecked, with.input(), residual, output, with.memory(), with.threads());
      return {};
    }
    const row_span rows{with.place().first_row, output.size(detail::row_axis)};
    const index_t above = rows.first - made.input_rows(rows, with.place().input_height).first;
    if (with.input_count() > 1) residual = *slice(residual, detail::row_axis, above, above + rows.count);
    return made.run_rows(with.input(), residual, output, with.place(), with.memory(), with.threads());
  }

 private:
  TENLAY_KEYED static any_const_view residual_of(const call& with) noexcept {
    return with.input_count() > 1 ? with.input(1) : no_tensor;
  }
};

/// `transposed_conv2d_f32`.
struct transposed_conv_f32 : detail::float_weighted_layer<transposed_conv2d_f32> {
  static constexpr std::string_view name = "transposed_conv";
  using float_weighted_layer::float_weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(check(inputs[0]));
    plan::node made = plan::transposed_conv("", "", weights.size(0), {weights.size(2), weights.size(3)},
                                            detail::geometry_of(params.conv));
    made.output_padding = params.output_padding;
    return made;
  }

  TENLAY_KEYED conv_spec spec(const sides& tensors) const noexcept {
    const tensor_spec filters(
        detail::transposed_spec_sizes(weights.sizes(), tensors.inputs[0].sizes, params.conv.groups), weights.dtype());
    return conv_spec(tensors.inputs[0], filters, detail::geometry_of(params.conv))
        .as_transposed()
        .with_output_padding(params.output_padding.height, params.output_padding.width);
  }
};

/// `tenlay::linear_f32`.
struct linear_f32 : detail::float_weighted_layer<tenlay::linear_f32> {
  static constexpr std::string_view name = "linear";
  using float_weighted_layer::float_weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(check(inputs[0]));
    return plan::linear("", "", weights.size(0));
  }

  TENLAY_KEYED linear_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], {weights.sizes(), weights.dtype()}};
  }
};

/// `gemm` of its two inputs. It is its own operator.
struct matmul_f32 {
  using operator_type = matmul_f32;
  static constexpr std::string_view name = "matmul";
  static constexpr int input_count = 2;

  TENLAY_KEYED static result<plan::node> node(input_list inputs) noexcept {
    for (const plan::planned_tensor& input : inputs) TENLAY_TRY(detail::check_float_type(input.type).about("input"));
    const result<dims> sizes = detail::product_sizes(inputs[0].sizes, inputs[1].sizes);
    TENLAY_TRY(sizes.status());
    return plan::custom("", {}, *sizes, inputs[0].type, layout_need::planar);
  }

  TENLAY_KEYED static matmul_spec spec(const sides& tensors) noexcept { return {tensors.inputs[0], tensors.inputs[1]}; }

  TENLAY_KEYED static result<std::size_t> storage_bytes() noexcept { return std::size_t{0}; }
  TENLAY_KEYED static result<matmul_f32> create(storage /*memory*/) noexcept { return matmul_f32(); }
  TENLAY_KEYED static result<matmul_f32> create_in_place() noexcept { return matmul_f32(); }
  TENLAY_KEYED static std::string_view kernel_name() noexcept { return gemm_kernel_name(dtype::f32); }
  TENLAY_KEYED static std::size_t scratch_bytes(const matmul_f32& /*made*/, const call& with) noexcept {
    return gemm_scratch_bytes(with.input(0), with.input(1), with.output(), with.threads());
  }
  TENLAY_KEYED static status run(const matmul_f32& /*made*/, const call& with) noexcept {
    return gemm(with.input(0), with.input(1), with.output(), with.memory(), with.threads());
  }
};

}  // namespace tenlay::net

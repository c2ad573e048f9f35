// Linear layers on floats whose weights are narrower. Each gives its input's dtype.
#pragma once

#include "tenlay/core/spec/linear.hpp"
#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/dynamic_linear.hpp"
#include "tenlay/ops/linear_bf16.hpp"

namespace tenlay::detail {

template <class Operator>
struct narrow_linear_layer : scratch_layer<Operator> {
  any_const_view weights, bias;
  float_range clamp;

 protected:
  TENLAY_KEYED constexpr narrow_linear_layer(const any_const_view& matrix, const any_const_view& offsets,
                                             float_range bounds) noexcept
      : weights(matrix), bias(offsets), clamp(bounds) {}

  /// @param depth The values in a row of the weights.
  TENLAY_KEYED result<plan::node> node_for(const dims& input, std::int64_t depth) const noexcept {
    TENLAY_TRY(layer_output_sizes(input, depth, weights.size(0)).status());
    return plan::linear("", "", weights.size(0));
  }
};

}  // namespace tenlay::detail

namespace tenlay::net {

/// `tenlay::linear_bf16`.
struct linear_bf16 : detail::narrow_linear_layer<tenlay::linear_bf16> {
  static constexpr std::string_view name = "linear_bf16";

  TENLAY_KEYED constexpr linear_bf16(kept_view matrix, kept_view offsets, float_range bounds = no_clamp) noexcept
      : narrow_linear_layer(matrix, offsets, bounds) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_dtype(inputs[0].type, dtype::bf16).about("input"));
    TENLAY_TRY(storage_bytes().status());
    return node_for(inputs[0].sizes, weights.size(1));
  }

  TENLAY_KEYED linear_spec spec(const sides& tensors) const noexcept {
    return {tensors.inputs[0], {weights.sizes(), dtype::bf16}};
  }

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept {
    return operator_type::storage_bytes(weights.sizes());
  }
  TENLAY_KEYED result<operator_type> create(storage memory) const noexcept {
    return operator_type::create(weights, bias, clamp, memory);
  }
  TENLAY_KEYED result<operator_type> create_in_place() const noexcept {
    return operator_type::create_in_place(weights, bias, clamp);
  }
};

/// Use it as `linear_8da4w` or `linear_8da8w`. Its weights are as in a `quantized_matrix`, and of sizes out,bytes.
template <int WeightBits>
struct dynamic_linear : detail::narrow_linear_layer<tenlay::dynamic_linear<WeightBits>> {
  using operator_type = tenlay::dynamic_linear<WeightBits>;
  static constexpr std::string_view name = WeightBits == 4 ? "linear_8da4w" : "linear_8da8w";

  TENLAY_KEYED constexpr dynamic_linear(kept_view matrix, kept_view factors, kept_view offsets,
                                        float_range bounds = no_clamp, kept_view zeros = no_tensor) noexcept
      : detail::narrow_linear_layer<operator_type>(matrix, offsets, bounds), scales(factors), zero_points(zeros) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(detail::check_float_type(inputs[0].type).about("input"));
    TENLAY_TRY(storage_bytes().status());
    TENLAY_TRY(detail::check_rank(this->weights.rank(), 2).about("weights"));
    return this->node_for(inputs[0].sizes, depth());
  }

  TENLAY_KEYED linear_spec spec(const sides& tensors) const noexcept {
    const tensor_spec matrix({this->weights.size(0), depth()}, dtype::i8);
    const index_t groups = scales.rank() == 2 ? detail::larger<index_t>(scales.size(1), 1) : 1;
    return {tensors.inputs[0].with_dynamic_scales(),
            WeightBits == 4 ? matrix.with_packed_bits(4).with_block_scales(depth() / groups)
            : groups > 1    ? matrix.with_block_scales(depth() / groups)
                            : matrix.with_channel_scales()};
  }

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept { return operator_type::storage_bytes(quantized()); }
  TENLAY_KEYED result<operator_type> create(storage memory) const noexcept {
    return operator_type::create(quantized(), this->bias, {this->clamp}, memory);
  }
  TENLAY_KEYED result<operator_type> create_in_place() const noexcept {
    return operator_type::create_in_place(quantized(), this->bias, {this->clamp});
  }

  any_const_view scales, zero_points;

 private:
  TENLAY_KEYED quantized_matrix quantized() const noexcept { return {this->weights, scales, zero_points}; }
  TENLAY_KEYED std::int64_t depth() const noexcept { return std::int64_t{this->weights.size(1)} * (8 / WeightBits); }
};

using linear_8da4w = dynamic_linear<4>;
using linear_8da8w = dynamic_linear<8>;

}  // namespace tenlay::net

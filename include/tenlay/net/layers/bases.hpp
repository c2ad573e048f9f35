// The bases of tenlay's own layers.
#pragma once

#include "tenlay/net/detail/layer_nodes.hpp"
#include "tenlay/net/detail/weights_spec.hpp"
#include "tenlay/net/schedule.hpp"
#include "tenlay/ops/requantization.hpp"

namespace tenlay::detail {

/// A layer whose operator is made from its parameters alone.
template <class Operator>
struct weightless_layer {
  using operator_type = Operator;

  TENLAY_KEYED constexpr weightless_layer(const typename Operator::params_type& settings) noexcept : params(settings) {}

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept { return Operator::storage_bytes(params); }
  TENLAY_KEYED result<operator_type> create(storage /*memory*/) const noexcept { return create_in_place(); }
  TENLAY_KEYED result<operator_type> create_in_place() const noexcept { return Operator::create(params); }
  TENLAY_KEYED static std::size_t scratch_bytes(const operator_type& /*made*/, const net::call& /*with*/) noexcept {
    return 0;
  }

  typename Operator::params_type params;
};

/// One of those with a single input.
template <class Operator>
struct unary_layer : weightless_layer<Operator> {
  static constexpr int input_count = 1;
  using weightless_layer<Operator>::weightless_layer;

  TENLAY_KEYED static status run(const Operator& made, const net::call& with) noexcept {
    return made.run(with.input(), with.output(), with.threads());
  }
};

/// One of those whose operator also has `run_rows`.
template <class Operator>
struct banded_layer : unary_layer<Operator> {
  using unary_layer<Operator>::unary_layer;

  TENLAY_KEYED static status run(const Operator& made, const net::call& with) noexcept {
    const any_const_view input = with.input();
    const any_view output = with.output();
    return with.is_band() ? made.run_rows(input, output, with.place(), with.memory(), with.threads())
                          : made.run(input, output, with.threads());
  }
};

/// A layer whose operator has one input and takes scratch.
template <class Operator>
struct scratch_layer {
  using operator_type = Operator;
  static constexpr int input_count = 1;

  TENLAY_KEYED static std::size_t scratch_bytes(const Operator& made, const net::call& with) noexcept {
    return made.scratch_bytes(with.input(), with.output(), with.threads());
  }
  TENLAY_KEYED static status run(const Operator& made, const net::call& with) noexcept {
    return made.run(with.input(), with.output(), with.memory(), with.threads());
  }
};

/// One whose operator is made as an int8 convolution is.
template <class Operator, class Params>
struct weighted_layer : scratch_layer<Operator> {
  TENLAY_KEYED constexpr weighted_layer(kept_view filters, kept_view offsets, const requantization& factors,
                                        const Params& settings) noexcept
      : weights(filters), bias(offsets), scaling(factors), params(settings) {}

  TENLAY_KEYED result<Operator> create(storage memory) const noexcept {
    return Operator::create(weights, bias, scaling, params, memory);
  }
  TENLAY_KEYED result<Operator> create_in_place() const noexcept {
    return Operator::create_in_place(weights, bias, scaling, params);
  }

  any_const_view weights, bias;
  requantization scaling;
  Params params;

 protected:
  /// A spec of the first input and weights of these sizes, with what its constants add.
  template <class Spec>
  TENLAY_KEYED Spec weighted_spec_of(const net::sides& tensors, const dims& sizes, int channel_axis,
                                     std::int32_t zero_point) const noexcept {
    const tensor_spec& input = tensors.inputs[0];
    const auto ratio = static_cast<double>(tensors.output.largest_scale) / static_cast<double>(input.largest_scale);
    const tensor_spec filters =
        with_scales(tensor_spec(sizes, dtype::i8).with_zero_point(zero_point), weights.size(0), channel_axis,
                    [&](std::int64_t channel) { return static_cast<float>(factor_at(scaling, channel) * ratio); });
    return Spec(input, filters)
        .with_output(dtype::i8, tensors.output.largest_scale)
        .with_weight_sum(largest_weight_sum(weights, zero_point));
  }
};

}  // namespace tenlay::detail

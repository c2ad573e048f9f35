// The operators of a network's text, where their input is of integers.
#pragma once

#include "tenlay/io/detail/network_line.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace on_int8 {

inline rounding rounding_of(network_line& line) {
  return line.given.choice("rounding", {"double_rounding", "fp32"}) == "fp32" ? rounding::fp32
                                                                              : rounding::double_rounding;
}

/// The constants of a convolution or a linear layer, with the settings that they share.
struct weighted {
  /// @param sizes Of one output channel's weights.
  weighted(network_line& line, const dims& sizes)
      : own(scheme_of(line)),
        params{facts_of(line).scheme.zero_point, own.zero_point, activation_of(line, own),
               byte_setting(line, "weight_zero_point", 0)},
        weights(weights_of(line, dtype::i8, sizes)),
        scaling(scaling_of(line)),
        bias(bias_of(line, dtype::i32)) {}

  net::scheme own;
  linear_params params;
  any_const_view weights;
  requantization scaling;
  any_const_view bias;

 private:
  requantization scaling_of(network_line& line) const {
    const double input = facts_of(line).scheme.scale;
    const any_const_view scales =
        array_of(line, {".scales", array_use::scales, dtype::f32, {line.given.number("channels")}, own.scale / input});
    const auto room = [&](dtype type) {
      return line.given.take(line.model.keep(line.given.take(any_tensor::create(type, scales.sizes(), {0}))));
    };
    if (rounding_of(line) == rounding::fp32) {
      const any_view factors = room(dtype::f32);
      line.given.check(derive_fp32(static_cast<float>(input), scales, static_cast<float>(own.scale), factors));
      return requantization::fp32(factors);
    }
    const any_view multipliers = room(dtype::i32);
    const any_view shifts = room(dtype::i32);
    line.given.check(derive_fixed_point(input, scales, own.scale, multipliers, shifts));
    return requantization::double_rounding(multipliers, shifts);
  }
};

inline net::tensor linear(network_line& line) {
  const weighted made(line, {depth_of(line)});
  return add_int8(line, net::linear(made.weights, made.bias, made.scaling, made.params), made.own);
}

template <bool Transposed>
net::tensor conv(network_line& line) {
  const conv_line read(line);
  const weighted made(line, read.filter_sizes);
  const any_const_view weights = conv_line::as_images(made.weights);
  conv2d_params params = read.geometry;
  params.input_zero_point = made.params.input_zero_point;
  params.output_zero_point = made.params.output_zero_point;
  params.clamp = made.params.clamp;
  params.weight_zero_point = made.params.weight_zero_point;
  if (!Transposed) return add_int8(line, net::conv(weights, made.bias, made.scaling, params), made.own);
  return add_int8(
      line, net::transposed_conv(weights, made.bias, made.scaling, {params, line.given.pair("output_padding", {0, 0})}),
      made.own);
}

template <pool_kind Kind>
net::tensor pool(network_line& line) {
  pool2d_params window = pool_geometry_of(line, Kind);
  window.zero_point = facts_of(line).scheme.zero_point;
  return add_int8(line, net::basic_pool<Kind>(window), facts_of(line).scheme);
}

inline net::tensor global_pool(network_line& line) {
  return add_int8(line, net::global_avg_pool(), facts_of(line).scheme);
}

inline net::tensor resize(network_line& line) {
  return add_int8(line, net::resize(resize_of(line)), facts_of(line).scheme);
}

template <class Layer>
net::tensor binary(network_line& line) {
  const net::scheme a = facts_of(line, 0).scheme;
  const net::scheme b = facts_of(line, 1).scheme;
  const net::scheme own = scheme_of(line);
  return add_int8(line,
                  Layer({a.scale, a.zero_point, b.scale, b.zero_point, own.scale, own.zero_point, rounding_of(line),
                         activation_of(line, own)}),
                  own);
}

inline net::tensor clamp(network_line& line) {
  const net::scheme kept = facts_of(line).scheme;
  const byte_table table = line.given.take(table_of(bounds_of(line, kept, line.operator_name)));
  return add_int8(line, net::lookup(table, unary_kind::clamp), kept);
}

inline unary_params sides_of(const network_line& line, net::scheme own) {
  const net::scheme x = facts_of(line).scheme;
  return {x.scale, x.zero_point, own.scale, own.zero_point};
}

inline net::tensor requantize(network_line& line) {
  const dtype to = line.given.type_among("dtype", {dtype::i8, dtype::u8});
  const net::scheme own = scheme_of(line, usual_scheme, to);
  unary_params sides = sides_of(line, own);
  sides.from = facts_of(line).type;
  sides.to = to;
  return add_any(line, net::lookup(line.given.take(table_of(sides)), unary_kind::requantize), own);
}

inline net::tensor function(network_line& line) {
  const activation which = *activation_named(line.operator_name);
  const net::scheme own = scheme_of(line, which == activation::logistic ? net::scheme{1.0 / 256, -128}
                                          : which == activation::tanh   ? net::scheme{1.0 / 128, 0}
                                                                        : usual_scheme);
  const activation_params params{which, sides_of(line, own), alpha_of(line, which), false};
  return add_int8(line, net::lookup(line.given.take(table_of(params)), which), own);
}

inline net::tensor lookup(network_line& line) {
  unary_function meant;
  if (line.given.has("function")) meant = line.given.position_in<activation>("function", activation_names);
  const any_const_view results = array_of(line, {".table", array_use::weights, dtype::i8, {256}});
  byte_table table;
  for (int i = 0; i < 256 && line.given.ok(); ++i)
    table.entries[i ^ 128] = static_cast<const std::uint8_t*>(results.data())[i];
  return add_int8(line, net::lookup(table, meant), scheme_of(line));
}

template <reduction Kind>
net::tensor reduce(network_line& line) {
  const net::scheme x = facts_of(line).scheme;
  const net::scheme own = Kind <= reduction::sum ? scheme_of(line) : gives_position(Kind) ? net::scheme{} : x;
  auto [params, positions] = reduction_of(line, Kind);
  params.input_scale = x.scale;
  params.input_zero_point = x.zero_point;
  params.output_scale = own.scale;
  params.output_zero_point = own.zero_point;
  if (Kind <= reduction::sum) params.rule = rounding_of(line);
  return add_int8(line, net::reduce(params, positions), own);
}

inline net::tensor softmax(network_line& line) {
  const int bits = saturated<std::int8_t>(line.given.number("output_bits", 8));
  const net::softmax layer({facts_of(line).scheme.scale, axis_of(line, -1), softmax_rule::nearest, bits});
  return add_int8(line, layer, {power_of_two(-bits), -128});
}

inline net::tensor log_softmax(network_line& line) {
  return add_int8(line, net::log_softmax({facts_of(line).scheme.scale, axis_of(line, -1)}), {1.0 / 16, 127});
}

inline net::tensor layer_norm(network_line& line) {
  const net::scheme own = scheme_of(line);
  const layer_norm_params params{facts_of(line).scheme.scale, own.scale, own.zero_point,
                                 line.given.real("epsilon", 1e-5), axis_of(line, -1)};
  add_affine_inputs(line, params.axis);
  return add_int8(line, net::layer_norm(params), own);
}

}  // namespace on_int8
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

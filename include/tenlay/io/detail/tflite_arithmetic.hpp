// TensorFlow Lite's elementwise operators, reductions and products of activations.
#pragma once

#include "tenlay/io/detail/tflite_node.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline binary_params tflite_pair_params(tflite_node& node, net::tensor b, int8_range clamp = {-128, 127}) noexcept {
  const net::scheme schemes[] = {node.input.scheme, node.graph.model.facts(b).scheme, node.output_scheme};
  return {schemes[0].scale, schemes[0].zero_point, schemes[1].scale,          schemes[1].zero_point,
          schemes[2].scale, schemes[2].zero_point, rounding::double_rounding, clamp};
}

template <class Binary, bool HasActivation>
void read_tflite_binary(tflite_node& node) {
  const net::tensor b = node.input_at(1);
  node.finish(node.add(Binary(HasActivation ? tflite_pair_params(node, b, node.clamp(0)) : tflite_pair_params(node, b)),
                       {node.x, b}));
}

/// @param right Its second input.
template <class Layer>
void add_tflite_matmul(tflite_node& node, net::tensor right, const Layer& settings) {
  net::tensor sides[] = {node.x, right};
  for (int i = 0; i < 2; ++i) {
    dims axes = contiguous_order(node.graph.model.facts(sides[i]).sizes.size());
    if (!node.flag(i) || axes.size() < 2) continue;
    std::swap(axes[axes.size() - 2], axes[axes.size() - 1]);
    sides[i] = node.add(net::permute{axes}, {sides[i]});
  }
  node.finish(node.add(settings, {sides[0], sides[1]}));
}

inline void read_tflite_matmul(tflite_node& node) {
  const net::tensor right = node.input_at(1);
  add_tflite_matmul(node, right, net::matmul(tflite_pair_params(node, right)));
}

inline unary_params tflite_sides(const tflite_node& node) noexcept {
  return {node.input.scheme.scale, node.input.scheme.zero_point, node.output_scheme.scale,
          node.output_scheme.zero_point};
}

/// LiteRT, which alone has uint8, fills its tables from the real function.
template <activation Function>
void read_tflite_activation(tflite_node& node) {
  const activation function = Function == activation::gelu && node.flag(0) ? activation::gelu_tanh : Function;
  const bool is_exact =
      node.output.type == dtype::i8 || (Function != activation::logistic && Function != activation::tanh);
  unary_params sides = tflite_sides(node);
  // LiteRT divides a hard swish's scales in float.
  if (Function == activation::hard_swish && node.follows_litert())
    sides.output_scale = quotient(sides.input_scale, in_float(quotient(sides.input_scale, sides.output_scale)));
  const activation_params params{function, sides, Function == activation::leaky_relu ? node.real_option(0) : 1,
                                 is_exact};
  node.make(net::lookup(node.take(table_of(params))));
}

/// A `High` of 0 is no bound.
template <int Low, int High>
void read_tflite_relu(tflite_node& node) {
  const unary_params sides = tflite_sides(node);
  const fixed_point_factor factor = bounded_factor(in_float(quotient(sides.input_scale, sides.output_scale)));
  const byte_table scaled = table_in_steps(sides, [&](std::int32_t steps) { return rescaled(steps, factor); });
  node.make(net::lookup(*chained(scaled, *table_of(node.bounds(Low, High == 0 ? tflite_node::unbounded : High)))));
}

inline void read_tflite_quantize(tflite_node& node) {
  node.check(check_byte_type(node.output.type).about("its output"));
  if (node.input.type != dtype::f32) return node.make(net::lookup(node.take(table_of(tflite_sides(node)))));
  const net::scheme& stored = node.output_scheme;
  node.make(net::quantize{quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point).as_tflite()});
}

inline void read_tflite_dequantize(tflite_node& node) {
  const net::scheme& stored = node.input.scheme;
  node.make(net::dequantize{quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point)});
}

inline bool has_scheme(const tflite_node& node, double steps_in_one, std::int32_t zero_point) noexcept {
  return node.output_scheme.zero_point == zero_point && magnitude(node.output_scheme.scale * steps_in_one - 1) <= 0.001;
}

inline void read_tflite_softmax(tflite_node& node) {
  node.require(has_scheme(node, 256, -128), errc::unsupported,
               "its output must have a scale of 1/256 and the lowest zero point");
  node.check(check_scale(node.real_option(0)).about("beta"));
  node.make(net::softmax({node.real_option(0) * node.input.scheme.scale, -1, softmax_rule::tflite}));
}

inline void read_tflite_log_softmax(tflite_node& node) {
  node.require(has_scheme(node, 16, 127), errc::unsupported,
               "its output must have a scale of 1/16 and the highest zero point");
  node.make(net::log_softmax({node.input.scheme.scale, node.axis_in_form(node.declared_axis(-1))}));
}

template <reduction Kind>
void read_tflite_reduce(tflite_node& node) {
  const unary_params sides = tflite_sides(node);
  reduce_params params{
      Kind, {}, true, sides.input_scale, sides.input_zero_point, sides.output_scale, sides.output_zero_point};
  const dims listed = node.numbers_at(1);
  for (const std::int64_t axis : listed) params.axes.push_back(node.axis_in_form(node.declared_axis(axis)));
  net::tensor made = node.takes_floats() ? node.add(net::reduce_f32(params, node.output.type), {node.x})
                                         : node.add(net::reduce(params, node.output.type), {node.x});
  if (!node.takes_floats() && (Kind == reduction::maximum || Kind == reduction::minimum))
    made = node.add(net::lookup(node.take(table_of(sides))), {made});
  if (!gives_position(Kind) && node.flag(0)) return node.finish(made);
  const dims whole = node.as_declared(node.input.sizes);
  dims sizes;
  for (int axis = 0; axis < whole.size(); ++axis) {
    if (!is_reduced(listed, axis, whole.size())) sizes.push_back(whole[axis]);
  }
  node.finish(made, sizes);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

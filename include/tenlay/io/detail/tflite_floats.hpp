// TensorFlow Lite's operators on float32, where they are not read as those on int8 are. Weights that are stored as f16
// or as integers count as their real values.
#pragma once

#include "tenlay/io/detail/tflite_arithmetic.hpp"
#include "tenlay/io/detail/tflite_windows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The weights at input 1, and their bias.
struct tflite_float_weights {
  tflite_float_weights(tflite_node& node, int rank, int bias_position)
      : values(node.take(node.graph.floats_in(node.index_of_input(1), rank == 2))) {
    node.check(check_rank(values.rank(), rank).about("weights"));
    if (node.index_of_input(bias_position) < 0) return;
    const any_const_view given = node.take(node.graph.floats_in(node.index_of_input(bias_position)));
    if (node.ok()) bias = node.take(reshape(given, {-1}));
  }

  any_const_view values, bias = no_bias;
};

template <bool Depthwise>
void read_tflite_float_conv(tflite_node& node) {
  const tflite_float_weights weights(node, 4, 2);
  if (!node.ok()) return;
  const any_const_view filters = *permute(weights.values, Depthwise ? dims{3, 0, 1, 2} : to_image_axes);
  const conv2d_params geometry = tflite_conv_geometry<Depthwise>(node, filters.sizes());
  node.make(net::conv_f32(filters, weights.bias, with_clamp(geometry, node.real_clamp(Depthwise ? 4 : 3))));
}

inline void read_tflite_float_transposed_conv(tflite_node& node) {
  const tflite_float_weights weights(node, 4, 3);
  if (!node.ok()) return;
  const any_const_view filters = *permute(weights.values, to_image_axes);
  const transposed_conv2d_params geometry = tflite_transposed_geometry(node, filters.sizes(), node.numbers_at(0));
  node.make(net::transposed_conv_f32(filters, weights.bias,
                                     {with_clamp(geometry.conv, node.real_clamp(3)), geometry.output_padding}));
}

/// With few rows it waits for its weights, so those in f16 stay so.
inline void read_tflite_float_linear(tflite_node& node) {
  const tflite_float_weights weights(node, 2, 2);
  if (!node.ok()) return;
  const net::linear_f32 layer(weights.values, weights.bias, {node.real_clamp(0), weights.values.dtype()});
  node.finish(node.add(layer, {tflite_rows(node, weights.values.size(1))}));
}

inline void read_tflite_float_matmul(tflite_node& node) {
  const int right = node.index_of_input(1);
  const tflite_tensor declared = node.declaration(right);
  if (declared.inner_type() != dtype::i8) return add_tflite_matmul(node, node.input_at(1), net::matmul_f32());
  const any_const_view values = node.take(node.graph.floats_in(right));
  if (node.ok())
    add_tflite_matmul(node, node.take(node.graph.model.constant(declared.name, values)), net::matmul_f32());
}

template <class Pool>
void read_tflite_float_pool(tflite_node& node) {
  const pool2d_params geometry = tflite_pool_geometry(node);
  node.make(Pool(with_clamp(geometry, node.real_clamp(5))));
}

template <class Binary, bool HasActivation>
void read_tflite_float_binary(tflite_node& node) {
  node.finish(node.add(Binary({HasActivation ? node.real_clamp(0) : no_clamp}), {node.x, node.input_at(1)}));
}

template <activation Function>
void read_tflite_float_activation(tflite_node& node) {
  const activation function = Function == activation::gelu && node.flag(0) ? activation::gelu_tanh : Function;
  node.make(net::activation_f32(
      {function, Function == activation::leaky_relu ? static_cast<float>(node.real_option(0)) : 1}));
}

/// A `High` of 0 is no bound.
template <int Low, int High>
void read_tflite_float_relu(tflite_node& node) {
  node.make(net::activation_f32({unary_kind::clamp, 1, {Low, High == 0 ? no_clamp.high : High}}));
}

template <bool IsLogarithmic>
void read_tflite_float_softmax(tflite_node& node) {
  const float beta = IsLogarithmic ? 1 : static_cast<float>(node.real_option(0));
  node.make(net::basic_softmax_f32<IsLogarithmic>({node.axis_in_form(node.declared_axis(-1)), beta}));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// The spec of each operator of a .tflite file, in the file's own dtypes, whether or not tenlay can run it.
//
// Where an operator's meaning rests on which axis has the channels, a tensor of rank 4 gets N,C,H,W sizes.
#pragma once

#include "tenlay/io/detail/tflite_movement.hpp"
#include "tenlay/io/detail/tflite_names.hpp"
#include "tenlay/io/detail/tflite_windows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// @param channel_axis Where the spec has the axis of the scales, if there are several.
inline tensor_spec tflite_tensor_spec(tflite_graph& graph, int index, int channel_axis = 0) {
  const tflite_tensor& declared = *graph.declaration(index);
  const tensor_spec plain(graph.sizes_of(index), declared.type);
  if (declared.scales.count == 0 || !graph.file.in.charge(declared.scales.count)) return plain;
  return with_scales(plain.with_zero_point(graph.file.zero_point_at(declared, 0) - declared.inner_offset()),
                     declared.scales.count, channel_axis,
                     [&](std::int64_t channel) { return graph.file.scale_at(declared, channel); });
}

inline tensor_spec input_spec(tflite_node& node, int position = 0, int channel_axis = 0) {
  node.check(node.declaration(node.index_of_input(position)).refusal);
  return tflite_tensor_spec(node.graph, node.index_of_input(position), channel_axis);
}

inline tensor_spec output_spec(tflite_node& node) { return tflite_tensor_spec(node.graph, node.index_of_output(0)); }

/// With N,C,H,W sizes. One of fewer axes gains leading ones first.
inline tensor_spec as_image(tensor_spec stored) noexcept {
  stored.sizes = raised_to_rank(stored.sizes, 4);
  if (stored.sizes.size() == 4) stored.sizes = gathered(stored.sizes, to_image_axes), stored.order = from_image_axes;
  return stored;
}

/// @param axes Bring the file's weights to the spec's order. @param channel_axis The output's, after that.
template <class Spec>
Spec tflite_weighted_spec(tflite_node& node, const tensor_spec& input, const dims& axes, int channel_axis,
                          int bias_position) {
  tensor_spec weights = input_spec(node, 1, channel_axis);
  node.check(check_sizes(weights.sizes, axes.size()));
  weights.sizes = gathered(weights.sizes, axes);
  const tensor_spec output = output_spec(node);
  Spec made = Spec(input, weights).with_output(output.type, output.largest_scale);
  const tflite_tensor declared = node.declaration(node.index_of_input(1));
  made.constant_weights = declared.bytes.count != 0;
  if (const result<any_const_view> values = node.graph.bytes_in(declared);
      node.ok() && values.ok() && node.file.in.charge(declared.bytes.count)) {
    made.weight_sum = largest_weight_sum(*transpose(*values, 0, static_cast<int>(axes[channel_axis])),
                                         node.file.zero_point_at(declared, 0));
  }
  if (node.index_of_input(bias_position) < 0) return made;
  const tflite_tensor bias = node.declaration(node.index_of_input(bias_position));
  made.bias_type = bias.type;
  made.constant_weights = made.constant_weights && bias.bytes.count != 0;
  const bool is_wide =
      bias.type == dtype::i64 && node.file.values_of(bias).ok() && node.file.in.charge(bias.bytes.count);
  for (std::int64_t i = 0; is_wide && i < bias.bytes.count / 8; ++i)
    made.extreme_bias = larger(made.extreme_bias, magnitude(larger(node.file.integer_at(bias, i), -INT64_MAX)));
  return made;
}

template <bool Depthwise>
any_spec tflite_conv_spec(tflite_node& node) {
  const tensor_spec image = as_image(input_spec(node));
  auto conv = tflite_weighted_spec<conv_spec>(node, image, Depthwise ? dims{3, 0, 1, 2} : to_image_axes, 0, 2);
  node.input.sizes = image.sizes;
  conv.params = tflite_conv_geometry<Depthwise>(node, conv.weights.sizes);
  return conv;
}

inline any_spec tflite_transposed_conv_spec(tflite_node& node) {
  const tensor_spec image = as_image(input_spec(node, 2));
  auto conv = tflite_weighted_spec<conv_spec>(node, image, {3, 0, 1, 2}, 1, 3).as_transposed();
  node.input.sizes = image.sizes;
  const transposed_conv2d_params geometry =
      tflite_transposed_geometry(node, conv.weights.sizes, output_spec(node).sizes);
  conv.params = geometry.conv;
  conv.output_padding = geometry.output_padding;
  return conv;
}

inline any_spec tflite_linear_spec(tflite_node& node) {
  auto linear = tflite_weighted_spec<linear_spec>(node, input_spec(node), {0, 1}, 0, 2);
  const std::int64_t depth = larger<std::int64_t>(linear.weights.sizes[1], 1);
  linear.input.sizes = {saturating_count(linear.input.sizes) / depth, depth};
  return linear;
}

template <pool_kind Kind>
any_spec tflite_pool_spec(tflite_node& node) {
  const tensor_spec image = as_image(input_spec(node));
  const tensor_spec output = output_spec(node);
  node.input.sizes = image.sizes;
  return pool_spec(Kind, image, tflite_pool_geometry(node)).with_output(output.largest_scale, output.zero_point);
}

template <interpolation Mode>
any_spec tflite_resize_spec(tflite_node& node) {
  const dims sizes = output_spec(node).sizes;
  const size2d wanted{saturated<index_t>(sizes[1]), saturated<index_t>(sizes[2])};
  return resize_spec{as_image(input_spec(node)), wanted, Mode, tflite_sampling<Mode>(node)};
}

inline any_spec tflite_matmul_spec(tflite_node& node) {
  tensor_spec sides[] = {input_spec(node, 0), input_spec(node, 1)};
  for (int i = 0; i < 2; ++i) {
    dims& sizes = sides[i].sizes;
    if (node.flag(i) && sizes.size() >= 2) std::swap(sizes[sizes.size() - 2], sizes[sizes.size() - 1]);
  }
  return matmul_spec{sides[0], sides[1]};
}

/// @tparam Function An `activation` or a `unary_kind`.
template <auto Function>
any_spec tflite_unary_spec(tflite_node& node) {
  return unary_spec{Function, input_spec(node), node.output.type};
}

template <binary_kind Kind>
any_spec tflite_binary_spec(tflite_node& node) {
  const tensor_spec output = output_spec(node);
  const auto side = [&](int position) {
    return output.sizes.size() == 4 ? as_image(input_spec(node, position)) : input_spec(node, position);
  };
  return binary_spec_of(Kind, side(0), side(1), output);
}

template <reduction Kind>
any_spec tflite_reduce_spec(tflite_node& node) {
  const tensor_spec input = input_spec(node);
  const bool is_image = input.sizes.size() == 4;
  dims axes = node.numbers_at(1);
  for (std::int64_t& axis : axes)
    axis = is_image ? from_image_axes[node.declared_axis(axis)] : node.declared_axis(axis);
  return reduce_spec{Kind, is_image ? as_image(input) : input, reduced_axes(axes, input.sizes.size()),
                     !gives_position(Kind) && node.flag(0)};
}

template <bool Logarithmic>
any_spec tflite_softmax_spec(tflite_node& node) {
  return softmax_spec{input_spec(node), node.declared_axis(-1), Logarithmic};
}

inline any_spec tflite_view_spec(tflite_node& node) { return view_spec{input_spec(node), output_spec(node).sizes}; }

inline any_spec tflite_permute_spec(tflite_node& node) {
  dims axes = node.numbers_at(1);
  for (std::int64_t& axis : axes) axis = node.declared_axis(axis);
  return permute_spec{input_spec(node), axes};
}

inline any_spec tflite_flip_spec(tflite_node& node) {
  return flip_spec{input_spec(node), reduced_axes(node.numbers_at(1), node.input.sizes.size())};
}

template <tflite_selection (*Select)(tflite_node&, const dims&)>
any_spec tflite_slice_spec(tflite_node& node) {
  const tflite_selection picked = Select(node, node.input.sizes);
  return slice_spec{input_spec(node), picked.sizes, picked.steps};
}

/// Its first part stands for all.
template <int Position, bool DropsAxis = false>
any_spec tflite_split_spec(tflite_node& node) {
  const tensor_spec input = input_spec(node, Position);
  const dims part = output_spec(node).sizes;
  return slice_spec{input, DropsAxis ? inserted(part, node.declared_axis(node.option<std::int32_t>(1)), 1) : part,
                    tflite_selection::whole(input.sizes).steps};
}

template <bool Packs>
any_spec tflite_join_spec(tflite_node& node) {
  const int axis = node.declared_axis(node.option<std::int32_t>(Packs ? 1 : 0), Packs ? 1 : 0);
  return concatenation_spec{output_spec(node), axis, node.input_count()};
}

template <bool Mirrors>
any_spec tflite_pad_spec(tflite_node& node) {
  const auto [before, after] = ends_at(node, 1, node.input.sizes.size());
  const mirror mode = Mirrors && node.flag(0) ? mirror::symmetric : mirror::reflect;
  return pad_spec{input_spec(node), before, after, Mirrors ? std::optional(mode) : std::nullopt};
}

/// A tile, or a broadcast.
inline any_spec tflite_repeat_spec(tflite_node& node) {
  tensor_spec input = input_spec(node);
  dims times = output_spec(node).sizes;
  input.sizes = raised_to_rank(input.sizes, times.size());
  for (int axis = 0; axis < times.size(); ++axis) times[axis] /= larger<std::int64_t>(input.sizes[axis], 1);
  return spec_of(rearrangement::tile(input.sizes, times), input);
}

template <rearrangement (*Move)(const dims&, size2d) noexcept>
any_spec tflite_depth_move_spec(tflite_node& node) {
  const index_t side = node.option<std::int32_t>(0);
  return spec_of(Move(as_image(input_spec(node)).sizes, {side, side}), input_spec(node));
}

struct tflite_description {
  std::string_view name;
  any_spec (*spec)(tflite_node& node);
};

inline constexpr tflite_description tflite_descriptions[] = {
    {"ABS", tflite_unary_spec<activation::abs>},
    {"ADD", tflite_binary_spec<binary_kind::add>},
    {"ARG_MAX", tflite_reduce_spec<reduction::arg_max>},
    {"ARG_MIN", tflite_reduce_spec<reduction::arg_min>},
    {"AVERAGE_POOL_2D", tflite_pool_spec<pool_kind::average>},
    {"BATCH_MATMUL", tflite_matmul_spec},
    {"BROADCAST_TO", tflite_repeat_spec},
    {"CAST", tflite_unary_spec<unary_kind::cast>},
    {"CONCATENATION", tflite_join_spec<false>},
    {"CONV_2D", tflite_conv_spec<false>},
    {"DEPTHWISE_CONV_2D", tflite_conv_spec<true>},
    {"DEPTH_TO_SPACE", tflite_depth_move_spec<rearrangement::depth_to_space>},
    {"DEQUANTIZE", tflite_unary_spec<unary_kind::requantize>},
    {"DIV", tflite_binary_spec<binary_kind::div>},
    {"ELU", tflite_unary_spec<activation::elu>},
    {"EXP", tflite_unary_spec<activation::exp>},
    {"EXPAND_DIMS", tflite_view_spec},
    {"FULLY_CONNECTED", tflite_linear_spec},
    {"GELU", tflite_unary_spec<activation::gelu>},
    {"HARD_SWISH", tflite_unary_spec<activation::hard_swish>},
    {"LEAKY_RELU", tflite_unary_spec<activation::leaky_relu>},
    {"LOG", tflite_unary_spec<activation::log>},
    {"LOGISTIC", tflite_unary_spec<activation::logistic>},
    {"LOG_SOFTMAX", tflite_softmax_spec<true>},
    {"MAXIMUM", tflite_binary_spec<binary_kind::maximum>},
    {"MAX_POOL_2D", tflite_pool_spec<pool_kind::maximum>},
    {"MEAN", tflite_reduce_spec<reduction::mean>},
    {"MINIMUM", tflite_binary_spec<binary_kind::minimum>},
    {"MIRROR_PAD", tflite_pad_spec<true>},
    {"MUL", tflite_binary_spec<binary_kind::mul>},
    {"NEG", tflite_unary_spec<activation::negate>},
    {"PACK", tflite_join_spec<true>},
    {"PAD", tflite_pad_spec<false>},
    {"PADV2", tflite_pad_spec<false>},
    {"PRELU", tflite_binary_spec<binary_kind::prelu>},
    {"QUANTIZE", tflite_unary_spec<unary_kind::requantize>},
    {"REDUCE_MAX", tflite_reduce_spec<reduction::maximum>},
    {"REDUCE_MIN", tflite_reduce_spec<reduction::minimum>},
    {"RELU", tflite_unary_spec<unary_kind::clamp>},
    {"RELU6", tflite_unary_spec<unary_kind::clamp>},
    {"RELU_0_TO_1", tflite_unary_spec<unary_kind::clamp>},
    {"RELU_N1_TO_1", tflite_unary_spec<unary_kind::clamp>},
    {"RESHAPE", tflite_view_spec},
    {"RESIZE_BILINEAR", tflite_resize_spec<interpolation::bilinear>},
    {"RESIZE_NEAREST_NEIGHBOR", tflite_resize_spec<interpolation::nearest>},
    {"REVERSE_V2", tflite_flip_spec},
    {"RSQRT", tflite_unary_spec<activation::rsqrt>},
    {"SLICE", tflite_slice_spec<plain_selection>},
    {"SOFTMAX", tflite_softmax_spec<false>},
    {"SPACE_TO_DEPTH", tflite_depth_move_spec<rearrangement::space_to_depth>},
    {"SPLIT", tflite_split_spec<1>},
    {"SPLIT_V", tflite_split_spec<0>},
    {"SQRT", tflite_unary_spec<activation::sqrt>},
    {"SQUARE", tflite_unary_spec<activation::square>},
    {"SQUARED_DIFFERENCE", tflite_binary_spec<binary_kind::squared_difference>},
    {"SQUEEZE", tflite_view_spec},
    {"STRIDED_SLICE", tflite_slice_spec<strided_selection>},
    {"SUB", tflite_binary_spec<binary_kind::sub>},
    {"SUM", tflite_reduce_spec<reduction::sum>},
    {"TANH", tflite_unary_spec<activation::tanh>},
    {"TILE", tflite_repeat_spec},
    {"TRANSPOSE", tflite_permute_spec},
    {"TRANSPOSE_CONV", tflite_transposed_conv_spec},
    {"UNPACK", tflite_split_spec<0, true>},
};

/// Empty if the operator is not listed, or if the file does not say enough of it. @pre the graph has been read.
inline any_spec tflite_spec_of(tflite_graph& graph, const tflite_operator& entry, int data_position) {
  for (const tflite_description& row : tflite_descriptions) {
    if (row.name != tflite_operator_name(entry.code)) continue;
    tflite_node node(graph, entry, tflite_runtime::micro);
    node.input.sizes = input_spec(node, data_position).sizes;
    const any_spec described = row.spec(node);
    if (node.ok()) return described;
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// From TensorFlow Lite's operators to tenlay's layers. Options go by their ids in the schema.
#pragma once

#include "tenlay/io/detail/tflite_names.hpp"
#include "tenlay/io/detail/tflite_node.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <bool Depthwise>
status read_tflite_conv(tflite_node& node) {
  const result<tflite_weights> weights = node.weights(4, Depthwise ? 3 : 0, false);
  TENLAY_TRY(weights.status());
  const any_const_view filters = *permute(weights->values, Depthwise ? dims{3, 0, 1, 2} : to_image_axes);
  const size2d stride = node.pair_option(1);
  const size2d dilation = node.pair_option(Depthwise ? 5 : 4, 1);
  const result<padding2d> padding = node.padding({filters.size(2), filters.size(3)}, stride, dilation);
  const result<int8_range> clamp = node.clamp(Depthwise ? 4 : 3);
  TENLAY_TRY(padding.status());
  TENLAY_TRY(clamp.status());
  const index_t groups = larger<index_t>(static_cast<index_t>(node.input.sizes[1]) / filters.size(1), 1);
  return node.make(net::conv(
      filters, weights->bias, requantization::double_rounding(weights->multipliers, weights->shifts),
      {stride, dilation, *padding, groups, node.input.scheme.zero_point, node.output_scheme.zero_point, *clamp}));
}

inline status read_tflite_linear(tflite_node& node) {
  const result<tflite_weights> weights = node.weights(2, 0, true);
  const result<int8_range> clamp = node.clamp(0);
  TENLAY_TRY(weights.status());
  TENLAY_TRY(clamp.status());
  if (node.option<std::int8_t>(1) != 0) return {errc::unsupported, "its weights are shuffled"};

  dims rows = node.output.sizes;
  TENLAY_TRY(check_least_rank(rows.size(), 1).about("output"));
  rows[rows.size() - 1] = weights->values.size(1);
  const result<net::tensor> x =
      rows == node.input.sizes ? node.x
                               : node.graph.model.reshape(node.graph.model.nodes()[node.x.node].name, node.x, rows);
  TENLAY_TRY(x.status());
  return node.make(net::linear(weights->values, weights->bias,
                               requantization::double_rounding(weights->multipliers, weights->shifts),
                               {node.input.scheme.zero_point, node.output_scheme.zero_point, *clamp}),
                   {&*x, 1});
}

template <class Pool>
status read_tflite_pool(tflite_node& node) {
  const size2d stride = node.pair_option(1);
  const size2d kernel = node.pair_option(3);
  const result<padding2d> padding = node.padding(kernel, stride, {1, 1});
  const result<int8_range> clamp = node.clamp(5);
  TENLAY_TRY(padding.status());
  TENLAY_TRY(clamp.status());
  return node.make(Pool({kernel, stride, *padding, *clamp}));
}

template <class Binary>
status read_tflite_binary(tflite_node& node) {
  const result<net::tensor> b = node.input_at(1);
  const result<int8_range> clamp = node.clamp(0);
  TENLAY_TRY(b.status());
  TENLAY_TRY(clamp.status());
  const net::scheme schemes[] = {node.input.scheme, node.graph.model.facts(*b).scheme, node.output_scheme};
  const net::tensor both[] = {node.x, *b};
  return node.make(Binary({schemes[0].scale, schemes[0].zero_point, schemes[1].scale, schemes[1].zero_point,
                           schemes[2].scale, schemes[2].zero_point, rounding::double_rounding, *clamp}),
                   {both, 2});
}

inline bool same_scheme(const net::scheme& a, const net::scheme& b) noexcept {
  return bit_cast<std::uint64_t>(a.scale) == bit_cast<std::uint64_t>(b.scale) && a.zero_point == b.zero_point;
}

inline status read_tflite_softmax(tflite_node& node) {
  TENLAY_TRY(check_dtype(node.input.type, dtype::i8).about("input"));
  if (node.output_scheme.zero_point != -128 || magnitude(node.output_scheme.scale * 256 - 1) > 0.001)
    return {errc::unsupported, "its output must have a scale of 1/256 and a zero point of -128"};
  const auto beta = static_cast<double>(bit_cast<float>(node.option<std::uint32_t>(0)));
  TENLAY_TRY(check_scale(beta).about("beta"));
  return node.make(net::softmax({beta * node.input.scheme.scale, -1, softmax_rule::tflite}));
}

/// The file declares the sizes that come of it.
inline status read_tflite_reshape(tflite_node& node) {
  return node.finish(node.graph.model.reshape(node.output.name, node.x, node.output.sizes, node.output_scheme));
}

inline status read_tflite_transpose(tflite_node& node) {
  const result<dims> axes = node.numbers_at(1);
  TENLAY_TRY(axes.status());
  return node.make(net::permute{*axes});
}

inline status read_tflite_concatenation(tflite_node& node) {
  if (node.input_count() > plan::max_inputs)
    return status(errc::unsupported, "has too many inputs").expecting(plan::max_inputs).got(node.input_count());
  if (node.option<std::int8_t>(1) != 0) return {errc::unsupported, "has a fused activation"};
  const result<int> axis = resolve_axis(static_cast<int>(node.option<std::int32_t>(0)), node.output.sizes.size());
  TENLAY_TRY(axis.status().about("axis"));
  net::tensor parts[plan::max_inputs];
  const auto count = static_cast<int>(node.input_count());
  for (int i = 0; i < count; ++i) {
    const result<net::tensor> part = node.input_at(i);
    TENLAY_TRY(part.status());
    if (!same_scheme(node.graph.model.facts(*part).scheme, node.output_scheme))
      return {errc::unsupported, "its inputs and its output must share a scale and a zero point"};
    parts[i] = *part;
  }
  const bool is_image = node.form() == tflite_form::image;
  return node.make(net::concatenate{is_image ? static_cast<int>(from_image_axes[*axis]) : *axis}, {parts, count});
}

inline status read_tflite_pad(tflite_node& node) {
  const result<dims> ends = node.numbers_at(1);
  TENLAY_TRY(ends.status());
  const dims& given = *ends;
  if (node.form() != tflite_form::image || given.size() != 8 || (given[0] | given[1] | given[6] | given[7]) != 0)
    return {errc::unsupported, "only the height and the width of an image can be padded"};
  const auto side = [&](int i) { return saturated<index_t>(given[i]); };
  return node.make(
      net::pad{{side(2), side(4), side(3), side(5)}, static_cast<std::int8_t>(node.output_scheme.zero_point)});
}

inline status read_tflite_dequantize(tflite_node& node) {
  const net::scheme& stored = node.input.scheme;
  return node.make(net::dequantize{quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point)});
}

/// Which form of a tensor of rank 4 an operator works on.
enum class tflite_takes : std::uint8_t { declared, image, either };

struct tflite_reading {
  std::string_view name;
  std::uint8_t options_type;  // 0 if no option is read.
  tflite_takes takes;
  status (*read)(tflite_node& node);
};

inline constexpr tflite_reading tflite_readings[] = {
    {"ADD", 11, tflite_takes::either, read_tflite_binary<net::add>},
    {"AVERAGE_POOL_2D", 5, tflite_takes::image, read_tflite_pool<net::avg_pool>},
    {"CONCATENATION", 10, tflite_takes::either, read_tflite_concatenation},
    {"CONV_2D", 1, tflite_takes::image, read_tflite_conv<false>},
    {"DEPTHWISE_CONV_2D", 2, tflite_takes::image, read_tflite_conv<true>},
    {"DEQUANTIZE", 0, tflite_takes::either, read_tflite_dequantize},
    {"EXPAND_DIMS", 0, tflite_takes::declared, read_tflite_reshape},
    {"FULLY_CONNECTED", 8, tflite_takes::declared, read_tflite_linear},
    {"MAX_POOL_2D", 5, tflite_takes::image, read_tflite_pool<net::max_pool>},
    {"MUL", 21, tflite_takes::either, read_tflite_binary<net::mul>},
    {"PAD", 0, tflite_takes::image, read_tflite_pad},
    {"RESHAPE", 0, tflite_takes::declared, read_tflite_reshape},
    {"SOFTMAX", 9, tflite_takes::declared, read_tflite_softmax},
    {"SQUEEZE", 0, tflite_takes::declared, read_tflite_reshape},
    {"TRANSPOSE", 0, tflite_takes::declared, read_tflite_transpose},
};

/// Null if there is none.
inline const tflite_reading* tflite_reading_of(std::int32_t code) noexcept {
  for (const tflite_reading& row : tflite_readings) {
    if (row.name == tflite_operator_name(code)) return &row;
  }
  return nullptr;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

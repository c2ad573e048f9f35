// TensorFlow Lite's convolutions, linear layers, pools and resizes. Constants are derived as TensorFlow Lite Micro
// derives them, and options go by their ids in the schema.
#pragma once

#include "tenlay/io/detail/tflite_node.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The weights at input 1, with what goes with them.
class tflite_weights {
 public:
  /// @param channel_axis Of the output's channels. @param float_product With one scale, whether that and the input's
  /// are multiplied in float.
  tflite_weights(tflite_node& node, int rank, int channel_axis, int bias_position, bool float_product = false)
      : node_(node) {
    const tflite_tensor declared = node.declaration(node.index_of_input(1));
    node.check(check_rank(declared.sizes.size(), rank).about("weights"));
    if (node.ok()) values = node.take(node.graph.bytes_in(declared));
    const std::int64_t channels = declared.sizes[channel_axis];
    const std::int64_t scales = declared.scales.count;
    if (scales != 1 && (scales != channels || declared.scale_axis != channel_axis))
      node.check(status(errc::bad_format, "its weights need one scale, or one for each output channel").got(scales));
    if (!node.ok()) return;
    zero_point = node.file.zero_point_at(declared, 0);
    multipliers =
        words(scales, [&](std::int64_t c) { return factor_of(declared, c, float_product && scales == 1).multiplier; });
    shifts = words(scales, [&](std::int64_t c) { return factor_of(declared, c, float_product && scales == 1).shift; });
    if (node.index_of_input(bias_position) >= 0)
      read_bias(node.declaration(node.index_of_input(bias_position)), channels);
  }

  requantization scaling() const noexcept { return requantization::double_rounding(multipliers, shifts); }

  any_const_view values, bias = no_bias, multipliers, shifts;
  std::int32_t zero_point = 0;

 private:
  template <class Word>
  any_const_view words(std::int64_t count, const Word& word_for) {
    const any_view made = node_.take(node_.graph.new_tensor(dtype::i32, {count}));
    for (std::int64_t c = 0; c < count && node_.ok(); ++c) static_cast<std::int32_t*>(made.data())[c] = word_for(c);
    return made;
  }

  fixed_point_factor factor_of(const tflite_tensor& filters, std::int64_t channel, bool multiplies_in_float) noexcept {
    const float scale = node_.file.scale_at(filters, channel);
    if (!is_finite_scale(bit_cast<std::int32_t>(float_bits(scale))))
      node_.check(not_a_scale.about("its weights' scales").at_channel(channel));
    if (channel < filters.zero_points.count && node_.file.zero_point_at(filters, channel) != zero_point)
      node_.check(status(errc::unsupported, "its weights' zero points differ").at_channel(channel));
    if (!node_.ok()) return {};
    const double product = node_.input.scheme.scale * static_cast<double>(scale);
    return nearest_factor(
        smaller(quotient(multiplies_in_float ? in_float(product) : product, node_.output_scheme.scale), 0x1p30 - 1),
        ties::upward);
  }

  /// A copy, since the file may lie at any address.
  void read_bias(const tflite_tensor& declared, std::int64_t channels) {
    node_.check(check_dtype(declared.type, dtype::i32).about("bias"));
    node_.check(node_.file.values_of(declared).status());
    if (node_.ok()) node_.check(check_size(0, saturating_count(declared.sizes), channels).about("bias"));
    if (node_.ok())
      bias = words(channels,
                   [&](std::int64_t c) { return static_cast<std::int32_t>(node_.file.integer_at(declared, c)); });
  }

  tflite_node& node_;
};

/// From option 0.
inline bool pads_to_same(tflite_node& node) noexcept {
  const auto kind = node.option<std::int8_t>(0);
  if (kind != 0 && kind != 1) node.check(status(errc::bad_format, "its padding is neither SAME nor VALID").got(kind));
  return kind == 0;
}

/// SAME puts an odd row or column at the end.
inline padding2d tflite_padding(tflite_node& node, size2d kernel, size2d stride, size2d dilation) noexcept {
  const window sliding = make_window(kernel, stride, dilation, {});
  node.check(check_window(sliding));
  if (!pads_to_same(node) || !node.ok()) return {};
  const auto total = [](const window_axis& axis, std::int64_t size) {
    return larger<index_t>(span_of(axis) - 1 - static_cast<index_t>(size - 1) % axis.stride, 0);
  };
  const index_t rows = total(sliding.height, node.input.sizes[2]);
  const index_t columns = total(sliding.width, node.input.sizes[3]);
  return {rows / 2, columns / 2, rows - rows / 2, columns - columns / 2};
}

/// @param filters O,I,H,W sizes.
template <bool Depthwise>
conv2d_params tflite_conv_geometry(tflite_node& node, const dims& filters) noexcept {
  const size2d stride = node.pair_option(1);
  const size2d dilation = node.pair_option(Depthwise ? 5 : 4, 1);
  const size2d kernel{static_cast<index_t>(filters[2]), static_cast<index_t>(filters[3])};
  const auto groups = static_cast<index_t>(node.input.sizes[1] / larger<std::int64_t>(filters[1], 1));
  return {stride, dilation, tflite_padding(node, kernel, stride, dilation), larger<index_t>(groups, 1)};
}

/// @param filters Their last two sizes are the kernel's. @param wanted The output's, as N,H,W,C.
inline transposed_conv2d_params tflite_transposed_geometry(tflite_node& node, const dims& filters,
                                                           const dims& wanted) noexcept {
  node.check(check_sizes(wanted, 4).about("its output's sizes"));
  transposed_conv2d_params params{{node.pair_option(1)}};
  const bool is_same = pads_to_same(node);
  if (!node.ok()) return params;
  const auto fit = [&](int axis, index_t stride, index_t& before, index_t& after, index_t& added) {
    const std::int64_t excess = (node.input.sizes[axis] - 1) * stride + filters[axis] - wanted[axis - 1];
    before = is_same ? saturated<index_t>(larger<std::int64_t>(excess, 0) / 2) : 0;
    after = saturated<index_t>(larger<std::int64_t>(excess - before, 0));
    added = saturated<index_t>(larger<std::int64_t>(-excess, 0));
  };
  padding2d& sides = params.conv.padding;
  fit(2, params.conv.stride.height, sides.top, sides.bottom, params.output_padding.height);
  fit(3, params.conv.stride.width, sides.left, sides.right, params.output_padding.width);
  return params;
}

inline void set_tflite_steps(conv2d_params& params, tflite_node& node, const tflite_weights& weights, int clamp_id) {
  params.input_zero_point = node.input.scheme.zero_point;
  params.output_zero_point = node.output_scheme.zero_point;
  params.clamp = node.clamp(clamp_id);
  params.weight_zero_point = weights.zero_point;
}

template <bool Depthwise>
void read_tflite_conv(tflite_node& node) {
  const tflite_weights weights(node, 4, Depthwise ? 3 : 0, 2);
  if (!node.ok()) return;
  const any_const_view filters = *permute(weights.values, Depthwise ? dims{3, 0, 1, 2} : to_image_axes);
  conv2d_params params = tflite_conv_geometry<Depthwise>(node, filters.sizes());
  set_tflite_steps(params, node, weights, Depthwise ? 4 : 3);
  node.make(net::conv(filters, weights.bias, weights.scaling(), params));
}

/// Input 0 has the output's sizes.
inline void read_tflite_transposed_conv(tflite_node& node) {
  const tflite_weights weights(node, 4, 0, 3);
  if (!node.ok()) return;
  const any_const_view filters = *permute(weights.values, to_image_axes);
  transposed_conv2d_params params = tflite_transposed_geometry(node, filters.sizes(), node.numbers_at(0));
  set_tflite_steps(params.conv, node, weights, 3);
  node.make(net::transposed_conv(filters, weights.bias, weights.scaling(), params));
}

/// The input of a fully connected layer, as rows of this length.
inline net::tensor tflite_rows(tflite_node& node, std::int64_t length) {
  node.require(!node.flag(1), errc::unsupported, "its weights are shuffled");
  dims rows = node.output.sizes.empty() ? dims{-1, 0} : node.declared_sizes();
  rows[rows.size() - 1] = length;
  return node.reshape(node.x, rows);
}

inline void read_tflite_linear(tflite_node& node) {
  const bool rounds_once = node.follows_litert();
  const tflite_weights weights(node, 2, 0, 2, !rounds_once);
  if (!node.ok()) return;
  const requantization scaling =
      rounds_once ? requantization::single_rounding_away(weights.multipliers, weights.shifts) : weights.scaling();
  const linear_params params{node.input.scheme.zero_point, node.output_scheme.zero_point, node.clamp(0),
                             weights.zero_point};
  node.finish(node.add(net::linear(weights.values, weights.bias, scaling, params),
                       {tflite_rows(node, weights.values.size(1))}));
}

inline pool2d_params tflite_pool_geometry(tflite_node& node) noexcept {
  const size2d kernel = node.pair_option(3);
  const size2d stride = node.pair_option(1);
  return {kernel, stride, tflite_padding(node, kernel, stride, {1, 1})};
}

template <class Pool>
void read_tflite_pool(tflite_node& node) {
  pool2d_params params = tflite_pool_geometry(node);
  params.clamp = node.clamp(5);
  params.ties_upward = node.output.type == dtype::u8;
  node.make(Pool(params));
}

template <interpolation Mode>
sampling tflite_sampling(tflite_node& node) noexcept {
  constexpr int first_flag = Mode == interpolation::bilinear ? 2 : 0;
  const bool corners = node.flag(first_flag);
  const bool centers = node.flag(first_flag + 1);
  node.require(!corners || !centers, errc::unsupported, "it has both align_corners and half_pixel_centers");
  return corners ? sampling::corners : centers ? sampling::centers : sampling::origins;
}

template <interpolation Mode>
void read_tflite_resize(tflite_node& node) {
  const dims sizes = node.numbers_at(1);
  node.check(check_rank(sizes.size(), 2).about("its output's sizes"));
  const sampling placed = tflite_sampling<Mode>(node);
  if (sizes == dims{node.input.sizes[2], node.input.sizes[3]}) return node.finish(node.x);
  const resize_params params{{saturated<index_t>(sizes[0]), saturated<index_t>(sizes[1])},
                             Mode,
                             placed,
                             node.output.type == dtype::u8 ? resize_rule::nearest : resize_rule::tflite};
  node.takes_floats() ? node.make(net::resize_f32(params)) : node.make(net::resize(params));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

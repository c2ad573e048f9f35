// The operators of a network's text, where their input is f32 or bf16.
#pragma once

#include "tenlay/io/detail/network_line.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace on_floats {

inline float_range bounds_of(network_line& line, std::string_view activation) {
  const auto [low, high] = real_bounds_of(line, activation);
  return {static_cast<float>(low), static_cast<float>(high)};
}

inline float_range fused_clamp(network_line& line) { return bounds_of(line, fused_activation_of(line)); }

/// The constants of a convolution or a linear layer, with the settings that they share.
struct weighted {
  /// @param sizes Of one output channel's weights.
  weighted(network_line& line, const dims& sizes)
      : params{fused_clamp(line), line.given.type_among("kept", {dtype::f32, dtype::bf16, dtype::f16})},
        weights(weights_of(line, dtype::f32, sizes)),
        bias(bias_of(line, dtype::f32)) {}

  linear_f32_params params;
  any_const_view weights, bias;
};

template <int Bits>
net::tensor dynamic_linear(network_line& line) {
  const std::int64_t depth = depth_of(line);
  const bool has_groups = Bits == 4 || line.given.has("group");
  const std::int64_t group = line.given.number("group", depth);
  if (has_groups && (group < 1 || group % (8 / Bits) != 0 || depth % group != 0))
    line.given.refuse(Bits == 4 ? "group: must be even, and divide a row" : "group: must divide a row");
  const any_const_view values = weights_of(line, Bits == 4 ? dtype::u8 : dtype::i8, {depth / (8 / Bits)});
  const std::int64_t rows = line.given.number("channels");
  const dims groups = has_groups ? dims{rows, depth / larger<std::int64_t>(group, 1)} : dims{rows};
  const dtype scale_type = Bits == 4 ? line.given.type_among("scales", {dtype::bf16, dtype::f32}) : dtype::f32;
  const any_const_view scales = array_of(line, {".scales", array_use::weights, scale_type, groups});
  const any_const_view zero_points = line.given.flag("zero_points")
                                         ? array_of(line, {".zero_points", array_use::weights, dtype::i8, groups})
                                         : no_tensor;
  return add_any(
      line, net::dynamic_linear<Bits>(values, scales, bias_of(line, dtype::f32), fused_clamp(line), zero_points), {});
}

inline net::tensor linear(network_line& line) {
  const std::string_view stored = line.given.choice("weights", {"f32", "bf16", "int8", "int4"});
  if (stored == "int4") return dynamic_linear<4>(line);
  if (stored == "int8") return dynamic_linear<8>(line);
  if (stored == "bf16") {
    const any_const_view weights = weights_of(line, dtype::bf16, {depth_of(line)});
    return add_any(line, net::linear_bf16(weights, bias_of(line, dtype::f32), fused_clamp(line)), {});
  }
  const weighted made(line, {depth_of(line)});
  return add_any(line, net::linear_f32(made.weights, made.bias, made.params), {});
}

template <bool Transposed>
net::tensor conv(network_line& line) {
  const conv_line read(line);
  const weighted made(line, read.filter_sizes);
  const any_const_view weights = conv_line::as_images(made.weights);
  conv2d_f32_params params = with_clamp(read.geometry, made.params.clamp);
  params.kept = made.params.kept;
  if (Transposed)
    return add_any(
        line, net::transposed_conv_f32(weights, made.bias, {params, line.given.pair("output_padding", {0, 0})}), {});
  params.winograd = line.given.choice("winograd", {"yes", "no"}) == "yes";
  return add_any(line, net::conv_f32(weights, made.bias, params), {});
}

inline net::tensor matmul(network_line& line) { return add_any(line, net::matmul_f32(), {}); }

template <pool_kind Kind>
net::tensor pool(network_line& line) {
  return add_any(line, net::basic_pool_f32<Kind>(with_clamp(pool_geometry_of(line, Kind), no_clamp)), {});
}

inline net::tensor global_pool(network_line& line) {
  const dims axes = facts_of(line).sizes.size() == 3 ? dims{2} : dims{2, 3};
  line.given.check(check_rank(facts_of(line).sizes.size(), axes.size() + 2), "input");
  return add_any(line, net::reduce_f32({reduction::mean, axes}), {});
}

inline net::tensor resize(network_line& line) { return add_any(line, net::resize_f32(resize_of(line)), {}); }

template <class Layer>
net::tensor binary(network_line& line) {
  return add_any(line, Layer({fused_clamp(line)}), {});
}

inline net::tensor clamp(network_line& line) {
  return add_any(line, net::activation_f32({unary_kind::clamp, 1, bounds_of(line, line.operator_name)}), {});
}

inline net::tensor function(network_line& line) {
  const activation which = *activation_named(line.operator_name);
  return add_any(line, net::activation_f32({which, static_cast<float>(alpha_of(line, which))}), {});
}

template <reduction Kind>
net::tensor reduce(network_line& line) {
  const auto [params, positions] = reduction_of(line, Kind);
  return add_any(line, net::reduce_f32(params, positions), {});
}

template <class Layer>
net::tensor softmax(network_line& line) {
  return add_any(line, Layer({axis_of(line, -1)}), {});
}

inline net::tensor layer_norm(network_line& line) {
  const layer_norm_f32_params params{static_cast<float>(line.given.real("epsilon", 1e-5)), axis_of(line, -1)};
  add_affine_inputs(line, params.axis);
  return add_any(line, net::layer_norm_f32(params), {});
}

inline net::tensor convert(network_line& line) {
  return add_any(line, net::convert{line.given.type_among("dtype", {dtype::f32, dtype::bf16})}, {});
}

}  // namespace on_floats
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

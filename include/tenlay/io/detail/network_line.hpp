// One line of a network's text on its way into a network, and the settings that several operators have.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tenlay/core/spec/lookup.hpp"
#include "tenlay/io/detail/array_source.hpp"
#include "tenlay/io/detail/settings.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/net/layers.hpp"
#include "tenlay/ops/factors.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

using array_use = wanted_array::use;

inline constexpr net::scheme usual_scheme{1.0 / 32, 0};

struct network_line {
  net::network& model;
  array_source& arrays;
  std::string operator_name, name;
  std::vector<net::tensor> inputs;
  settings given;  // Which also holds the line's refusal.
};

/// @param wanted Its name is what follows the line's.
inline any_const_view array_of(network_line& line, wanted_array wanted) {
  wanted.name = line.name + wanted.name;
  return line.given.ok() ? line.given.take(line.arrays.find(line.model, wanted), wanted.name) : any_const_view();
}

/// @param sizes All but the first, which is the output's channels.
inline any_const_view weights_of(network_line& line, dtype type, const dims& sizes) {
  return array_of(line, {".weights", array_use::weights, type, inserted(sizes, 0, line.given.number("channels"))});
}

inline any_const_view bias_of(network_line& line, dtype type) {
  if (!line.arrays.has(line.name + ".bias")) return no_bias;
  return array_of(line, {".bias", array_use::weights, type, {line.given.number("channels")}});
}

/// The values in a row of a linear layer's input.
inline std::int64_t depth_of(const network_line& line) {
  const dims& x = line.model.facts(line.inputs[0]).sizes;
  return x.empty() ? 0 : x[x.size() - 1];
}

/// Of an input.
inline net::node_facts facts_of(const network_line& line, std::size_t input = 0) {
  return line.model.facts(line.inputs[input]);
}

template <class Layer>
net::tensor add_any(network_line& line, const Layer& layer, net::scheme result) {
  if (!line.given.finish()) return {};
  return line.given.take(line.model.add(line.name, layer, listed(line.inputs), result));
}

template <class Layer>
net::tensor add_int8(network_line& line, const Layer& layer, net::scheme result) {
  if (facts_of(line).type != dtype::i8)
    line.given.refuse(std::string("needs int8 input: put a ") +
                      (facts_of(line).type == dtype::u8 ? "requantize" : "quantize") + " before it");
  return add_any(line, layer, result);
}

inline std::int32_t byte_setting(network_line& line, const std::string& name, std::int32_t otherwise,
                                 dtype type = dtype::i8) {
  const auto value = saturated<std::int32_t>(line.given.number(name, otherwise));
  line.given.check(check_byte(value, type), name);
  return line.given.ok() ? value : 0;
}

inline net::scheme scheme_of(network_line& line, net::scheme otherwise = usual_scheme, dtype type = dtype::i8) {
  const double scale = line.given.real("scale", otherwise.scale);
  if (is_nan(scale) || scale < 1e-30 || scale > 1e30) line.given.refuse("scale: must be from 1e-30 to 1e30");
  return {line.given.ok() ? scale : 1, byte_setting(line, "zero_point", otherwise.zero_point, type)};
}

/// From `low` and `high`, or else from the named activation.
inline std::pair<double, double> real_bounds_of(network_line& line, std::string_view activation) {
  constexpr double unbounded = static_cast<double>(no_clamp.high);
  return {line.given.real("low", activation == "relu" || activation == "relu6" ? 0 : -unbounded),
          line.given.real("high", activation == "relu6" ? 6 : unbounded)};
}

inline std::string fused_activation_of(network_line& line) {
  return std::string(line.given.choice("activation", {"none", "relu", "relu6"}));
}

inline int8_range bounds_of(network_line& line, net::scheme stored, std::string_view activation) {
  const auto [low, high] = real_bounds_of(line, activation);
  return line.given.take(activation_bounds(low, high, stored.scale, stored.zero_point));
}

inline int8_range activation_of(network_line& line, net::scheme stored) {
  return bounds_of(line, stored, fused_activation_of(line));
}

inline result<activation> activation_named(std::string_view name) noexcept {
  const auto* const found = std::find(std::begin(activation_names), std::end(activation_names), name);
  if (found == std::end(activation_names)) return status(errc::invalid_argument, "no function has this name");
  return static_cast<activation>(found - std::begin(activation_names));
}

inline double alpha_of(network_line& line, activation which) {
  if (which != activation::leaky_relu && which != activation::elu) return 1;
  return line.given.real("alpha", which == activation::elu ? 1 : 0.01);
}

inline int axis_of(network_line& line, int otherwise) { return saturated<int>(line.given.number("axis", otherwise)); }

inline padding2d padding_of(network_line& line) {
  const dims numbers = line.given.has("padding") ? line.given.list("padding") : dims{0};
  const int count = numbers.size();
  if (count != 1 && count != 2 && count != 4) line.given.refuse("padding: needs one, two or four numbers");
  const auto side = [&](int i) { return saturated<index_t>(numbers[i % larger(count, 1)]); };
  return {side(0), side(1), side(2), side(3)};
}

/// The settings of a convolution that are the same for any dtype.
struct conv_line {
  explicit conv_line(network_line& line) {
    const dims x = facts_of(line).sizes;
    const size2d kernel = line.given.pair("kernel");
    const auto groups = saturated<index_t>(line.given.number("groups", 1));
    line.given.check(check_at_least(groups, 1, "groups"));
    if (groups > 0 && x[1] % groups != 0) line.given.refuse("groups: must divide the channels of both sides");
    filter_sizes = {x[1] / larger<index_t>(groups, 1), kernel.height, kernel.width};
    if (x.size() == 3 && kernel.height == 1) filter_sizes = erased(filter_sizes, 1);
    geometry = {line.given.pair("stride", {1, 1}), line.given.pair("dilation", {1, 1}), padding_of(line), groups};
  }

  static any_const_view as_images(const any_const_view& weights) {
    return weights.rank() == 3 ? *unsqueeze(weights, 2) : weights;
  }

  dims filter_sizes;  ///< Of one output channel's weights, as their file has them.
  conv2d_params geometry;
};

inline pool2d_params pool_geometry_of(network_line& line, pool_kind kind) {
  const size2d kernel = line.given.pair("kernel");
  pool2d_params window{kernel, line.given.pair("stride", kernel), padding_of(line)};
  window.ceil_mode = line.given.flag("ceil_mode");
  window.count_padding = kind == pool_kind::average && line.given.flag("count_padding");
  return window;
}

inline resize_params resize_of(network_line& line) {
  return {line.given.pair("size"),
          line.given.position<interpolation>("mode", {"nearest", "bilinear"}),
          line.given.position<sampling>("sampling", {"origins", "centers", "corners"}),
          resize_rule::nearest,
          static_cast<float>(line.given.real("row_step", 0)),
          static_cast<float>(line.given.real("column_step", 0))};
}

/// With no scales, and the dtype of any positions.
inline std::pair<reduce_params, dtype> reduction_of(network_line& line, reduction kind) {
  const bool is_position = gives_position(kind);
  const dims axes = is_position ? dims{axis_of(line, -1)} : line.given.list("axes");
  const bool is_long = is_position && line.given.choice("dtype", {"i64", "i32"}) == "i64";
  return {{kind, axes, line.given.flag("keep_axes")}, is_long ? dtype::i64 : dtype::i32};
}

/// Adds a layer norm's gains and offsets to the line's inputs.
inline void add_affine_inputs(network_line& line, int axis) {
  const dims x = facts_of(line).sizes;
  const int own_axis = line.given.take(line_axis(axis, x));
  if (!line.given.ok()) return;
  for (const char* const part : {".gains", ".offsets"}) {
    const any_const_view values = array_of(line, {part, array_use::constant, dtype::f32, {x[own_axis]}});
    line.inputs.push_back(line.given.take(line.model.constant("", values)));
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

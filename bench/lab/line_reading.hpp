// What the operators of a network file share: common settings, and adding a layer.
#pragma once

#include <tenlay/core/spec/lookup.hpp>
#include <tenlay/layout/any_algebra.hpp>
#include <tenlay/ops/factors.hpp>

#include <limits>

#include "bench/lab/operators.hpp"

namespace lab {

namespace net = tenlay::net;

/// Of an input.
inline net::node_facts facts_of(const line_context& line, std::size_t input = 0) {
  return line.network.facts(line.inputs[input]);
}

template <class Layer>
net::tensor add_any(line_context& line, const Layer& layer, net::scheme result) {
  line.given.finish();
  return support::must(line.network.add(line.name, layer, tenlay::detail::listed(line.inputs), result));
}

template <class Layer>
net::tensor add_int8(line_context& line, const Layer& layer, net::scheme result) {
  if (facts_of(line).type != tenlay::dtype::i8)
    throw std::runtime_error(std::string("needs int8 input: put a ") +
                             (facts_of(line).type == tenlay::dtype::u8 ? "requantize" : "quantize") + " before it");
  return add_any(line, layer, result);
}

inline std::int32_t byte_setting(line_context& line, const std::string& name, std::int32_t otherwise,
                                 tenlay::dtype type = tenlay::dtype::i8) {
  const auto value = tenlay::detail::saturated<std::int32_t>(line.given.number(name, otherwise));
  support::must(tenlay::detail::check_byte(value, type), name);
  return value;
}

inline net::scheme scheme_of(line_context& line, net::scheme otherwise = {1.0 / 32, 0},
                             tenlay::dtype type = tenlay::dtype::i8) {
  const double scale = line.given.real("scale", otherwise.scale);
  if (!(scale >= 1e-30 && scale <= 1e30)) throw std::runtime_error("scale: must be from 1e-30 to 1e30");
  return {scale, byte_setting(line, "zero_point", otherwise.zero_point, type)};
}

/// From `low` and `high`, or else from the named activation.
inline std::pair<double, double> real_bounds_of(line_context& line, std::string_view activation) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  return {line.given.real("low", activation == "none" ? -unbounded : 0),
          line.given.real("high", activation == "relu6" ? 6 : unbounded)};
}

inline std::string fused_activation_of(line_context& line) {
  return std::string(line.given.choice("activation", {"none", "relu", "relu6"}));
}

inline tenlay::int8_range bounds_of(line_context& line, net::scheme stored, std::string_view activation) {
  const auto [low, high] = real_bounds_of(line, activation);
  return support::must(tenlay::activation_bounds(low, high, stored.scale, stored.zero_point));
}

inline tenlay::int8_range activation_of(line_context& line, net::scheme stored) {
  return bounds_of(line, stored, fused_activation_of(line));
}

inline int axis_of(line_context& line, int otherwise) {
  return tenlay::detail::saturated<int>(line.given.number("axis", otherwise));
}

inline tenlay::padding2d padding_of(line_context& line) {
  const tenlay::dims numbers = line.given.has("padding") ? line.given.list("padding") : tenlay::dims{0};
  const int count = numbers.size();
  if (count != 1 && count != 2 && count != 4) throw std::runtime_error("padding: needs one, two or four numbers");
  const auto side = [&](int i) { return tenlay::detail::saturated<tenlay::index_t>(numbers[i % count]); };
  return {side(0), side(1), side(2), side(3)};
}

/// The settings of a convolution that are the same for any dtype.
struct conv_line {
  explicit conv_line(line_context& line) {
    const tenlay::dims x = facts_of(line).sizes;
    const tenlay::size2d kernel = line.given.pair("kernel");
    const auto groups = tenlay::detail::saturated<tenlay::index_t>(line.given.number("groups", 1));
    support::must(tenlay::detail::check_at_least(groups, 1, "groups"));
    if (x[1] % groups != 0) throw std::runtime_error("groups: must divide the channels of both sides");
    filter_sizes = {x[1] / groups, kernel.height, kernel.width};
    if (x.size() == 3 && kernel.height == 1) filter_sizes = tenlay::detail::erased(filter_sizes, 1);
    geometry = {line.given.pair("stride", {1, 1}), line.given.pair("dilation", {1, 1}), padding_of(line), groups};
  }

  static tenlay::any_const_view as_images(const tenlay::any_const_view& weights) {
    return weights.rank() == 3 ? support::must(unsqueeze(weights, 2)) : weights;
  }

  tenlay::dims filter_sizes;  ///< Of one output channel's weights, as their file has them.
  tenlay::conv2d_params geometry;
};

inline tenlay::pool2d_params pool_geometry_of(line_context& line, tenlay::pool_kind kind) {
  const tenlay::size2d kernel = line.given.pair("kernel");
  tenlay::pool2d_params window{kernel, line.given.pair("stride", kernel), padding_of(line)};
  window.ceil_mode = line.given.flag("ceil_mode");
  window.count_padding = kind == tenlay::pool_kind::average && line.given.flag("count_padding");
  return window;
}

inline tenlay::resize_params resize_of(line_context& line) {
  return {line.given.pair("size"),
          line.given.position<tenlay::interpolation>("mode", {"nearest", "bilinear"}),
          line.given.position<tenlay::sampling>("sampling", {"origins", "centers", "corners"}),
          tenlay::resize_rule::nearest,
          static_cast<float>(line.given.real("row_step", 0)),
          static_cast<float>(line.given.real("column_step", 0))};
}

/// With no scales, and the dtype of any positions.
inline std::pair<tenlay::reduce_params, tenlay::dtype> reduction_of(line_context& line, tenlay::reduction kind) {
  const bool is_position = tenlay::detail::gives_position(kind);
  const tenlay::dims axes = is_position ? tenlay::dims{axis_of(line, -1)} : line.given.list("axes");
  const bool is_long = is_position && line.given.choice("dtype", {"i64", "i32"}) == "i64";
  return {{kind, axes, line.given.flag("keep_axes")}, is_long ? tenlay::dtype::i64 : tenlay::dtype::i32};
}

/// Adds a layer norm's gains and offsets to the line's inputs.
inline void add_affine_inputs(line_context& line, int axis) {
  const tenlay::dims x = facts_of(line).sizes;
  const tenlay::dims sizes{x[support::must(tenlay::detail::line_axis(axis, x))]};
  for (const char* const part : {".gains", ".offsets"})
    line.inputs.push_back(support::must(
        line.network.constant("", line.values.constant(line.network, line.name + part, tenlay::dtype::f32, sizes))));
}

}  // namespace lab

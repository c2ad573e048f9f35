// What the operators of a network file share: common settings, and adding a layer.
#pragma once

#include <tenlay/core/spec/lookup.hpp>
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
inline tenlay::int8_range bounds_of(line_context& line, net::scheme stored, std::string_view activation) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  const double low = line.given.real("low", activation == "none" ? -unbounded : 0);
  const double high = line.given.real("high", activation == "relu6" ? 6 : unbounded);
  return support::must(tenlay::activation_bounds(low, high, stored.scale, stored.zero_point));
}

inline tenlay::int8_range activation_of(line_context& line, net::scheme stored) {
  return bounds_of(line, stored, line.given.choice("activation", {"none", "relu", "relu6"}));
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

}  // namespace lab

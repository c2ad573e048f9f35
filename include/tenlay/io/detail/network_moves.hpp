// The operators of a network's text that take any dtype: its ends, conversions, and those that move values.
#pragma once

#include "tenlay/io/detail/network_line.hpp"
#include "tenlay/net/concatenated.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace on_any {

inline net::scheme scheme_for(network_line& line, dtype type) {
  return is_narrow_float(type) ? net::scheme{} : scheme_of(line, usual_scheme, type);
}

inline net::tensor input(network_line& line) {
  const dims sizes = line.given.list("sizes");
  const dtype type = line.given.type_among("dtype", {dtype::f32, dtype::i8, dtype::u8, dtype::bf16});
  return line.given.take(line.model.input(line.name, sizes, type, scheme_for(line, type)));
}

inline net::tensor constant(network_line& line) {
  const dtype type = line.given.type_among("dtype", {dtype::i8, dtype::f32, dtype::bf16});
  const net::scheme stored = scheme_for(line, type);
  const any_const_view values = array_of(line, {"", array_use::constant, type, line.given.list("sizes")});
  return line.given.take(line.model.constant(line.name, values, stored));
}

inline net::tensor output(network_line& line) {
  line.given.check(line.model.output(line.inputs[0]));
  return {};
}

inline quantization per_tensor(net::scheme stored) {
  return quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point);
}

inline net::tensor quantize(network_line& line) {
  const net::scheme own = scheme_of(line);
  return add_any(line, net::quantize{per_tensor(own)}, own);
}

inline net::tensor dequantize(network_line& line) {
  const dtype to = line.given.type_among("dtype", {dtype::f32, dtype::bf16});
  return add_any(line, net::dequantize{per_tensor(facts_of(line).scheme), to}, {});
}

inline net::tensor concatenate(network_line& line) {
  const net::scheme first = facts_of(line).scheme;
  for (std::size_t i = 1; i < line.inputs.size() && !line.given.has("scale"); ++i) {
    if (!(facts_of(line, i).scheme == first))
      line.given.refuse("its inputs must share a scale and a zero point, unless it has its own: input " +
                        std::to_string(i + 1) + " differs from the first");
  }
  const net::scheme own = line.given.has("scale") ? scheme_of(line) : first;
  return line.given.take(net::concatenated(line.model, line.name, listed(line.inputs), axis_of(line, 1), own));
}

/// `padding` is for the height and the width alone.
inline net::tensor pad(network_line& line) {
  const net::node_facts x = facts_of(line);
  dims before;
  dims after;
  if (line.given.has("before") || !line.given.has("padding")) {
    before = line.given.list("before");
    after = line.given.list("after");
  } else {
    const padding2d sides = padding_of(line);
    const bool is_row = x.sizes.size() == 3 && sides.top == 0 && sides.bottom == 0;
    before = is_row ? dims{0, 0, sides.left} : dims{0, 0, sides.top, sides.left};
    after = is_row ? dims{0, 0, sides.right} : dims{0, 0, sides.bottom, sides.right};
  }
  const int mode = line.given.position<int>("mode", {"constant", "reflect", "symmetric", "edge"});
  if (mode > 0) return add_any(line, net::mirror_pad{before, after, static_cast<mirror>(mode - 1)}, x.scheme);
  const double value = line.given.real("value", 0);
  if (is_narrow_float(x.type)) return add_any(line, net::pad{before, after, 0, static_cast<float>(value)}, {});
  const auto stored = static_cast<std::int8_t>(
      line.given.take(activation_bounds(value, value, x.scheme.scale, x.scheme.zero_point), "value").low);
  return add_int8(line, net::pad{before, after, stored}, x.scheme);
}

inline net::tensor reshape(network_line& line) {
  return line.given.take(line.model.reshape(line.name, line.inputs[0], line.given.list("sizes")));
}

inline net::tensor permute(network_line& line) {
  return add_any(line, net::permute{line.given.list("axes")}, facts_of(line).scheme);
}

inline net::tensor slice(network_line& line) {
  const dims sizes = line.given.list("sizes");
  line.given.choice("call", {"slice", "select", "split", "index"});  // For the outline.
  const auto list_or = [&](const char* name, std::int64_t each) {
    dims same = sizes;
    for (std::int64_t& number : same) number = each;
    return line.given.has(name) ? line.given.list(name) : same;
  };
  return line.given.take(line.model.slice(line.name, line.inputs[0], list_or("starts", 0), sizes, list_or("steps", 1)));
}

}  // namespace on_any
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#include "bench/lab/operators.hpp"

#include <tenlay/net.hpp>

#include <map>

#include "bench/lab/line_reading.hpp"

namespace lab {
namespace {

using support::must;
using tenlay::dims;
using tenlay::dtype;
using tenlay::index_t;
using tenlay::detail::saturated;

net::tensor input(line_context& line) {
  const dims sizes = line.given.list("sizes");
  constexpr dtype types[] = {dtype::f32, dtype::i8, dtype::u8};
  const dtype type = types[line.given.position<int>("dtype", {"f32", "i8", "u8"})];
  return must(line.network.input(line.name, sizes, type,
                                 type == dtype::f32 ? net::scheme{} : scheme_of(line, {1.0 / 32, 0}, type)));
}

net::tensor constant(line_context& line) {
  const dtype type = line.given.choice("dtype", {"i8", "f32"}) == "i8" ? dtype::i8 : dtype::f32;
  const net::scheme stored = type == dtype::i8 ? scheme_of(line) : net::scheme{};
  return must(line.network.constant(
      line.name, line.values.constant(line.network, line.name, type, line.given.list("sizes")), stored));
}

net::tensor output(line_context& line) {
  must(line.network.output(line.inputs[0]));
  return {};
}

tenlay::quantization per_tensor(net::scheme stored) {
  return tenlay::quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point);
}

net::tensor quantize(line_context& line) {
  const net::scheme own = scheme_of(line);
  return add_any(line, net::quantize{per_tensor(own)}, own);
}

net::tensor dequantize(line_context& line) {
  return add_any(line, net::dequantize{per_tensor(facts_of(line).scheme)}, {});
}

/// The weights of a convolution or a linear layer, with the settings that they share.
struct weighted {
  /// @param sizes All but the first, which is the output's channels.
  weighted(line_context& line, const dims& sizes) : own(scheme_of(line)) {
    const net::scheme x = facts_of(line).scheme;
    params = {x.zero_point, own.zero_point, activation_of(line, own), byte_setting(line, "weight_zero_point", 0)};
    values = line.values.weights(line.network, line.name,
                                 tenlay::detail::inserted(sizes, 0, line.given.number("channels")), x.scale, own.scale);
  }

  tenlay::requantization scaling() const {
    return tenlay::requantization::double_rounding(values.multipliers, values.shifts);
  }

  net::scheme own;
  tenlay::linear_params params;
  layer_weights values;
};

net::tensor linear(line_context& line) {
  const dims x = facts_of(line).sizes;
  const weighted made(line, {x.empty() ? 0 : x[x.size() - 1]});
  return add_int8(line, net::linear(made.values.weights, made.values.bias, made.scaling(), made.params), made.own);
}

template <bool Transposed>
net::tensor conv(line_context& line) {
  const conv_line read(line);
  const weighted made(line, read.filter_sizes);
  const tenlay::any_const_view weights = conv_line::as_images(made.values.weights);
  tenlay::conv2d_params params = read.geometry;
  params.input_zero_point = made.params.input_zero_point;
  params.output_zero_point = made.params.output_zero_point;
  params.clamp = made.params.clamp;
  params.weight_zero_point = made.params.weight_zero_point;
  if (!Transposed) return add_int8(line, net::conv(weights, made.values.bias, made.scaling(), params), made.own);
  return add_int8(line,
                  net::transposed_conv(weights, made.values.bias, made.scaling(),
                                       {params, line.given.pair("output_padding", {0, 0})}),
                  made.own);
}

template <tenlay::pool_kind Kind>
net::tensor pool(line_context& line) {
  tenlay::pool2d_params window = pool_geometry_of(line, Kind);
  window.zero_point = facts_of(line).scheme.zero_point;
  return add_int8(line, net::basic_pool<Kind>(window), facts_of(line).scheme);
}

net::tensor global_pool(line_context& line) { return add_int8(line, net::global_avg_pool(), facts_of(line).scheme); }

net::tensor resize(line_context& line) { return add_int8(line, net::resize(resize_of(line)), facts_of(line).scheme); }

template <class Layer>
net::tensor binary(line_context& line) {
  const net::scheme a = facts_of(line, 0).scheme;
  const net::scheme b = facts_of(line, 1).scheme;
  const net::scheme own = scheme_of(line);
  return add_int8(line,
                  Layer({a.scale, a.zero_point, b.scale, b.zero_point, own.scale, own.zero_point,
                         tenlay::rounding::double_rounding, activation_of(line, own)}),
                  own);
}

operator_form clamp(std::string_view activation) {
  return {1, [activation](line_context& line) {
            const net::scheme kept = facts_of(line).scheme;
            return add_int8(
                line, net::lookup(must(table_of(bounds_of(line, kept, activation))), tenlay::unary_kind::clamp), kept);
          }};
}

tenlay::unary_params sides_of(const line_context& line, net::scheme own) {
  const net::scheme x = facts_of(line).scheme;
  return {x.scale, x.zero_point, own.scale, own.zero_point};
}

net::tensor requantize(line_context& line) {
  const dtype to = line.given.choice("dtype", {"i8", "u8"}) == "i8" ? dtype::i8 : dtype::u8;
  const net::scheme own = scheme_of(line, {1.0 / 32, 0}, to);
  tenlay::unary_params sides = sides_of(line, own);
  sides.from = facts_of(line).type;
  sides.to = to;
  return add_any(line, net::lookup(must(table_of(sides)), tenlay::unary_kind::requantize), own);
}

/// @param alpha Its default, or 0 for a function that has none.
operator_form function(tenlay::activation which, double alpha = 0, net::scheme usual = {1.0 / 32, 0}) {
  return {1, [=](line_context& line) {
            const net::scheme own = scheme_of(line, usual);
            const tenlay::activation_params params{which, sides_of(line, own),
                                                   alpha > 0 ? line.given.real("alpha", alpha) : 1, false};
            return add_int8(line, net::lookup(must(table_of(params)), which), own);
          }};
}

net::tensor lookup(line_context& line) {
  tenlay::unary_function meant;
  if (line.given.has("function"))
    meant = line.given.position_in<tenlay::activation>("function", tenlay::activation_names);
  return add_int8(line, net::lookup(line.values.table(line.name), meant), scheme_of(line));
}

operator_form reduce(tenlay::reduction kind) {
  return {1, [kind](line_context& line) {
            const bool is_position = tenlay::detail::gives_position(kind);
            const net::scheme own = kind <= tenlay::reduction::sum ? scheme_of(line)
                                    : is_position                  ? net::scheme{}
                                                                   : facts_of(line).scheme;
            auto [params, positions] = reduction_of(line, kind);
            params.input_scale = facts_of(line).scheme.scale;
            params.input_zero_point = facts_of(line).scheme.zero_point;
            params.output_scale = own.scale;
            params.output_zero_point = own.zero_point;
            return add_int8(line, net::reduce(params, positions), own);
          }};
}

net::tensor softmax(line_context& line) {
  const int bits = saturated<std::int8_t>(line.given.number("output_bits", 8));
  const net::softmax layer({facts_of(line).scheme.scale, axis_of(line, -1), tenlay::softmax_rule::nearest, bits});
  return add_int8(line, layer, {tenlay::detail::power_of_two(-bits), -128});
}

net::tensor log_softmax(line_context& line) {
  return add_int8(line, net::log_softmax({facts_of(line).scheme.scale, axis_of(line, -1)}), {1.0 / 16, 127});
}

net::tensor layer_norm(line_context& line) {
  const net::node_facts x = facts_of(line);
  const net::scheme own = scheme_of(line);
  const tenlay::layer_norm_params params{x.scheme.scale, own.scale, own.zero_point, line.given.real("epsilon", 1e-5),
                                         axis_of(line, -1)};
  add_affine_inputs(line, params.axis);
  return add_int8(line, net::layer_norm(params), own);
}

net::tensor concatenate(line_context& line) {
  const net::scheme first = facts_of(line).scheme;
  for (std::size_t i = 1; i < line.inputs.size() && !line.given.has("scale"); ++i) {
    if (!(facts_of(line, i).scheme == first))
      throw std::runtime_error("its inputs must share a scale and a zero point, unless it has its own: input " +
                               std::to_string(i + 1) + " differs from the first");
  }
  const net::scheme own = line.given.has("scale") ? scheme_of(line) : first;
  return must(net::concatenated(line.network, line.name, tenlay::detail::listed(line.inputs), axis_of(line, 1), own));
}

/// `padding` is for the height and the width alone.
net::tensor pad(line_context& line) {
  const net::node_facts x = facts_of(line);
  dims before;
  dims after;
  if (line.given.has("before") || !line.given.has("padding")) {
    before = line.given.list("before");
    after = line.given.list("after");
  } else {
    const tenlay::padding2d sides = padding_of(line);
    const bool is_row = x.sizes.size() == 3 && sides.top == 0 && sides.bottom == 0;
    before = is_row ? dims{0, 0, sides.left} : dims{0, 0, sides.top, sides.left};
    after = is_row ? dims{0, 0, sides.right} : dims{0, 0, sides.bottom, sides.right};
  }
  const int mode = line.given.position<int>("mode", {"constant", "reflect", "symmetric", "edge"});
  if (mode > 0) return add_any(line, net::mirror_pad{before, after, static_cast<tenlay::mirror>(mode - 1)}, x.scheme);
  const double value = line.given.real("value", 0);
  if (x.type == dtype::f32) return add_any(line, net::pad{before, after, 0, static_cast<float>(value)}, {});
  const auto stored = static_cast<std::int8_t>(
      must(tenlay::activation_bounds(value, value, x.scheme.scale, x.scheme.zero_point), "value").low);
  return add_int8(line, net::pad{before, after, stored}, x.scheme);
}

net::tensor reshape(line_context& line) {
  return must(line.network.reshape(line.name, line.inputs[0], line.given.list("sizes")));
}

net::tensor permute(line_context& line) {
  return add_any(line, net::permute{line.given.list("axes")}, facts_of(line).scheme);
}

net::tensor slice(line_context& line) {
  const dims sizes = line.given.list("sizes");
  line.given.choice("call", {"slice", "select", "split", "index"});  // For the outline.
  const auto list_or = [&](const char* name, std::int64_t each) {
    dims same = sizes;
    for (std::int64_t& number : same) number = each;
    return line.given.has(name) ? line.given.list(name) : same;
  };
  return must(line.network.slice(line.name, line.inputs[0], list_or("starts", 0), sizes, list_or("steps", 1)));
}

}  // namespace

const operator_form& form_of(const std::string& name) {
  using tenlay::activation;
  using tenlay::reduction;
  static const std::map<std::string, operator_form> forms = {
      {"input", {0, input}},
      {"constant", {0, constant}},
      {"output", {1, output}},
      {"quantize", {1, quantize}},
      {"dequantize", {1, dequantize}},
      {"requantize", {1, requantize}},
      {"linear", {1, linear}},
      {"resize", {1, resize}},
      {"lookup", {1, lookup}},
      {"softmax", {1, softmax}},
      {"log_softmax", {1, log_softmax}},
      {"layer_norm", {1, layer_norm}},
      {"pad", {1, pad}},
      {"reshape", {1, reshape}},
      {"permute", {1, permute}},
      {"slice", {1, slice}},
      {"conv", {1, conv<false>}},
      {"transposed_conv", {1, conv<true>}},
      {"avg_pool", {1, pool<tenlay::pool_kind::average>}},
      {"max_pool", {1, pool<tenlay::pool_kind::maximum>}},
      {"global_avg_pool", {1, global_pool}},
      {"concatenate", {any_number, concatenate}},
      {"add", {2, binary<net::add>}},
      {"sub", {2, binary<net::sub>}},
      {"mul", {2, binary<net::mul>}},
      {"div", {2, [](line_context& /*line*/) -> net::tensor { throw std::runtime_error("needs f32 inputs"); }}},
      {"minimum", {2, binary<net::minimum>}},
      {"maximum", {2, binary<net::maximum>}},
      {"squared_difference", {2, binary<net::squared_difference>}},
      {"prelu", {2, binary<net::prelu>}},
      {"matmul", {2, binary<net::matmul>}},
      {"clamp", clamp("none")},
      {"relu", clamp("relu")},
      {"relu6", clamp("relu6")},
      {"logistic", function(activation::logistic, 0, {1.0 / 256, -128})},
      {"tanh", function(activation::tanh, 0, {1.0 / 128, 0})},
      {"leaky_relu", function(activation::leaky_relu, 0.01)},
      {"elu", function(activation::elu, 1)},
      {"hard_swish", function(activation::hard_swish)},
      {"hard_sigmoid", function(activation::hard_sigmoid)},
      {"silu", function(activation::silu)},
      {"gelu", function(activation::gelu)},
      {"gelu_tanh", function(activation::gelu_tanh)},
      {"exp", function(activation::exp)},
      {"log", function(activation::log)},
      {"sqrt", function(activation::sqrt)},
      {"rsqrt", function(activation::rsqrt)},
      {"abs", function(activation::abs)},
      {"negate", function(activation::negate)},
      {"square", function(activation::square)},
      {"mean", reduce(reduction::mean)},
      {"sum", reduce(reduction::sum)},
      {"max", reduce(reduction::maximum)},
      {"min", reduce(reduction::minimum)},
      {"arg_max", reduce(reduction::arg_max)},
      {"arg_min", reduce(reduction::arg_min)},
  };
  if (const auto found = forms.find(name); found != forms.end()) return found->second;
  std::string all;
  for (const auto& known : forms) all += " " + known.first;
  throw std::runtime_error("unknown operator '" + name + "'; there are:" + all);
}

}  // namespace lab

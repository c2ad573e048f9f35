// The operators of a network file, where their input is f32.
#include <tenlay/net.hpp>

#include <algorithm>
#include <map>

#include "bench/lab/line_reading.hpp"

namespace lab {
namespace {

using tenlay::dims;
using tenlay::dtype;
using float_form = std::function<net::tensor(line_context&)>;

tenlay::float_range float_bounds_of(line_context& line, std::string_view activation) {
  const auto [low, high] = real_bounds_of(line, activation);
  return {static_cast<float>(low), static_cast<float>(high)};
}

tenlay::float_range fused_clamp(line_context& line) { return float_bounds_of(line, fused_activation_of(line)); }

/// The weights of a convolution or a linear layer, with the settings that they share.
struct float_weighted {
  /// @param sizes All but the first, which is the output's channels.
  float_weighted(line_context& line, const dims& sizes) {
    constexpr dtype types[] = {dtype::f32, dtype::bf16, dtype::f16};
    params = {fused_clamp(line), types[line.given.position<int>("kept", {"f32", "bf16", "f16"})]};
    values = line.values.float_weights(line.network, line.name,
                                       tenlay::detail::inserted(sizes, 0, line.given.number("channels")));
  }

  tenlay::linear_f32_params params;
  layer_weights values;
};

net::tensor float_linear(line_context& line) {
  const dims x = facts_of(line).sizes;
  const float_weighted made(line, {x.empty() ? 0 : x[x.size() - 1]});
  return add_any(line, net::linear_f32(made.values.weights, made.values.bias, made.params), {});
}

template <bool Transposed>
net::tensor float_conv(line_context& line) {
  const conv_line read(line);
  const float_weighted made(line, read.filter_sizes);
  const tenlay::any_const_view weights = conv_line::as_images(made.values.weights);
  tenlay::conv2d_f32_params params = tenlay::detail::with_clamp(read.geometry, made.params.clamp);
  params.kept = made.params.kept;
  if (Transposed)
    return add_any(
        line, net::transposed_conv_f32(weights, made.values.bias, {params, line.given.pair("output_padding", {0, 0})}),
        {});
  params.winograd = line.given.choice("winograd", {"yes", "no"}) == "yes";
  return add_any(line, net::conv_f32(weights, made.values.bias, params), {});
}

template <tenlay::pool_kind Kind>
net::tensor float_pool(line_context& line) {
  return add_any(
      line, net::basic_pool_f32<Kind>(tenlay::detail::with_clamp(pool_geometry_of(line, Kind), tenlay::no_clamp)), {});
}

net::tensor float_global_pool(line_context& line) {
  const dims axes = facts_of(line).sizes.size() == 3 ? dims{2} : dims{2, 3};
  support::must(tenlay::detail::check_rank(facts_of(line).sizes.size(), axes.size() + 2), "input");
  return add_any(line, net::reduce_f32({tenlay::reduction::mean, axes}), {});
}

template <class Layer>
net::tensor float_binary(line_context& line) {
  return add_any(line, Layer({fused_clamp(line)}), {});
}

float_form float_clamp(std::string_view activation) {
  return [activation](line_context& line) {
    return add_any(line, net::activation_f32({tenlay::unary_kind::clamp, 1, float_bounds_of(line, activation)}), {});
  };
}

net::tensor float_function(line_context& line, tenlay::activation which) {
  const bool has_alpha = which == tenlay::activation::leaky_relu || which == tenlay::activation::elu;
  const double alpha = has_alpha ? line.given.real("alpha", which == tenlay::activation::elu ? 1 : 0.01) : 1;
  return add_any(line, net::activation_f32({which, static_cast<float>(alpha)}), {});
}

float_form float_reduce(tenlay::reduction kind) {
  return [kind](line_context& line) {
    const auto [params, positions] = reduction_of(line, kind);
    return add_any(line, net::reduce_f32(params, positions), {});
  };
}

template <class Layer>
net::tensor float_softmax(line_context& line) {
  return add_any(line, Layer({axis_of(line, -1)}), {});
}

net::tensor float_layer_norm(line_context& line) {
  const tenlay::layer_norm_f32_params params{static_cast<float>(line.given.real("epsilon", 1e-5)), axis_of(line, -1)};
  add_affine_inputs(line, params.axis);
  return add_any(line, net::layer_norm_f32(params), {});
}

}  // namespace

std::optional<net::tensor> add_on_floats(const std::string& name, line_context& line) {
  using tenlay::reduction;
  static const std::map<std::string, float_form> forms = {
      {"linear", float_linear},
      {"conv", float_conv<false>},
      {"transposed_conv", float_conv<true>},
      {"matmul", [](line_context& own) { return add_any(own, net::matmul_f32(), {}); }},
      {"avg_pool", float_pool<tenlay::pool_kind::average>},
      {"max_pool", float_pool<tenlay::pool_kind::maximum>},
      {"global_avg_pool", float_global_pool},
      {"resize", [](line_context& own) { return add_any(own, net::resize_f32(resize_of(own)), {}); }},
      {"softmax", float_softmax<net::softmax_f32>},
      {"log_softmax", float_softmax<net::log_softmax_f32>},
      {"layer_norm", float_layer_norm},
      {"add", float_binary<net::add_f32>},
      {"sub", float_binary<net::sub_f32>},
      {"mul", float_binary<net::mul_f32>},
      {"div", float_binary<net::div_f32>},
      {"minimum", float_binary<net::minimum_f32>},
      {"maximum", float_binary<net::maximum_f32>},
      {"squared_difference", float_binary<net::squared_difference_f32>},
      {"prelu", float_binary<net::prelu_f32>},
      {"clamp", float_clamp("none")},
      {"relu", float_clamp("relu")},
      {"relu6", float_clamp("relu6")},
      {"mean", float_reduce(reduction::mean)},
      {"sum", float_reduce(reduction::sum)},
      {"max", float_reduce(reduction::maximum)},
      {"min", float_reduce(reduction::minimum)},
      {"arg_max", float_reduce(reduction::arg_max)},
      {"arg_min", float_reduce(reduction::arg_min)},
  };
  if (line.inputs.empty() || facts_of(line).type != dtype::f32) return {};
  if (const auto found = forms.find(name); found != forms.end()) return found->second(line);
  const auto* const function =
      std::find(std::begin(tenlay::activation_names), std::end(tenlay::activation_names), name);
  if (function == std::end(tenlay::activation_names)) return {};
  return float_function(line, static_cast<tenlay::activation>(function - std::begin(tenlay::activation_names)));
}

}  // namespace lab

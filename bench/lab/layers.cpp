#include "bench/lab/layers.hpp"

#include <tenlay/net/layers.hpp>
#include <tenlay/plan.hpp>

#include "bench/lab/limits.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;
namespace plan = tenlay::plan;
using plan::op;
using support::must;
using tenlay::dtype;

/// Adds one line to a network. @pre it has the tensors that the line reads.
class line_adder {
 public:
  line_adder(net::network& network, value_source& values, const plan::node& node, const line_settings& line,
             std::vector<net::tensor> inputs)
      : network_(network),
        values_(values),
        node_(node),
        line_(line),
        inputs_(std::move(inputs)),
        x_(network.facts(inputs_.empty() ? net::tensor{} : inputs_[0])) {}

  net::tensor add() {
    switch (node_.kind) {
      case op::input: return must(network_.input(node_.name, node_.numbers, node_.type, line_.scheme));
      case op::constant:
        return must(network_.constant(node_.name, keep(values_.constant(name(), node_.numbers)), line_.scheme));
      case op::reshape: return must(network_.reshape(node_.name, inputs_[0], node_.numbers));
      case op::quantize: return add(net::quantize{per_tensor(line_.scheme)}, line_.scheme);
      case op::dequantize: return add(net::dequantize{per_tensor(x_.scheme)}, {});
      case op::permute: return add(net::permute{node_.numbers}, x_.scheme);
      case op::conv:
      case op::linear: return add_weighted();
      case op::avg_pool: return add_int8(net::avg_pool(pool()), x_.scheme);
      case op::max_pool: return add_int8(net::max_pool(pool()), x_.scheme);
      case op::global_avg_pool: return add_int8(net::global_avg_pool(), x_.scheme);
      case op::elementwise:
        return inputs_.size() == 1 ? add_int8(net::clamp(clamp_for(x_.scheme)), x_.scheme) : add_sum();
      case op::concatenate: return add_concatenation();
      case op::pad:
        return add_int8(net::pad{node_.conv.padding, static_cast<std::int8_t>(x_.scheme.zero_point)}, x_.scheme);
      case op::softmax: return add_int8(net::softmax({x_.scheme.scale, node_.axis}), line_.scheme);
      default: throw std::logic_error("the format has no such operator");
    }
  }

 private:
  std::string name() const { return std::string(node_.name); }
  tenlay::any_view keep(tenlay::any_tensor values) { return must(network_.keep(std::move(values))); }

  static tenlay::quantization per_tensor(net::scheme stored) {
    return tenlay::quantization::per_tensor(static_cast<float>(stored.scale), stored.zero_point);
  }

  tenlay::int8_range clamp_for(net::scheme stored) const {
    return must(tenlay::activation_bounds(line_.low, line_.high, stored.scale, stored.zero_point));
  }

  tenlay::pool2d_params pool() const {
    tenlay::pool2d_params window = node_.pool;
    window.zero_point = x_.scheme.zero_point;
    return window;
  }

  template <class Layer>
  net::tensor add(const Layer& layer, net::scheme result) {
    return must(network_.add(node_.name, layer,
                             plan::list<net::tensor>(inputs_.data(), static_cast<int>(inputs_.size())), result));
  }

  template <class Layer>
  net::tensor add_int8(const Layer& layer, net::scheme result) {
    if (x_.type != dtype::i8) throw std::runtime_error("needs int8 input: put a quantize before it");
    return add(layer, result);
  }

  net::tensor add_sum() {
    const net::scheme a = x_.scheme;
    const net::scheme b = network_.facts(inputs_[1]).scheme;
    const net::scheme own = line_.scheme;
    return add_int8(net::add({a.scale, a.zero_point, b.scale, b.zero_point, own.scale, own.zero_point,
                              tenlay::rounding::double_rounding, clamp_for(own)}),
                    own);
  }

  net::tensor add_concatenation() {
    for (std::size_t i = 1; i < inputs_.size(); ++i) {
      const net::scheme part = network_.facts(inputs_[i]).scheme;
      if (part.scale == x_.scheme.scale && part.zero_point == x_.scheme.zero_point) continue;
      throw std::runtime_error("its inputs must share a scale and a zero point, and '" +
                               support::printable(node_.inputs[i]) + "' differs from the first");
    }
    return add_int8(net::concatenate{node_.axis}, x_.scheme);
  }

  net::tensor add_weighted() {
    const net::scheme own = line_.scheme;
    layer_weights given = values_.weights(name(), weight_sizes(node_, x_.sizes), own.scale / x_.scheme.scale);
    const tenlay::any_view multipliers = keep(make_tensor(dtype::i32, {node_.channels}));
    const tenlay::any_view shifts = keep(make_tensor(dtype::i32, {node_.channels}));
    must(tenlay::derive_fixed_point(x_.scheme.scale, given.scales, own.scale, multipliers, shifts));
    const auto scaling = tenlay::requantization::double_rounding(multipliers, shifts);
    const tenlay::any_view weights = keep(std::move(given.weights));
    const tenlay::any_view bias = keep(std::move(given.bias));
    if (node_.kind == op::linear)
      return add_int8(net::linear(weights, bias, scaling, {x_.scheme.zero_point, own.zero_point, clamp_for(own)}), own);

    tenlay::conv2d_params params = node_.conv;
    params.input_zero_point = x_.scheme.zero_point;
    params.output_zero_point = own.zero_point;
    params.clamp = clamp_for(own);
    return add_int8(net::conv(weights.rank() == 3 ? must(unsqueeze(weights, 2)) : weights, bias, scaling, params), own);
  }

  net::network& network_;
  value_source& values_;
  const plan::node& node_;
  const line_settings& line_;
  std::vector<net::tensor> inputs_;
  net::node_facts x_;  // Of the first input.
};

}  // namespace

model with_layers(const network_file& file, value_source& values) {
  model made{file.source, ":"};
  const plan::list<plan::node> nodes(file.nodes.data(), static_cast<int>(file.nodes.size()));
  const auto line_of = [&](int index) -> const line_settings& { return file.lines[static_cast<std::size_t>(index)]; };
  check_limits(made, nodes, [&](int index) { return line_of(index).line; });
  tenlay::detail::graph<plan::on_heap> links;
  must(links.read(file.nodes.data(), file.nodes.size()));

  std::vector<net::tensor> tensors(file.nodes.size());
  const auto add_line = [&](int index) {
    std::vector<net::tensor> inputs;
    for (const int input : links[index].inputs) inputs.push_back(tensors[static_cast<std::size_t>(input)]);
    made.network.set_origin(line_of(index).line);
    if (nodes[index].kind == op::output) return must(made.network.output(inputs[0]));
    try {
      tensors[static_cast<std::size_t>(index)] =
          line_adder(made.network, values, nodes[index], line_of(index), inputs).add();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(made.where(line_of(index).line, nodes[index].name) + ": " + error.what());
    }
  };
  // Inputs and outputs keep the order of their lines, and the rest follow what they read.
  for (int i = 0; i < nodes.size(); ++i) {
    if (nodes[i].kind == op::input) add_line(i);
  }
  for (const int i : links.order()) {
    if (nodes[i].kind != op::input && nodes[i].kind != op::output) add_line(i);
  }
  for (int i = 0; i < nodes.size(); ++i) {
    if (nodes[i].kind == op::output) add_line(i);
  }
  return made;
}

}  // namespace lab

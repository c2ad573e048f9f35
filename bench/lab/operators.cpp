#include "bench/lab/operators.hpp"

#include <tenlay/ops.hpp>

#include <memory>

#include "examples/support/must.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using plan::op;
using support::must;
using tenlay::dims;
using tenlay::dtype;

constexpr std::int64_t most_weights = std::int64_t{1} << 30;
constexpr std::int64_t most_multiply_adds = std::int64_t{1} << 40;

template <class View>
View as_image(const View& tensor) {
  return tensor.rank() == 3 ? *tenlay::unsqueeze(tensor, 2) : tensor;
}

/// Rows that lie in channels-last order cannot be one axis, so a linear layer runs as a 1x1 convolution over them.
template <class View>
View features_second(View tensor) {
  while (tensor.rank() < 4) tensor = *tenlay::unsqueeze(tensor, 0);
  if (tensor.rank() > 4) tensor = *tenlay::flatten(tensor, 0, tensor.rank() - 4);
  return *tenlay::permute(tensor, {0, 3, 1, 2});
}

class operator_maker {
 public:
  operator_maker(network& net, const plan::network_plan<>& shapes, value_source& values)
      : net_(net), shapes_(shapes), values_(values) {
    for (int i = 0; i < static_cast<int>(net.nodes.size()); ++i) by_name_[net.node(i).name] = i;
  }

  /// Before any of them is made.
  void check_limits() const {
    std::int64_t weights = 0;
    std::int64_t multiply_adds = 0;
    for (int i = 0; i < static_cast<int>(net_.nodes.size()); ++i) {
      using tenlay::detail::saturating_count;
      const plan::node& node = net_.node(i);
      const std::int64_t outputs = saturating_count(shapes_.tensors()[i].sizes);
      std::int64_t own = node.kind == op::constant ? outputs : 0;
      std::int64_t each = node.pool.kernel.height * node.pool.kernel.width;
      if (node.kind == op::conv || node.kind == op::linear) {
        own = saturating_count(weight_sizes(node, input_of(i).sizes));
        each = own / node.channels;
      }
      if ((weights += std::min(own, 2 * most_weights)) > most_weights)
        throw std::runtime_error(net_.where(i) + ": the lab takes at most 2^30 weights in all");
      if ((multiply_adds += std::min(saturating_count({outputs, each}), 2 * most_multiply_adds)) > most_multiply_adds)
        throw std::runtime_error(net_.where(i) + ": the lab takes at most 2^40 multiply-adds in all");
    }
  }

  /// Layers that only move or pick values keep their input's scale.
  void inherit_scales() {
    std::vector<bool> settled(net_.nodes.size());
    for (std::size_t start = 0; start < settled.size(); ++start) {
      std::vector<std::size_t> heirs;
      std::size_t owner = start;
      for (; !settled[owner] && inherits(net_.nodes[owner]);
           owner = static_cast<std::size_t>(by_name_.at(net_.nodes[owner].inputs[0])))
        heirs.push_back(owner);
      for (const std::size_t heir : heirs) {
        net_.layers[heir].scale = net_.layers[owner].scale;
        net_.layers[heir].zero_point = net_.layers[owner].zero_point;
        settled[heir] = true;
      }
    }
  }

  node_operator make(int index) {
    const plan::node& node = net_.node(index);
    const layer& own = net_.layer_of(index);
    const plan::planned_tensor& output = shapes_.tensors()[index];
    const auto scheme = tenlay::quantization::per_tensor(static_cast<float>(own.scale), own.zero_point);
    switch (node.kind) {
      case op::input: return {{}, {}, values_.input(std::string(node.name), output.type, output.sizes)};
      case op::constant: return {{}, {}, values_.constant(std::string(node.name), output.sizes)};
      case op::output:
      case op::reshape: return {};
      case op::quantize:
        return plain([=](const call& c) { return quantize(c.inputs[0], scheme, c.output, c.threads); });
      case op::dequantize:
        return plain([=](const call& c) { return dequantize(c.inputs[0], scheme, c.output, c.threads); });
      case op::permute:
        return plain(
            [axes = node.numbers](const call& c) { return copy(*permute(c.inputs[0], axes), c.output, c.threads); });
      default: break;
    }
    if (output.type != dtype::i8) throw std::runtime_error("needs int8 input: put a quantize before it");
    return make_int8(index);
  }

 private:
  template <class Run>
  static node_operator plain(Run run, std::string_view kernel = {}) {
    return {run, {}, {}, kernel};
  }

  static bool inherits(const plan::node& node) {
    for (const op owner : {op::input, op::constant, op::quantize, op::conv, op::linear, op::softmax}) {
      if (node.kind == owner) return false;
    }
    return node.kind != op::elementwise || node.input_count == 1;
  }

  int source_of(int index, std::size_t input = 0) const { return by_name_.at(net_.node(index).inputs[input]); }
  const plan::planned_tensor& input_of(int index) const { return shapes_.tensors()[source_of(index)]; }

  static tenlay::int8_range clamp_of(const layer& own) {
    return must(tenlay::activation_bounds(own.low, own.high, own.scale, own.zero_point));
  }

  node_operator make_int8(int index) {
    const plan::node& node = net_.node(index);
    tenlay::pool2d_params window = node.pool;
    window.zero_point = net_.layer_of(index).zero_point;
    switch (node.kind) {
      case op::conv:
      case op::linear: return make_weighted(index);
      case op::max_pool: return make_pool<tenlay::max_pool2d_s8>(window);
      case op::avg_pool: return make_pool<tenlay::avg_pool2d_s8>(window);
      case op::global_avg_pool:
        return plain(
            [](const call& c) { return global_avg_pool2d_s8(as_image(c.inputs[0]), as_image(c.output), c.threads); });
      case op::elementwise: return make_add(index);
      case op::concatenate: return make_concatenate(index);
      case op::pad: return make_pad(node.conv.padding, static_cast<std::int8_t>(window.zero_point));
      default: {
        const auto softmax = must(tenlay::softmax_s8::create({net_.layer_of(source_of(index)).scale, node.axis}));
        return plain([=](const call& c) { return softmax.run(c.inputs[0], c.output, c.threads); },
                     softmax.kernel_name());
      }
    }
  }

  template <class Pool>
  static node_operator make_pool(const tenlay::pool2d_params& window) {
    const Pool pool = must(Pool::create(window));
    return plain([pool](const call& c) { return pool.run(as_image(c.inputs[0]), as_image(c.output), c.threads); },
                 pool.kernel_name());
  }

  static node_operator make_pad(tenlay::padding2d sides, std::int8_t zero) {
    return plain([=](const call& c) {
      const tenlay::view<const std::int8_t, tenlay::extents<>> value(&zero);
      return pad(as_image(c.inputs[0]), {0, 0, sides.top, sides.left}, {0, 0, sides.bottom, sides.right},
                 as_image(c.output), value, c.threads);
    });
  }

  /// An activation on its own adds a zero.
  node_operator make_add(int index) const {
    const layer& own = net_.layer_of(index);
    const layer& a = net_.layer_of(source_of(index));
    const layer& b = net_.layer_of(source_of(index, net_.node(index).input_count - 1));
    const auto add = must(tenlay::add_s8::create({a.scale, a.zero_point, b.scale, b.zero_point, own.scale,
                                                  own.zero_point, tenlay::rounding::double_rounding, clamp_of(own)}));
    return plain(
        [add, zero = static_cast<std::int8_t>(b.zero_point)](const call& c) {
          const tenlay::any_const_view alone = tenlay::view<const std::int8_t, tenlay::extents<>>(&zero);
          return add.run(c.inputs[0], c.inputs.size() == 2 ? c.inputs[1] : alone, c.output, c.threads);
        },
        add.kernel_name());
  }

  node_operator make_concatenate(int index) const {
    const layer& own = net_.layer_of(index);
    for (std::size_t i = 1; i < net_.node(index).input_count; ++i) {
      const layer& part = net_.layer_of(source_of(index, i));
      if (part.scale == own.scale && part.zero_point == own.zero_point) continue;
      throw std::runtime_error("its inputs must share a scale and a zero point, and '" +
                               std::string(net_.node(index).inputs[i]) + "' differs from the first");
    }
    return plain([axis = net_.node(index).axis](const call& c) {
      return concatenate(c.inputs.data(), c.inputs.size(), axis, c.output, c.threads);
    });
  }

  node_operator make_weighted(int index) {
    const plan::node& node = net_.node(index);
    const layer& own = net_.layer_of(index);
    const layer& x = net_.layer_of(source_of(index));
    const layer_weights given =
        values_.weights(std::string(node.name), weight_sizes(node, input_of(index).sizes), own.scale / x.scale);
    tenlay::any_tensor multipliers = make_tensor(dtype::i32, {node.channels});
    tenlay::any_tensor shifts = make_tensor(dtype::i32, {node.channels});
    must(tenlay::derive_fixed_point(x.scale, given.scales, own.scale, multipliers, shifts));

    tenlay::conv2d_params params = node.conv;
    params.input_zero_point = x.zero_point;
    params.output_zero_point = own.zero_point;
    params.clamp = clamp_of(own);
    const bool is_linear = node.kind == op::linear;
    const tenlay::any_const_view filters =
        as_image(is_linear ? must(unsqueeze(given.weights.view(), 2)) : given.weights.view());
    const auto conv = std::make_shared<tenlay::conv2d_s8>(must(tenlay::conv2d_s8::create(
        filters, given.bias, tenlay::requantization::double_rounding(multipliers, shifts), params)));
    const auto image = [is_linear](const auto& tensor) {
      return is_linear ? features_second(tensor) : as_image(tensor);
    };
    return {[=](const call& c) { return conv->run(image(c.inputs[0]), image(c.output), c.memory, c.threads); },
            [=](const call& c) { return conv->scratch_bytes(image(c.inputs[0]), image(c.output), c.threads); },
            {},
            conv->kernel_name()};
  }

  network& net_;
  const plan::network_plan<>& shapes_;
  value_source& values_;
  std::map<std::string_view, int> by_name_;
};

}  // namespace

dims weight_sizes(const plan::node& node, const dims& input) {
  if (node.kind == op::linear) return {node.channels, input[input.size() - 1]};
  const dims sizes{node.channels, input[1] / node.conv.groups, node.kernel.height, node.kernel.width};
  return input.size() == 3 && node.kernel.height == 1 ? dims{sizes[0], sizes[1], sizes[3]} : sizes;
}

std::vector<node_operator> make_operators(network& net, const plan::network_plan<>& shapes, value_source& values) {
  operator_maker maker(net, shapes, values);
  maker.check_limits();
  maker.inherit_scales();
  std::vector<node_operator> made;
  for (int i = 0; i < static_cast<int>(net.nodes.size()); ++i) {
    try {
      made.push_back(maker.make(i));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(net.where(i) + ": " + error.what());
    }
  }
  return made;
}

}  // namespace lab

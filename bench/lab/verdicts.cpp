#include "bench/lab/verdicts.hpp"

#include <tenlay/delegate.hpp>
#include <tenlay/net/layers.hpp>

#include <map>
#include <stdexcept>

#include "bench/lab/limits.hpp"

namespace lab {
namespace {

using namespace tenlay;
using plan::op;

/// A target's checks. A null one is not among its rules.
struct checks {
  verdict (*conv)(const conv_spec&);
  verdict (*linear)(const linear_spec&);
  verdict (*pool)(const pool_spec&);
  verdict (*permute)(const tensor_spec&, const dims&);
  verdict (*add)(const tensor_spec&, const tensor_spec&);
  verdict (*tensor)(const tensor_spec&);
};

// A function with default arguments needs a lambda to become such a pointer.
#define CHECK_OF(function) [](const auto&... arguments) { return function(arguments...); }

const checks& checks_of(const std::string& target) {
  static const std::map<std::string, checks> targets = {
      {"ethos-u55",
       {CHECK_OF(ethos_u55::check_conv), CHECK_OF(ethos_u55::check_linear), CHECK_OF(ethos_u55::check_pool),
        CHECK_OF(ethos_u55::check_permute), nullptr, CHECK_OF(ethos_u55::check_tensor)}},
      {"ethos-u85",
       {ethos_u85::check_conv, ethos_u85::check_linear, ethos_u85::check_pool, ethos_u85::check_permute, nullptr,
        ethos_u85::check_tensor}},
      {"tosa-8k",
       {tosa_8k::check_conv, nullptr, tosa_8k::check_pool, tosa_8k::check_permute, nullptr, tosa_8k::check_tensor}},
      {"cortex-m",
       {CHECK_OF(cortex_m::check_conv), cortex_m::check_linear, cortex_m::check_pool, cortex_m::check_permute,
        CHECK_OF(cortex_m::check_add), nullptr}},
      {"xnnpack",
       {CHECK_OF(xnnpack::check_conv), CHECK_OF(xnnpack::check_linear), CHECK_OF(xnnpack::check_pool),
        CHECK_OF(xnnpack::check_permute), CHECK_OF(xnnpack::check_add), CHECK_OF(xnnpack::check_tensor)}},
  };
  if (const auto found = targets.find(target); found != targets.end()) return found->second;
  std::string all;
  for (const auto& known : targets) all += " " + known.first;
  throw std::runtime_error("unknown target '" + target + "'; there are:" + all);
}

/// As a transpose of contiguous memory.
verdict check_move(const checks& rules, const tensor_spec& from, const tensor_spec& to, const dims& axes) {
  const dims stored = *compose_orders(axes, to.order);
  return rules.permute({detail::gathered(from.sizes, from.order), from.type}, *permutation_between(from.order, stored));
}

pool_spec pool_of(const plan::node& node, tensor_spec x) {
  if (x.sizes.size() == 3)
    x = {detail::inserted(x.sizes, 2, 1), x.type, x.order[1] == 1 ? contiguous_order(4) : channels_last_order(4)};
  pool2d_params window = node.pool;
  if (node.kind != op::max_pool && node.kind != op::avg_pool)
    window.kernel = {static_cast<index_t>(x.sizes[2]), static_cast<index_t>(x.sizes[3])};
  return {node.kind == op::max_pool ? pool_kind::maximum : pool_kind::average, x, window};
}

conv_spec transposed_of(const plan::node& node, const tensor_spec& x) {
  dims weights = weight_sizes(node, x.sizes);
  weights[0] = x.sizes[1];
  weights[1] = node.channels / node.conv.groups;
  return conv_spec(x, {weights, dtype::i8}, node.conv)
      .as_transposed()
      .with_output_padding(node.output_padding.height, node.output_padding.width);
}

}  // namespace

void check_target(const std::string& target) { checks_of(target); }

std::optional<verdict> verdict_on(const std::string& target, const model& subject, const plan::network_plan<>& made,
                                  const plan::step& step) {
  const checks& rules = checks_of(target);
  const auto spec = [&](int index) {
    const plan::planned_tensor& tensor = made.tensors()[index];
    return tensor_spec(tensor.sizes, tensor.type, tensor.order());
  };
  const plan::node& node = subject.node(step.node);
  const tensor_spec x = spec(step.inputs[0]);
  const tensor_spec y = spec(step.output);
  // Each target's own quantizer would choose how to scale them.
  const auto weights = [&] { return tensor_spec(weight_sizes(node, x.sizes), dtype::i8); };
  switch (step.kind) {
    case op::layout_copy: return check_move(rules, x, y, contiguous_order(x.sizes.size()));
    case op::permute: return check_move(rules, x, y, node.numbers);
    case op::conv: return rules.conv({x, weights(), node.conv});
    case op::transposed_conv: return rules.conv(transposed_of(node, x));
    case op::avg_pool:
    case op::max_pool:
    case op::global_avg_pool: return rules.pool(pool_of(node, x));
    case op::quantize:
    case op::dequantize: return {};
    default: break;
  }
  if (step.kind == op::linear && rules.linear != nullptr) return rules.linear({x, weights()});
  const net::layer layer = subject.network.layers()[step.node];
  const auto* const reduces = layer.as<net::reduce>();
  if (reduces != nullptr && reduces->params.kind == reduction::mean && x.sizes.size() == 4 &&
      reduces->params.axes == dims{2, 3})
    return rules.pool(pool_of(node, x));
  if (layer.as<net::add>() != nullptr && rules.add != nullptr) return rules.add(x, spec(step.inputs[1]));
  if (rules.tensor == nullptr) return {};
  // Tensors that pass say nothing about an operator that is more than a move or a table.
  const verdict on_tensors = rules.tensor(x) & rules.tensor(y);
  const bool is_plain =
      step.kind != op::custom || layer.as<net::lookup>() != nullptr || layer.as<net::pad>() != nullptr;
  return is_plain || on_tensors.outcome() != outcome::accepted ? std::optional(on_tensors) : std::nullopt;
}

}  // namespace lab

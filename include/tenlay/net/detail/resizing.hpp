// A network's nodes, for inputs of other sizes.
#pragma once

#include <algorithm>
#include <vector>

#include "tenlay/net/network.hpp"
#include "tenlay/net/varying_size.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// @param input The sizes of the node's input, or for an input node those of this call's tensor.
inline status vary(const net::varying_size& rule, const dims& input, plan::list<std::int64_t> integers,
                   plan::node& node) noexcept {
  const bool is_input = node.kind == plan::op::input;
  dims& numbers = rule.is_start ? node.starts : node.numbers;
  if ((!is_input && node.kind != plan::op::reshape && node.kind != plan::op::slice) || rule.axis < 0 ||
      rule.axis >= numbers.size() || rule.input_axis >= input.size() || rule.integer >= integers.size())
    return {errc::invalid_argument, "a size that is to vary, or what it follows, does not exist"};
  if (is_input) {
    if (input[rule.axis] > numbers[rule.axis])
      return status(errc::shape_mismatch, "is past its bound")
          .about("an input's size")
          .at_axis(rule.axis)
          .expecting(numbers[rule.axis])
          .got(input[rule.axis]);
    numbers[rule.axis] = input[rule.axis];
    return {};
  }
  const std::int64_t followed = rule.input_axis >= 0 ? input[rule.input_axis]
                                : rule.integer >= 0  ? integers[rule.integer]
                                                     : 0;
  if (__builtin_add_overflow(followed, rule.offset, &numbers[rule.axis]))
    return {errc::overflow, "a size that varies overflows"};
  return {};
}

/// Holds each node, and what it gives.
class resized_nodes {
 public:
  /// @param rules In the order of their origins.
  resized_nodes(const net::network& model, const std::vector<net::varying_size>& rules,
                plan::list<std::int64_t> integers) noexcept
      : model_(model), rules_(rules), integers_(integers) {}

  /// Adds the network's next node. @param given For an input, its logical sizes.
  status add(const dims& given) {
    const int index = listed(nodes).size();
    const net::node_facts& facts = model_.facts({index});
    plan::node node = model_.nodes()[index];
    plan::planned_tensor inputs[plan::max_inputs];
    bool is_changed = false;
    for (std::size_t i = 0; i < node.input_count; ++i) {
      const shaped& input = listed(shapes)[facts.inputs[i].node];
      inputs[i] = {input.sizes, input.type};
      is_changed = is_changed || input.sizes != model_.facts(facts.inputs[i]).sizes;
    }
    if (facts.describe == nullptr) {
      TENLAY_TRY(apply_rules(facts.origin, node.kind == plan::op::input ? given : inputs[0].sizes, node));
    } else if (is_changed) {
      const result<plan::node> fresh =
          facts.describe(model_.layers()[index], {inputs, static_cast<int>(node.input_count)});
      TENLAY_TRY(fresh.status());
      node.numbers = fresh->numbers;
    }
    if (node.kind == plan::op::input) TENLAY_TRY(check_shape(given, node.numbers).about("an input"));
    const result<shaped> shape = planned_shape(node, [&](std::size_t i) {
      return shaped{inputs[i].sizes, inputs[i].type};
    });
    TENLAY_TRY(shape.status());
    nodes.push_back(node);
    shapes.push_back(*shape);
    return {};
  }

  std::vector<plan::node> nodes;
  std::vector<shaped> shapes;

 private:
  status apply_rules(int origin, const dims& input, plan::node& node) const noexcept {
    auto rule = std::partition_point(rules_.begin(), rules_.end(),
                                     [&](const net::varying_size& next) { return next.origin < origin; });
    for (; rule != rules_.end() && rule->origin == origin; ++rule) TENLAY_TRY(vary(*rule, input, integers_, node));
    return {};
  }

  const net::network& model_;
  const std::vector<net::varying_size>& rules_;
  plan::list<std::int64_t> integers_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

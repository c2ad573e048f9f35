// Describes a network to whatever decides on its operators.
#pragma once

#include "tenlay/net/layers.hpp"
#include "tenlay/net/network.hpp"
#include "tenlay/plan/outline.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Layer, class = decltype(&Layer::spec)>
any_spec layer_spec(const Layer& settings, const net::sides& tensors, int /*preferred*/) noexcept {
  return settings.spec(tensors);
}

template <class Layer>
any_spec layer_spec(const Layer& /*settings*/, const net::sides& /*tensors*/, ...) noexcept {
  return {};
}

template <class... Layers>
any_spec layer_spec_in(net::layer any, const net::sides& tensors,
                       const net::basic_runner<Layers...>* /*known*/) noexcept {
  any_spec found;
  ((any.as<Layers>() != nullptr ? void(found = layer_spec(*any.as<Layers>(), tensors, 0)) : void()), ...);
  return found;
}

/// One that only goes backward along whole axes is a flip.
inline any_spec slice_or_flip(const tensor_spec& input, const dims& sizes, const dims& steps) noexcept {
  dims reversed;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (steps[axis] == -1) reversed.push_back(axis);
    if (sizes[axis] != input.sizes[axis] || (steps[axis] != 1 && steps[axis] != -1))
      return slice_spec{input, sizes, steps};
  }
  return reversed.empty() ? any_spec(view_spec{input, sizes}) : flip_spec{input, reversed};
}

/// @param tensors One for each node up to this one.
template <class Runner>
plan::operation operation_at(const net::network& model, int index, const std::vector<tensor_spec>& tensors) {
  const plan::node& node = model.nodes()[index];
  const net::node_facts& facts = model.facts({index});
  plan::operation made{std::string(node.name), "reshape", facts.origin, {}, {}, {index}};
  std::vector<tensor_spec> inputs;
  for (std::size_t i = 0; i < node.input_count; ++i) {
    const int input = facts.inputs[i].node;
    inputs.push_back(tensors[static_cast<std::size_t>(input)]);
    if (model.nodes()[input].kind != plan::op::constant) made.inputs.push_back(input);
  }
  if (const net::layer computed = model.layers()[index]; computed.kind() != nullptr) {
    made.operator_name = computed.kind()->name;
    made.spec = layer_spec_in(computed, {inputs.data(), static_cast<int>(inputs.size()), tensors.back()},
                              static_cast<const Runner*>(nullptr));
  } else if (node.kind == plan::op::slice) {
    made.operator_name = "slice";
    made.spec = slice_or_flip(inputs[0], facts.sizes, node.steps);
  } else {
    made.spec = view_spec{inputs[0], facts.sizes};
  }
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::net {
inline namespace TENLAY_ISA_KEY {

/// An operation for each layer, reshape and slice. A tensor's index is its node's. Call it before `simplified`, which
/// merges what a toolchain would see apart. A layer has no spec unless `Runner` lists it and it has a `spec`.
template <class Runner = runner>
result<plan::outline> outline_of(const network& model) noexcept {
  return detail::guarding_heap([&]() -> result<plan::outline> {
    plan::outline made;
    for (int index = 0; index < model.nodes().size(); ++index) {
      const plan::node& node = model.nodes()[index];
      const node_facts& facts = model.facts({index});
      const tensor_spec output = tensor_spec(facts.sizes, facts.type)
                                     .with_scale(static_cast<float>(facts.scheme.scale))
                                     .with_zero_point(facts.scheme.zero_point);
      made.tensors.push_back(output);
      if (node.kind == plan::op::output) made.outputs.push_back(facts.inputs[0].node);
      if (node.input_count == 0 || node.kind == plan::op::output) continue;

      made.operations.push_back(detail::operation_at<Runner>(model, index, made.tensors));
    }
    return made;
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net

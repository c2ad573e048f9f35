// Rewrites of a network that change no bit of its outputs.
#pragma once

#include "tenlay/net/detail/rewriter.hpp"
#include "tenlay/net/layers/conv.hpp"
#include "tenlay/net/layers/movement.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A convolution's own padding holds its input's zero point, so it can stand for a pad of that value.
inline status join_pad_to_conv(rewriter& edit, net::tensor at) {
  const net::network& model = edit.model();
  const net::tensor padded = model.facts(at).inputs[0];
  const auto* const conv = model.layers()[at.node].as<net::conv>();
  const auto* const pad = model.layers()[padded.node].as<net::pad>();
  if (conv == nullptr || pad == nullptr || pad->value != conv->params.input_zero_point) return {};
  net::conv joined = *conv;
  padding2d& sides = joined.params.padding;
  sides = {sides.top + pad->sides.top, sides.left + pad->sides.left, sides.bottom + pad->sides.bottom,
           sides.right + pad->sides.right};
  return edit.replace(at, joined, {model.facts(padded).inputs[0]});
}

/// Each sees every node, in order.
inline constexpr status (*network_passes[])(rewriter& edit, net::tensor at) = {join_pad_to_conv};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::net {
inline namespace TENLAY_ISA_KEY {

/// Joins each pad to the convolutions that read it, and drops the nodes that no output needs. Inputs and outputs keep
/// their order, and nodes their names and origins, but not their indices.
inline result<network> simplified(network model) noexcept {
  // A rewrite needs room for one more node.
  if (model.nodes().size() == int{plan::max_nodes}) return model;
  return detail::guarding_heap([&]() -> result<network> {
    detail::rewriter edit(std::move(model));
    for (const auto pass : detail::network_passes) {
      for (int node = 0; node < edit.model().nodes().size(); ++node) TENLAY_TRY(pass(edit, {node}).at_node(node));
    }
    return std::move(edit).finish();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net

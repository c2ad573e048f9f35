// Moves clamps and residuals into the float layers before them, where their values are still in registers.
#pragma once

#include "tenlay/net/detail/rewriter.hpp"
#include "tenlay/net/layers/float_products.hpp"
#include "tenlay/net/layers/floats.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The layer that makes an f32 tensor, if it is of this type, has no clamp yet, and has no other reader.
template <class Layer>
const Layer* open_layer(const rewriter& edit, net::tensor x) noexcept {
  const auto* const layer = edit.as<Layer>(x);
  if (layer == nullptr || !edit.has_one_reader(x) || edit.facts(x).type != dtype::f32) return nullptr;
  const float_bounds bounds(layer->params.clamp);
  return bounds.has_low || bounds.has_high ? nullptr : layer;
}

template <class Layer>
result<net::tensor> join_clamp(rewriter& edit, net::tensor at) {
  const auto* const clamp = edit.as<net::activation_f32>(at);
  const net::tensor x = edit.input_of(at);
  const Layer* const before = open_layer<Layer>(edit, x);
  if (clamp == nullptr || clamp->params.function.kind != unary_kind::clamp || before == nullptr) return at;
  Layer joined = *before;
  joined.params.clamp = clamp->params.clamp;
  return edit.node(x).input_count == 1 ? edit.add(joined, {edit.input_of(x)})
                                       : edit.add(joined, {edit.input_of(x), edit.input_of(x, 1)});
}

inline result<net::tensor> join_residual(rewriter& edit, net::tensor at) {
  const auto* const sum = edit.as<net::add_f32>(at);
  for (std::size_t side = 0; sum != nullptr && side < 2; ++side) {
    const net::tensor convolved = edit.input_of(at, side);
    const net::tensor residual = edit.input_of(at, 1 - side);
    const auto* const conv = open_layer<net::conv_f32>(edit, convolved);
    // A constant stays row-major, and would have to be transposed.
    if (conv == nullptr || edit.node(convolved).input_count > 1 || edit.node(residual).kind == plan::op::constant)
      continue;
    net::conv_f32 joined = *conv;
    joined.params.clamp = sum->params.clamp;
    if (const result<net::tensor> made = edit.add(joined, {edit.input_of(convolved), residual})) return made;
  }
  return at;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

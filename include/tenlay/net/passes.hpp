// Rewrites of a network that change no bit of its integer results, and keep float ones within their bounds.
#pragma once

#include "tenlay/net/layers/linear.hpp"
#include "tenlay/net/passes/elementwise.hpp"
#include "tenlay/net/passes/floats.hpp"
#include "tenlay/net/passes/movement.hpp"
#include "tenlay/net/passes/windows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline result<net::tensor> join_arithmetic(rewriter& edit, net::tensor at) {
  for (const rewriter::pass next : {join_mul_and_add, join_clamping_table<net::conv>, join_clamping_table<net::linear>,
                                    join_clamping_table<net::add>, join_residual, join_clamp<net::conv_f32>,
                                    join_clamp<net::linear_f32>, join_clamp<net::add_f32>, join_clamp<net::mul_f32>}) {
    if (const result<net::tensor> better = next(edit, at); better.ok() && better->node != at.node) return better;
  }
  return at;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::net {
inline namespace TENLAY_ISA_KEY {

/// Turns what converters write into what was meant, as docs/networks.md lists, and drops the nodes that no output
/// needs. Inputs and outputs keep their order, and nodes their names and origins, but not their indices.
inline result<network> simplified(network model) noexcept {
  using namespace detail;
  return guarding_heap([&]() -> result<network> {
    model =
        rewriter::rewritten(std::move(model), {shorten_moves<false>, delay_pad, join_pad, restore_dilation<net::conv>,
                                               restore_dilation<net::conv_f32>, chain_tables, tabulate_pair});
    // These would hide what the first ones look for.
    model = rewriter::rewritten(std::move(model), {shorten_moves<true>, join_arithmetic});
    return rewriter::rewritten(std::move(model), {});
  });
}

/// The same for a network whose sizes will vary. It leaves reshapes, permutes and slices as they are.
inline result<network> simplified_for_any_sizes(network model) noexcept {
  using namespace detail;
  return guarding_heap([&]() -> result<network> {
    model = rewriter::rewritten(std::move(model), {join_pad, chain_tables, tabulate_pair});
    return rewriter::rewritten(rewriter::rewritten(std::move(model), {join_arithmetic}), {});
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net

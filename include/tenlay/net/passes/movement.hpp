// Shortens runs of nodes that only move values.
#pragma once

#include "tenlay/net/detail/rewriter.hpp"
#include "tenlay/net/layers/movement.hpp"
#include "tenlay/net/passes/digits.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline bool is_broadcast(const plan::node& node, const dims& input) noexcept {
  bool whole = node.kind == plan::op::slice;
  for (int axis = 0; whole && axis < input.size(); ++axis)
    whole = input[axis] == 1 || (node.numbers[axis] == input[axis] && node.steps[axis] == 1);
  return whole;
}

/// @param moves The last comes first.
inline digit_map follow_moves(const rewriter& edit, const std::vector<net::tensor>& moves) {
  digit_map map(edit.facts(edit.input_of(moves.back())).sizes);
  for (auto next = moves.rbegin(); next != moves.rend(); ++next) {
    const plan::node& node = edit.node(*next);
    if (node.kind == plan::op::permute) map.permute(node.numbers);
    if (node.kind == plan::op::slice) map.broadcast(node.numbers);
    if (const auto* const layer = edit.as<net::rearrange>(*next)) {
      map.reshape(layer->how.parts);
      map.permute(layer->how.axes);
      map.broadcast(layer->how.repeated);
    }
    map.reshape(edit.facts(*next).sizes);
  }
  return map;
}

/// The permute that does the same, if there is one.
inline result<dims> as_permutation(const rearrangement& how, const dims& input) noexcept {
  dims kinds[2];  // The axes of size 1, and the others.
  for (int axis = 0; axis < input.size(); ++axis) kinds[input[axis] == 1 ? 0 : 1].push_back(axis);
  constexpr status none{errc::unsupported, "it is no permute"};
  if (how.parts != gathered(input, kinds[1]) || how.sizes.size() != input.size()) return none;
  dims axes;
  int taken[2] = {};
  for (const std::int64_t size : how.sizes) {
    const int kind = size == 1 ? 0 : 1;
    if (taken[kind] == kinds[kind].size()) return none;
    const int position = taken[kind]++;
    axes.push_back(kinds[kind][kind == 0 ? position : how.axes[position]]);
  }
  return axes;
}

/// Nothing, a reshape or a permute stands for a run that is one. With `Copies`, so does a rearrangement for a run that
/// must copy. The rest stay as they are, since in the right layouts they are views.
template <bool Copies>
result<net::tensor> shorten_moves(rewriter& edit, net::tensor at) {
  constexpr std::size_t longest_run = 8;
  std::vector<net::tensor> moves;
  for (net::tensor next = at; moves.size() < longest_run; next = edit.input_of(next)) {
    const plan::node& node = edit.node(next);
    const bool copies =
        Copies && edit.as<net::rearrange>(next) != nullptr && (moves.empty() || edit.has_one_reader(next));
    if (!copies && node.kind != plan::op::reshape && node.kind != plan::op::permute &&
        !is_broadcast(node, edit.facts(edit.input_of(next)).sizes))
      break;
    moves.push_back(next);
  }

  const dims sizes = edit.facts(at).sizes;
  for (; !moves.empty(); moves.pop_back()) {
    const net::tensor source = edit.input_of(moves.back());
    digit_map map = follow_moves(edit, moves);
    if (map.is_known() && map.keeps_sequence() && edit.facts(source).sizes == sizes) return source;
    if (moves.size() == 1) break;
    if (std::all_of(moves.begin(), moves.end(), [&](net::tensor x) { return edit.node(x).kind == plan::op::reshape; }))
      return edit.reshape(source, sizes);
    const bool needs_copy = map.needs_copy();
    const rearrangement how = map.as_rearrangement();
    if (!map.is_known() || !how.parts.valid()) continue;
    if (const result<dims> axes = as_permutation(how, edit.facts(source).sizes))
      return edit.add(net::permute{*axes}, {source});
    if (Copies && needs_copy) return edit.add(net::rearrange{how}, {source});
  }
  return at;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Chooses each node's layout. A tensor needs one copy if any node reads it in the layout that its maker did not use.
#pragma once

#include "tenlay/plan/detail/graph.hpp"
#include "tenlay/plan/detail/min_cut.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr plan::strategy layouts_of(plan::strategy strategy) noexcept {
  return strategy == plan::strategy::streamed ? plan::strategy::nhwc_io : strategy;
}

constexpr layout_need need_of(const plan::node& node, plan::strategy strategy) noexcept {
  using plan::op;
  if (node.kind == op::custom || node.is_lent) return node.layout;
  if (node.per_channel && (node.kind == op::quantize || node.kind == op::dequantize)) return layout_need::planar;
  const bool declares_its_order =
      strategy == plan::strategy::legacy && (node.kind == op::dequantize || node.kind == op::output);
  return declares_its_order ? layout_need::either : rules_of(node.kind).layout;
}

template <std::size_t Capacity>
class layout_chooser {
 public:
  constexpr layout_chooser(graph<Capacity>& network, plan::strategy strategy) noexcept
      : graph_(network), strategy_(layouts_of(strategy)) {}

  constexpr status choose() noexcept {
    TENLAY_TRY(cut());
    if (strategy_ == plan::strategy::nhwc_io) {
      TENLAY_TRY(absorb_inputs());
      return absorb_outputs();
    }
    return strategy_ == plan::strategy::fused ? fuse() : status();
  }

  /// The work that the minimum cut took.
  constexpr std::int64_t cut_steps() const noexcept { return cut_steps_; }

 private:
  /// A constant is laid out beforehand, so it never needs a copy.
  constexpr bool has_two_layouts(int index) const noexcept {
    return !is(index, plan::op::constant) && layouts_differ(graph_[index].sizes);
  }

  constexpr bool is(int index, plan::op kind) const noexcept { return graph_.node(index).kind == kind; }

  constexpr bool converts(int index) const noexcept {
    return need_of(graph_.node(index), strategy_) == layout_need::converts;
  }

  constexpr bool converts_per_tensor(int index) const noexcept {
    return (is(index, plan::op::quantize) || is(index, plan::op::dequantize)) && !graph_.node(index).per_channel;
  }

  /// Planar nodes are on the sink's side. Each tensor is one edge, with ways of the same cost into it and out of it
  /// from every node that touches it, so it is paid for once if they disagree. Of equal costs, the fewest copies win.
  constexpr status cut() noexcept {
    using flow = min_cut<5 * Capacity, (3 + 2 * plan::max_inputs) * Capacity>;
    const int count = graph_.size();
    int edges = 0;
    for (int i = 0; i < count; ++i) edges += 3 + 2 * graph_[i].inputs.size();
    flow network;
    TENLAY_TRY(network.reserve(2 + 3 * count, edges));

    const auto point = [&](int index) {
      const layout_need need = need_of(graph_.node(index), strategy_);
      return need == layout_need::planar          ? flow::sink
             : need == layout_need::channels_last ? flow::source
                                                  : 2 + 3 * index;
    };
    table<std::int64_t, Capacity> costs;
    TENLAY_TRY(costs.make(count));
    const auto touch = [&](int index, int tensor) {
      network.connect(point(index), 3 + 3 * tensor, costs[tensor]);
      network.connect(4 + 3 * tensor, point(index), costs[tensor]);
    };
    for (const int i : graph_.order()) {
      const std::int64_t given = graph_.node(i).copy_cost;
      const std::int64_t cost = given > 0 ? given : bytes_of(graph_[i].sizes, graph_[i].type);
      costs[i] = has_two_layouts(i) ? cost * (count + 1) + 1 : 0;
      network.connect(3 + 3 * i, 4 + 3 * i, costs[i]);
      touch(i, i);
      for (const int input : graph_[i].inputs) {
        if (!converts(i)) touch(i, input);
      }
    }
    network.solve();
    for (int i = 0; i < count; ++i) graph_[i].channels_last = !network.is_with_sink(point(i));
    cut_steps_ = network.steps();
    return {};
  }

  /// An input becomes channels-last if every path from it, through per-tensor conversions alone, ends in a copy.
  constexpr status absorb_inputs() noexcept {
    enum paths : std::uint8_t { none, all_reach_copies, some_do_not };
    table<paths, Capacity> from;
    TENLAY_TRY(from.make(graph_.size()));
    for (int at = graph_.size() - 1; at >= 0; --at) {
      const int user = graph_.order()[at];
      const bool reaches =
          graph_[user].channels_last ? !converts(user) : converts_per_tensor(user) && from[user] == all_reach_copies;
      for (const int input : graph_[user].inputs)
        from[input] = reaches && from[input] != some_do_not ? all_reach_copies : some_do_not;
    }

    table<bool, Capacity> walked;
    TENLAY_TRY(walked.make(graph_.size()));
    for (const int index : graph_.order()) {
      walked[index] = is(index, plan::op::input) ? from[index] == all_reach_copies && has_two_layouts(index)
                                                 : !graph_[index].channels_last && converts_per_tensor(index) &&
                                                       walked[graph_[index].inputs[0]];
      if (walked[index]) graph_[index].channels_last = true;
    }
    return {};
  }

  /// An output does if the way back, through such conversions, reaches a copy, and nothing else uses a part of it.
  constexpr status absorb_outputs() noexcept {
    table<int, Capacity> users;  // Of a planar tensor, or of a channels-last one's copy.
    TENLAY_TRY(users.make(graph_.size()));
    for (int user = 0; user < graph_.size(); ++user) {
      const bool planar = !graph_[user].channels_last && !converts(user);
      for (const int input : graph_[user].inputs) users[input] += planar || !graph_[input].channels_last ? 1 : 0;
    }
    for (int output = 0; output < graph_.size(); ++output) {
      if (!is(output, plan::op::output) || !has_two_layouts(output)) continue;
      int end = graph_[output].inputs[0];
      while (users[end] == 1 && !graph_[end].channels_last && converts_per_tensor(end)) end = graph_[end].inputs[0];
      if (users[end] != 1 || !graph_[end].channels_last) continue;
      for (int index = output; index != end; index = graph_[index].inputs[0]) graph_[index].channels_last = true;
    }
    return {};
  }

  /// From here on a node's layout is only that of its output. Where there was a copy, the tensor is channels-last,
  /// unless the caller sees it or a reshape needs it in sequence.
  constexpr status fuse() noexcept {
    table<layout_need, Capacity> needs;
    TENLAY_TRY(needs.make(graph_.size()));
    for (int user = 0; user < graph_.size(); ++user) {
      const bool in_sequence = is(user, plan::op::output) || is(user, plan::op::reshape);
      const layout_need own = need_of(graph_.node(user), strategy_);
      if (in_sequence || is(user, plan::op::input)) needs[user] = own;
      for (const int input : graph_[user].inputs) {
        if (in_sequence && needs[input] != layout_need::planar) needs[input] = own;
        if (needs[input] == layout_need::either && graph_[user].channels_last && !converts(user))
          needs[input] = layout_need::channels_last;
      }
    }
    for (int i = 0; i < graph_.size(); ++i) {
      if (needs[i] != layout_need::either) graph_[i].channels_last = needs[i] == layout_need::channels_last;
    }
    return {};
  }

  graph<Capacity>& graph_;
  plan::strategy strategy_;
  std::int64_t cut_steps_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Graphs of any size, in the shapes that can make a planner slow.
#pragma once

#include <tenlay/plan.hpp>

#include <deque>
#include <string>
#include <vector>

namespace testing {

/// Each call adds a node and returns its name. Unless it is told a copy cost, it makes one up.
class graph_builder {
 public:
  using tensor = std::string_view;
  static constexpr std::int64_t dear = 1 << 30;

  int size() const { return static_cast<int>(nodes_.size()); }
  const std::vector<tenlay::plan::node>& nodes() const { return nodes_; }

  tensor input(int channels = 8) { return add(tenlay::plan::input(name(), {1, channels, 4, 4}, tenlay::dtype::i8)); }
  tensor conv(tensor x, int channels = 8) { return add(tenlay::plan::conv(name(), x, channels, {1, 1})); }
  tensor softmax(tensor x) { return add(tenlay::plan::softmax(name(), x)); }
  tensor sum(tensor a, tensor b, std::int64_t cost = 0) { return add(tenlay::plan::elementwise(name(), {a, b}), cost); }
  tensor joined(const tensor* parts, int count) {
    tenlay::plan::node join = tenlay::plan::concatenate(name(), {});
    for (int i = 0; i < count; ++i) join.add_input(parts[i]);
    return add(join);
  }
  void output(tensor x) { nodes_.push_back(tenlay::plan::output(x)); }

  /// From 0 to count - 1, and the same on every machine.
  int below(int count) {
    noise_ = noise_ * 1664525U + 1013904223U;
    return static_cast<int>(noise_ >> 8U) % count;
  }

  /// A sum that needs no layout, or a node that needs one or the other.
  tensor any(tensor a, tensor b, int sums_in_each = 4) {
    const int kind = below(sums_in_each + 2);
    return kind == 0 ? conv(a) : kind == 1 ? softmax(a) : sum(a, b);
  }

 private:
  tensor name() { return names_.emplace_back("model.backbone.stages.blocks.layer." + std::to_string(size())); }
  tensor add(const tenlay::plan::node& next, std::int64_t cost = 0) {
    return nodes_.emplace_back(next.with_copy_cost(cost > 0 ? cost : 1 + below(1000))).name;
  }

  std::deque<std::string> names_;
  std::vector<tenlay::plan::node> nodes_;
  std::uint32_t noise_ = 1;
};

namespace families {

using tensor = graph_builder::tensor;

/// A residual stream that is dear to copy. Convolutions feed it and softmaxes join it, in runs of this many nodes.
/// Between two of those, it passes through `gap` layers.
inline void stream(graph_builder& graph, int size, int run, bool fed_first, int gap = 0) {
  const tensor x = graph.input();
  tensor sum = x;
  while (graph.size() < size) {
    const bool feeds = (graph.size() / run % 2 == 0) == fed_first;
    sum = graph.sum(sum, feeds ? graph.conv(x) : sum, graph_builder::dear);
    if (!feeds) graph.sum(sum, graph.softmax(x), graph_builder::dear);
    for (int i = 0; i < gap; ++i) sum = graph.sum(sum, sum, graph_builder::dear);
  }
  graph.output(sum);
}

/// Convolutions feed its first half, and softmaxes read its second.
inline void read_stream(graph_builder& graph, int size) {
  const tensor x = graph.input();
  tensor sum = x;
  while (graph.size() < size / 2) sum = graph.sum(sum, graph.conv(x), graph_builder::dear);
  while (graph.size() < size) graph.softmax(sum = graph.sum(sum, sum, graph_builder::dear));
  graph.output(sum);
}

/// Each node reads the one before it and the one `width` before it: a ladder, or a grid if it is wide.
inline void lattice(graph_builder& graph, int size, int width, int sums_in_each) {
  std::deque<tensor> row;
  while (graph.size() < width) row.push_back(graph.input());
  for (; graph.size() < size; row.pop_front()) row.push_back(graph.any(row.front(), row.back(), sums_in_each));
  graph.output(row.back());
}

/// Every branch lives until the end.
inline void fan(graph_builder& graph, int size) {
  const tensor hub = graph.sum(graph.input(), graph.conv(graph.input()));
  std::vector<tensor> branches;
  while (graph.size() < size / 2) branches.push_back(graph.any(hub, hub));
  tensor sum = hub;
  for (const tensor branch : branches) sum = graph.sum(sum, branch);
  graph.output(sum);
}

/// Inputs and outputs of many sizes, which all fit in the room that one large tensor leaves.
inline void boundaries(graph_builder& graph, int size) {
  graph.conv(graph.input(), 1 << 20);
  while (graph.size() < size) graph.output(graph.conv(graph.input(2 + graph.below(60)), 2 + graph.below(60)));
}

inline void dense_blocks(graph_builder& graph, int size) {
  std::vector<tensor> features(tenlay::plan::max_inputs, graph.input());
  while (graph.size() < size) {
    const tensor all = graph.joined(&*(features.end() - tenlay::plan::max_inputs), tenlay::plan::max_inputs);
    const tensor next = graph.conv(all, 2 + graph.below(30));
    features.push_back(graph.below(4) == 0 ? graph.softmax(next) : next);
  }
  graph.output(features.back());
}

/// Each node reads two from anywhere before it.
inline void tangle(graph_builder& graph, int size) {
  graph.input();
  const auto earlier = [&] { return graph.nodes()[static_cast<std::size_t>(graph.below(graph.size()))].name; };
  while (graph.size() < size) {
    const tensor first = earlier();
    graph.any(first, earlier());
  }
  graph.output(earlier());
}

struct family {
  const char* name;
  void (*build)(graph_builder& graph, int size);
};

inline constexpr family all[] = {
    {"stream, fed and then joined", [](graph_builder& graph, int size) { stream(graph, size, size / 2, true); }},
    {"stream, joined and then fed", [](graph_builder& graph, int size) { stream(graph, size, size / 2, false); }},
    {"stream, fed and joined in turns", [](graph_builder& graph, int size) { stream(graph, size, 200, true); }},
    {"stream with gaps", [](graph_builder& graph, int size) { stream(graph, size, size / 2, true, 10); }},
    {"stream with gaps, in turns", [](graph_builder& graph, int size) { stream(graph, size, size / 8, false, 30); }},
    {"stream that softmaxes read", read_stream},
    {"chain", [](graph_builder& graph, int size) { lattice(graph, size, 1, 4); }},
    {"ladder", [](graph_builder& graph, int size) { lattice(graph, size, 2, 300); }},
    {"grid", [](graph_builder& graph, int size) { lattice(graph, size, 150, 50); }},
    {"long skips", [](graph_builder& graph, int size) { lattice(graph, size, size / 6, 4); }},
    {"fan", fan},
    {"many inputs and outputs", boundaries},
    {"dense blocks", dense_blocks},
    {"tangle", tangle},
};

}  // namespace families
}  // namespace testing

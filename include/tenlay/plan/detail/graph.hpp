// Checks a list of nodes, and works out its links, its order and its shapes.
#pragma once

#include "tenlay/plan/detail/shapes.hpp"
#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {

/// A node and the tensor that it makes.
struct vertex : shaped {
  table<int, plan::max_inputs> inputs;
  bool channels_last = false;  // How it reads and writes, once that is chosen.
};

inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
class graph {
 public:
  constexpr status read(const plan::node* nodes, std::size_t count) noexcept {
    nodes_ = nodes;
    if (is_null(nodes) && count > 0) return {errc::null_pointer, "the list of nodes is a null pointer"};
    if (count > plan::max_nodes)
      return status(errc::unsupported, "too many nodes").expecting(plan::max_nodes).got(saturated<std::int64_t>(count));
    TENLAY_TRY(vertices_.make(static_cast<int>(count)));
    TENLAY_TRY(link());
    TENLAY_TRY(sort());
    bool returns = false;
    for (const int next : order_) {
      const result<shaped> shape = planned_shape(nodes[next], [&](std::size_t i) -> const shaped& {
        return vertices_[vertices_[next].inputs[static_cast<int>(i)]];
      });
      if (!shape.ok()) return blame(next, shape.status());
      static_cast<shaped&>(vertices_[next]) = *shape;
      returns = returns || nodes[next].kind == plan::op::output;
    }
    return returns ? status() : status(errc::invalid_argument, "the graph has no output");
  }

  constexpr int size() const noexcept { return vertices_.size(); }
  constexpr const plan::node& node(int index) const noexcept { return nodes_[index]; }
  constexpr vertex& operator[](int index) noexcept { return vertices_[index]; }
  constexpr const vertex& operator[](int index) const noexcept { return vertices_[index]; }
  /// Each node follows its inputs. A list that was in such an order keeps it.
  constexpr const table<int, Capacity>& order() const noexcept { return order_; }

  /// After a failure: the node at fault or -1, and the name at fault.
  constexpr int culprit() const noexcept { return culprit_; }
  constexpr std::string_view culprit_name() const noexcept { return culprit_name_; }

 private:
  constexpr status blame(int index, const status& failure, std::string_view name = {}) noexcept {
    culprit_ = index;
    culprit_name_ = name.empty() ? nodes_[index].name : name;
    return failure;
  }

  constexpr status link() noexcept {
    table<int, Capacity> by_name;
    TENLAY_TRY(by_name.reserve(size()));
    for (int i = 0; i < size(); ++i) {
      if (const status form = check_node(nodes_[i]); !form.ok()) return blame(i, form);
      if (nodes_[i].kind != plan::op::output) by_name.push(i);
    }
    sort_values(by_name.data(), by_name.size(), [&](int a, int b) {
      const int order = nodes_[a].name.compare(nodes_[b].name);
      return order != 0 ? order < 0 : a < b;
    });
    for (int i = 1; i < by_name.size(); ++i) {
      if (nodes_[by_name[i - 1]].name == nodes_[by_name[i]].name)
        return blame(by_name[i], {errc::invalid_argument, "an earlier node has this name"});
    }
    for (int i = 0; i < size(); ++i) {
      for (std::size_t input = 0; input < nodes_[i].input_count; ++input) {
        const int found = find(by_name, nodes_[i].inputs[input]);
        if (found < 0) return blame(i, {errc::invalid_argument, "no node has this name"}, nodes_[i].inputs[input]);
        vertices_[i].inputs.push(found);
      }
    }
    return {};
  }

  constexpr int find(const table<int, Capacity>& by_name, std::string_view name) const noexcept {
    for (int low = 0, high = by_name.size(); low < high;) {
      const int middle = (low + high) / 2;
      const int order = nodes_[by_name[middle]].name.compare(name);
      if (order == 0) return by_name[middle];
      order < 0 ? low = middle + 1 : high = middle;
    }
    return -1;
  }

  /// Depth first, with a stack of its own since a chain may be long.
  constexpr status sort() noexcept {
    constexpr int done = -1;
    table<int, Capacity> path;
    table<int, Capacity> visits;  // How many of its inputs were followed, while a node is on the path.
    TENLAY_TRY(path.reserve(size()));
    TENLAY_TRY(visits.make(size()));
    TENLAY_TRY(order_.reserve(size()));
    for (int start = 0; start < size(); ++start) {
      if (visits[start] != done) path.push(start);
      while (!path.empty()) {
        const int last = path[path.size() - 1];
        const int input = visits[last]++;
        if (input == vertices_[last].inputs.size()) {
          visits[last] = done;
          order_.push(path.pop());
          continue;
        }
        const int next = vertices_[last].inputs[input];
        if (visits[next] > 0) return blame(next, {errc::invalid_argument, "is on a cycle: it needs its own output"});
        if (visits[next] != done) path.push(next);
      }
    }
    return {};
  }

  const plan::node* nodes_ = nullptr;
  table<vertex, Capacity> vertices_;
  table<int, Capacity> order_;
  int culprit_ = -1;
  std::string_view culprit_name_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

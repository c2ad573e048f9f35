// A network as the lab runs it: the planner's nodes, and how each is quantized.
#pragma once

#include <tenlay/plan.hpp>

#include <deque>
#include <limits>
#include <string>
#include <vector>

namespace lab {

/// What the planner need not know about a node.
struct layer {
  int line = 0;
  std::string operator_name;
  double scale = 1;  ///< With `zero_point`, of an int8 output.
  std::int32_t zero_point = 0;
  double low = -std::numeric_limits<double>::infinity();  ///< The activation's bounds.
  double high = std::numeric_limits<double>::infinity();
};

struct network {
  std::string source;  ///< A file's path or a built-in name.
  std::vector<tenlay::plan::node> nodes;
  std::vector<layer> layers;
  std::deque<std::string> names;  ///< What the nodes' names point to, so a network is moved and never copied.

  const tenlay::plan::node& node(int index) const { return nodes[static_cast<std::size_t>(index)]; }
  const layer& layer_of(int index) const { return layers[static_cast<std::size_t>(index)]; }

  /// The start of a message about a node.
  std::string where(int index) const {
    const std::string line = source + ":" + std::to_string(layer_of(index).line);
    return node(index).name.empty() ? line : line + ": '" + std::string(node(index).name) + "'";
  }
};

/// A built-in network, or else a file. docs/lab.md gives the format.
network read_network(const std::string& source);

/// The file of a built-in network. Empty if there is none of this name.
std::string built_in_text(const std::string& name);

}  // namespace lab

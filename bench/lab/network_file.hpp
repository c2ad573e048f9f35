// A network as its text describes it, before it has weights. docs/lab.md gives the format.
#pragma once

#include <tenlay/net/network.hpp>

#include <deque>
#include <limits>
#include <string>
#include <vector>

namespace lab {

/// What a line says beyond its planner's node.
struct line_settings {
  int line = 0;
  std::string operator_name;
  tenlay::net::scheme scheme{};                           ///< Of an int8 result, if the operator has its own.
  double low = -std::numeric_limits<double>::infinity();  ///< The activation's bounds.
  double high = std::numeric_limits<double>::infinity();
};

struct network_file {
  std::string source;  ///< A file's path or a built-in name.
  std::vector<tenlay::plan::node> nodes;
  std::vector<line_settings> lines;
  std::deque<std::string> names;  ///< What the nodes' names point to, so this is moved and never copied.
};

/// A built-in network, or else a file.
network_file read_network_file(const std::string& source);

/// The file of a built-in network. Empty if there is none of this name.
std::string built_in_text(const std::string& name);

}  // namespace lab

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lab {

struct options {
  std::string network, weights, inputs, outputs, html, target;
  int threads = 1;
  int runs = 0;  ///< 0 to let the network's speed decide.
  bool csv = false, print = false, as_litert = false;
};

/// Also applies `--isa`. Empty if it printed the help.
std::optional<options> parse_options(const std::vector<std::string>& words);

}  // namespace lab

#pragma once

#include <string>
#include <vector>

namespace lab {

struct command_line {
  std::string network, weights, outputs, html, target;
  int threads = 1;
  int runs = 0;  ///< 0 to let the network's speed decide.
  bool csv = false, print = false, help = false;
};

extern const char* const usage;

/// Also applies `--isa`.
command_line parse_command_line(const std::vector<std::string>& words);

}  // namespace lab

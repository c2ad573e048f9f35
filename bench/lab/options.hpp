#pragma once

#include <tenlay/plan/options.hpp>

#include <optional>
#include <string>
#include <vector>

#include "bench/lab/embed/cores.hpp"
#include "support/command_line.hpp"

namespace tenlay {
struct target;
}

namespace lab {

struct options {
  std::string network, weights, inputs, outputs, html;
  const tenlay::target* target = nullptr;  ///< May stay null.
  bool needs_outline = false;
  int threads = 1;
  int runs = 0;  ///< 0 to let the network's speed decide.
  bool csv = false, print = false, as_litert = false;
  const lab::core* core = nullptr;  ///< Null for this machine.
  std::optional<std::int64_t> ram, flash;
};

/// Throws for a name that is no target's.
const tenlay::target& toolchain_named(const std::string& name);

/// Throws for a name that is no strategy's.
tenlay::plan::strategy strategy_named(const std::string& name);

/// Those that say how a model is read.
void add_model_options(support::command_line& line, options& given);

/// Also applies `--isa`. Empty if it printed the help.
std::optional<options> parse_options(const std::vector<std::string>& words);

}  // namespace lab

// What the lab found, and its three forms.
#pragma once

#include <tenlay/delegate/verdict.hpp>

#include <optional>
#include <string>
#include <vector>

#include "bench/lab/timing.hpp"

namespace lab {

struct step_report {
  std::string name;  ///< The layer's, or for a layout copy its tensor's.
  std::string operator_name;
  bool is_copy;
  double microseconds;
  std::optional<tenlay::verdict> verdict;
};

struct strategy_report {
  const trial* ran;
  std::string name;
  timing time;
  std::string inputs, outputs;  ///< Their layouts, as the caller sees them.
  std::vector<step_report> steps;
};

struct report {
  const model* net;
  std::string conditions;  ///< The CPU, the threads and the runs.
  std::string target;      ///< May be empty.
  std::vector<strategy_report> strategies;
  std::string recommendation;
};

report make_report(const model& net, const std::vector<trial>& trials, const std::vector<timing>& times,
                   const std::string& target, int threads);

/// A header, and a row for each strategy. No cell holds the user's text.
std::vector<std::vector<std::string>> comparison(const report& found);

std::string verdict_text(const step_report& step);
std::string fixed(double number, int decimals);

std::string as_text(const report& found);
std::string as_csv(const report& found);
std::string as_html(const report& found);

}  // namespace lab

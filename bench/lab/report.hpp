// What the lab found, and its three forms.
#pragma once

#include <tenlay/delegate/verdict.hpp>

#include <optional>
#include <string>
#include <vector>

#include "bench/lab/timing.hpp"

namespace lab {

struct step_report {
  std::string name;   ///< The layer's, or for a layout copy its tensor's.
  std::string place;  ///< Its line or its node in the model's file, if it has one.
  std::string operator_name;
  bool is_copy;
  double microseconds;
  std::optional<tenlay::verdict> verdict;
};

struct buffer_report {
  std::string name;
  std::string_view kind;  ///< layer, copy, scratch or boundary.
};

struct strategy_report {
  const trial* ran;
  std::string name;
  timing time;
  std::string inputs, outputs;  ///< Their layouts, as the caller sees them.
  std::vector<step_report> steps;
  std::vector<buffer_report> buffers;  ///< One for each of the plan's.
};

struct report {
  const model* net;
  std::string conditions;  ///< The CPU, the threads and the runs.
  std::string target;      ///< May be empty.
  std::vector<strategy_report> strategies;
  std::string recommendation;
  bool was_run;  ///< If not, the times mean nothing.
};

using cells = std::vector<std::vector<std::string>>;

/// A part of the answer. Its rows start with a header, unless there are none.
struct finding {
  std::string title;
  cells rows;
  std::size_t text_columns;  ///< The rest are numbers.
};

/// What follows the recommendation: what cannot run, the slowest layers, the peak of memory, and what the target
/// refuses.
std::vector<finding> findings_of(const report& found);

/// Cut in the middle to a length that suits a table.
std::string shortened(const std::string& name);

/// @param times Empty if nothing was run.
report make_report(const model& net, const std::vector<trial>& trials, const std::vector<timing>& times,
                   const std::string& target, int threads);

/// A header, and a row for each strategy. No cell holds the user's text.
cells comparison(const report& found);

std::string verdict_text(const step_report& step);
std::string fixed(double number, int decimals);

std::string as_text(const finding& part);
std::string as_text(const report& found);
std::string as_csv(const report& found);
std::string as_html(const report& found);

}  // namespace lab

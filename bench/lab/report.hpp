// What the lab found, and its three forms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/lab/emulation.hpp"
#include "bench/lab/options.hpp"
#include "bench/lab/timing.hpp"
#include "bench/lab/verdicts.hpp"

namespace lab {

struct step_report {
  std::string name;   ///< The layer's, or for a layout copy its tensor's.
  std::string place;  ///< Its line or its node in the model's file, if it has one.
  std::string operator_name;
  bool is_copy;
  double cost;  ///< Microseconds, or on a board instructions.
  std::optional<tenlay::verdict> verdict;
};

struct buffer_report {
  std::string name;
  std::string_view kind;  ///< layer, copy, scratch, boundary, ring, or shared.
};

struct strategy_report {
  const placement* ran;
  std::string name;
  timing time;
  std::string inputs, outputs;  ///< Their layouts, as the caller sees them.
  std::vector<step_report> steps;
  std::vector<buffer_report> buffers;  ///< One for each of the plan's.
  board_run on_board{};
  std::optional<bool> fits{};  ///< Within `--ram` and `--flash`, if either was given and that is known.

  /// As a step's.
  double cost() const { return time.median + static_cast<double>(on_board.instructions); }
};

struct report {
  const model* net;
  std::string conditions;          ///< The CPU, the threads and the runs.
  std::optional<verdicts> judged;  ///< Under `--target`.
  std::vector<strategy_report> strategies;
  std::string recommendation;
  bool was_run;  ///< If not, the costs mean nothing.
  const lab::core* core = nullptr;
  std::vector<finding> notices{};  ///< What a reader must see even beside a bare table.

  std::string cost_name() const { return core == nullptr ? "time_us" : "instructions"; }
  std::string cost_text(double cost) const;
  std::string cost_note() const;
};

/// What follows the recommendation: the notices, the slowest layers, the peak of memory, and where the target
/// puts the operators.
std::vector<finding> findings_of(const report& found);

/// Which is the fastest, and which needs the least RAM and at what cost. Nothing if nothing was run.
std::vector<std::string> trade_off(const report& found);

/// That of a model with operators that cannot run.
finding unsupported_operators(const model& net);
/// The tensors that are live when the most are.
finding peak_of_memory(const strategy_report& strategy);

/// With no costs yet.
strategy_report report_on(const placement& ran, const std::optional<verdicts>& judged);

report make_board_report(const std::vector<placement>& placements, const emulation& emulated, const options& given);
/// The columns that a board adds to a row. @param strategy Null for the header.
std::vector<std::string> board_cells(const report& found, const strategy_report* strategy);

/// @param times Empty if nothing was run.
report make_report(const model& net, const std::vector<trial>& trials, const std::vector<timing>& times,
                   const options& given);

/// A header, and a row for each strategy. No cell holds the user's text.
cells comparison(const report& found);

std::string fixed(double number, int decimals);

std::string as_text(const report& found);
std::string as_csv(const report& found);
std::string as_html(const report& found);

}  // namespace lab

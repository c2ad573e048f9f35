// The report's figures in words, as text and as CSV.

#include <tenlay/interop/ostream.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "bench/lab/recommendation.hpp"
#include "bench/lab/report.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using std::to_string;

/// Of the model's operators, and of the strategy's layout copies.
std::string count_with(const report& found, const strategy_report& strategy, tenlay::outcome answer) {
  return to_string(found.judged->count_of(answer) +
                   std::count_if(strategy.steps.begin(), strategy.steps.end(), [&](const step_report& step) {
                     return step.is_copy && step.verdict && step.verdict->outcome() == answer;
                   }));
}

std::string absorbed_sides(const model& subject, const plan::network_plan<>& made) {
  // One that the model's own file declares channels-last needs no advice.
  const auto changes = [&](const plan::boundary& side) {
    return side.absorbed() &&
           subject.network.facts({side.tensor}).caller_axes != tenlay::channels_last_order(side.sizes.size());
  };
  std::string text;
  for (const plan::boundary& side : made.inputs()) {
    if (changes(side))
      text += "  input " + support::printable(side.name) + " has sizes " + tenlay::to_string(side.sizes) +
              ": permute yours by " + tenlay::to_string(side.permutation) + "\n";
  }
  for (const plan::boundary& side : made.outputs()) {
    if (changes(side))
      text += "  output " + support::printable(side.name) + " has sizes " + tenlay::to_string(side.sizes) +
              ": permuted by " + tenlay::to_string(side.permutation) + ", it is the model's\n";
  }
  return text.empty() ? ""
                      : "\nUnder nhwc_io and streamed, whose costs leave out any conversion by the caller:\n" + text;
}

}  // namespace

std::string report::cost_text(double cost) const { return was_run ? fixed(cost, core == nullptr ? 2 : 0) : ""; }

std::string report::cost_note() const {
  return core == nullptr ? "Times are medians, and the spread is between the quartiles."
                         : "Instructions are not cycles: on an M55, a Helium instruction takes two.";
}

cells comparison(const report& found) {
  cells rows{{"strategy", "inputs", "outputs", "transposes", "bytes_moved", "arena_bytes"}};
  const auto extend = [&](const std::vector<std::string>& more) {
    rows.back().insert(rows.back().end(), more.begin(), more.end());
  };
  found.core != nullptr ? extend(board_cells(found, nullptr))
                        : extend({"peak_live_bytes", "greedy_arena_bytes", "time_us", "spread_us"});
  if (found.judged) extend({"rejected", "need_rewriting"});
  for (const strategy_report& next : found.strategies) {
    const plan::network_plan<>& made = next.ran->plan();
    rows.push_back({next.name, next.inputs, next.outputs, to_string(made.copy_count()), to_string(made.bytes_moved()),
                    to_string(made.arena_bytes())});
    found.core != nullptr ? extend(board_cells(found, &next))
                          : extend({to_string(made.peak_live_bytes()), to_string(next.ran->greedy_arena_bytes()),
                                    found.cost_text(next.time.median), found.cost_text(next.time.spread)});
    if (found.judged)
      extend({count_with(found, next, tenlay::outcome::rejected),
              count_with(found, next, tenlay::outcome::needs_rewriting)});
  }
  return rows;
}

std::string fixed(double number, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

std::string as_text(const report& found) {
  std::string text =
      found.net->source + " on " + found.conditions + "\n\nRecommendation: " + found.recommendation + "\n\n";
  for (const finding& next : findings_of(found)) text += as_text(next) + "\n";
  text += aligned(comparison(found), 3);
  if (found.was_run) text += "\nAll give the same output. " + found.cost_note() + "\n";
  text += absorbed_sides(*found.net, found.strategies.back().ran->plan());
  if (found.judged) text += "\n" + as_text(found.judged->every_operator());
  return text + "\n";
}

std::vector<std::string> trade_off(const report& found) {
  if (!found.was_run) return {};
  std::vector<candidate> all;
  for (const strategy_report& next : found.strategies)
    all.push_back({next.name, next.cost(), next.time.spread, next.ran->plan().arena_bytes()});
  std::stable_sort(all.begin(), all.end(), [](const candidate& a, const candidate& b) { return a.median < b.median; });
  const std::vector<candidate> tied = fastest_of(all);
  const candidate& fastest = all[0];
  const std::vector<candidate> smallest = fastest_of(with_least_arena(all));
  const bool on_board = found.core != nullptr;
  std::string quick = "Fastest: " + fastest.name + ", at " + found.cost_text(fastest.median) +
                      (on_board ? " instructions" : " us") + " in " + to_string(fastest.arena_bytes) + " bytes.";
  if (tied.size() > 1)
    quick += (on_board ? " As fast: " : " Within the spread: ") + listed({tied.begin() + 1, tied.end()}) + ".";
  if (smallest[0].arena_bytes == fastest.arena_bytes) return {quick, "Least RAM: the same."};
  const double share = static_cast<double>(smallest[0].arena_bytes) / static_cast<double>(fastest.arena_bytes);
  return {quick, "Least RAM: " + listed(smallest) + ", in " + to_string(smallest[0].arena_bytes) + " bytes. That is " +
                     fixed(100 * share, 0) + "% as much, for " + fixed(smallest[0].median / fastest.median, 2) +
                     (on_board ? " times the instructions." : " times the time.")};
}

std::string as_csv(const report& found) {
  std::string text;
  for (const auto& row : comparison(found)) {
    for (const std::string& cell : row) text += cell + ",";
    text.back() = '\n';
  }
  return text;
}

}  // namespace lab

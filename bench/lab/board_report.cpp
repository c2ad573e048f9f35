// What the lab says about a board: what each strategy costs there, and whether it fits.
#include <algorithm>
#include <numeric>

#include "bench/lab/recommendation.hpp"
#include "bench/lab/report.hpp"

namespace lab {
namespace {

using std::to_string;

/// Without a run, the least that it can be.
std::int64_t ram_of(const strategy_report& strategy) {
  return strategy.ran->plan().arena_bytes() + strategy.on_board.stack_bytes;
}

std::int64_t excess(std::int64_t needed, std::optional<std::int64_t> limit) {
  return limit ? std::max<std::int64_t>(needed - *limit, 0) : 0;
}

std::int64_t excess_of(const strategy_report& strategy, const options& given) {
  return excess(ram_of(strategy), given.ram) + excess(strategy.on_board.flash_bytes, given.flash);
}

finding largest_weights(const strategy_report& strategy) {
  const std::vector<board_step>& steps = strategy.on_board.steps;
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return steps[a].weight_bytes > steps[b].weight_bytes; });
  cells rows{{"layer", "operator", "weight_bytes"}};
  for (const std::size_t i : order) {
    if (rows.size() > 6 || steps[i].weight_bytes == 0) break;
    rows.push_back(
        {shortened(strategy.steps[i].name), strategy.steps[i].operator_name, to_string(steps[i].weight_bytes)});
  }
  return {"Shrink the layers with the most weights.", rows, 2};
}

void explain_fit(report& found, const options& given) {
  const strategy_report& nearest =
      *std::min_element(found.strategies.begin(), found.strategies.end(), [&](auto& a, auto& b) {
        return std::pair(excess_of(a, given), a.on_board.instructions) <
               std::pair(excess_of(b, given), b.on_board.instructions);
      });
  const auto account = [&](const char* what, std::int64_t needed, std::int64_t limit) {
    const std::string spare =
        needed > limit ? to_string(needed - limit) + " too many" : to_string(limit - needed) + " to spare";
    return std::string(what) + (found.was_run ? " take " : " take over ") + to_string(needed) + " of " +
           to_string(limit) + " bytes under " + nearest.name + (found.was_run ? ": " + spare + "." : ".");
  };
  const std::string ram = given.ram ? account("The arena and the stack", ram_of(nearest), *given.ram) : "";
  const std::string flash =
      given.flash ? account("The code and the constants", nearest.on_board.flash_bytes, *given.flash) : "";
  if (nearest.fits.value_or(false))
    found.notices.push_back({"It fits. " + ram + (ram.empty() ? "" : " ") + flash, {}, 0});
  if (excess(ram_of(nearest), given.ram) > 0) {
    finding& peak = found.notices.emplace_back(peak_of_memory(nearest));
    peak.title = "It does not fit in RAM. " + ram + " " + peak.title + " Shrink these tensors.";
  }
  if (excess(nearest.on_board.flash_bytes, given.flash) > 0) {
    finding& weights = found.notices.emplace_back(largest_weights(nearest));
    weights.title = "It does not fit in flash. " + flash + " " + weights.title;
  }
}

std::string recommend_for_board(const report& found) {
  std::vector<candidate> all;
  for (const strategy_report& next : found.strategies) {
    if (next.fits.value_or(true)) all.push_back({next.name, next.cost(), 0, next.ran->plan().arena_bytes()});
  }
  if (all.empty()) return "none. No strategy fits.";
  if (!found.was_run)
    return all.size() == 1 ? all[0].name + ", since no other fits. Nothing was run." : recommend_by_arena(all);
  const std::size_t given = all.size();
  all = with_least_arena(fastest_of(all));
  if (all.size() == found.strategies.size()) return "none. All take as many instructions, and as much RAM.";
  return (all.size() == 1 ? "" : "any of ") + listed(all) + ", for the fewest instructions" +
         (given < found.strategies.size() ? " of those that fit." : ".");
}

}  // namespace

report make_board_report(const std::vector<placement>& placements, const emulation& emulated, const options& given) {
  const model& subject = placements[0].subject();
  const std::string how = emulated.was_run ? "g++ -O2, counted by QEMU's " + std::string(given.core->board) : "not run";
  report found{&subject,
               "a Cortex-M" + std::string(given.core->name + 1) + "; " + how,
               verdicts_on(subject, given.target),
               {},
               {},
               emulated.was_run,
               given.core};
  for (const placement& placed : placements) {
    const board_run& ran = emulated.runs[found.strategies.size()];
    strategy_report& next = found.strategies.emplace_back(report_on(placed, found.judged));
    next.on_board = ran;
    for (std::size_t i = 0; i < ran.steps.size(); ++i)
      next.steps[i].cost = static_cast<double>(ran.steps[i].instructions);
    if ((given.ram || given.flash) && (found.was_run || excess_of(next, given) > 0))
      next.fits = excess_of(next, given) == 0;
  }
  if (!subject.unsupported().empty()) found.notices.push_back(unsupported_operators(subject));
  if (!emulated.missing_packages.empty())
    found.notices.push_back({"Nothing was run, so only the arena is known. For the rest, install Debian's" +
                                 emulated.missing_packages + ".",
                             {},
                             0});
  explain_fit(found, given);
  found.recommendation = recommend_for_board(found);
  return found;
}

std::vector<std::string> board_cells(const report& found, const strategy_report* strategy) {
  std::vector<std::string> row{"stack_bytes", "flash_bytes", "code_bytes", "instructions", "fits"};
  if (strategy != nullptr) {
    const board_run& ran = strategy->on_board;
    const auto figure = [&](std::int64_t number) { return found.was_run ? to_string(number) : ""; };
    row = {figure(ran.stack_bytes), figure(ran.flash_bytes), figure(ran.code_bytes), figure(ran.instructions),
           !strategy->fits   ? ""
           : *strategy->fits ? "yes"
                             : "no"};
  }
  if (std::none_of(found.strategies.begin(), found.strategies.end(), [](auto& next) { return next.fits.has_value(); }))
    row.pop_back();
  return row;
}

}  // namespace lab

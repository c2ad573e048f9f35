#include "bench/lab/report.hpp"

#include <tenlay/interop/ostream.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "bench/cpu_name.hpp"
#include "bench/lab/recommendation.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using std::to_string;

/// A legacy output keeps N,C,H,W sizes, and says by its dim order that it is channels-last.
std::string layouts_of(plan::list<plan::boundary> sides) {
  std::vector<std::string> kinds;
  for (const plan::boundary& side : sides) {
    const bool ordered = side.order != tenlay::contiguous_order(side.order.size());
    const char* const plain = side.sizes.size() == 4 ? "nchw" : "contiguous";
    const std::string kind = side.absorbed() ? "nhwc" : ordered ? "channels_last" : plain;
    if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) kinds.push_back(kind);
  }
  std::string text;
  for (const std::string& kind : kinds) text += (text.empty() ? "" : "+") + kind;
  return text.empty() ? "none" : text;
}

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

std::vector<buffer_report> buffers_of(const placement& placed) {
  const model& subject = placed.subject();
  const plan::network_plan<>& made = placed.plan();
  std::vector<buffer_report> buffers(static_cast<std::size_t>(made.buffers().size()));
  const auto label = [&](int index, std::string_view kind, const std::string& name) {
    if (index != plan::none) buffers[static_cast<std::size_t>(index)] = {support::printable(name), kind};
  };
  for (const plan::step& step : made.steps()) {
    const std::string name(subject.node(step.node).name);
    const plan::planned_tensor& output = made.tensors()[step.output];
    const bool is_copy = step.kind == plan::op::layout_copy;
    const bool is_part =
        made.buffers()[output.buffer].bytes >= tenlay::detail::bytes_of(output.sizes, output.type) + placed.alignment();
    label(output.buffer, is_copy ? "copy" : "layer",
          (is_part   ? "concatenation with "
           : is_copy ? "copy of "
                     : "") +
              name);
    label(step.scratch, "scratch", "scratch of " + name);
    if (const std::int64_t rows = made.buffers()[output.buffer].ring_rows; rows != 0)
      label(output.buffer, "ring", to_string(rows) + " of " + to_string(output.sizes[2]) + " rows of " + name);
  }
  for (const auto& sides : {made.inputs(), made.outputs()}) {
    for (const plan::boundary& side : sides)
      label(made.tensors()[side.tensor].buffer, "boundary", std::string(side.name));
  }
  for (const plan::streamed_run& run : made.runs()) {
    const auto name_of = [&](int buffer) { return buffers[static_cast<std::size_t>(buffer)].name; };
    if (run.growing == plan::none) {
      label(run.work, "scratch", "scratch of a streamed run");
    } else {
      label(run.work, "shared", name_of(run.growing) + " growing into " + name_of(run.shrinking) + ", and scratch");
    }
  }
  return buffers;
}

std::string operator_of(const model& subject, const plan::step& step) {
  const tenlay::net::layer layer = subject.network.layers()[step.node];
  if (step.kind == plan::op::layout_copy) return "layout copy";
  if (const auto* const unknown = layer.as<tenlay::net::opaque>()) return support::printable(unknown->operator_name);
  return layer.kind() == nullptr ? "reshape" : std::string(layer.kind()->name);
}

}  // namespace

strategy_report report_on(const placement& ran, const std::optional<verdicts>& judged) {
  const model& subject = ran.subject();
  const plan::network_plan<>& made = ran.plan();
  strategy_report found{&ran,
                        std::string(name_of(ran.strategy())),
                        {},
                        layouts_of(made.inputs()),
                        layouts_of(made.outputs()),
                        {},
                        buffers_of(ran)};
  for (const plan::step& step : made.steps()) {
    const int origin = subject.network.facts({step.node}).origin;
    found.steps.push_back({support::printable(subject.node(step.node).name), origin < 0 ? "" : to_string(origin),
                           operator_of(subject, step), step.kind == plan::op::layout_copy, 0,
                           judged ? judged->on(made, step) : std::nullopt});
  }
  return found;
}

report make_report(const model& net, const std::vector<trial>& trials, const std::vector<timing>& times,
                   const options& given) {
  const int threads = given.threads;
  const bool was_run = !times.empty();
  report found{&net,
               bench::cpu_name() + "; ISA limit " + std::string(name_of(tenlay::isa_limit())) + "; " +
                   to_string(threads) + (threads == 1 ? " thread; " : " threads; ") +
                   (was_run ? to_string(times[0].runs) + " runs of each" : "not run"),
               verdicts_on(net, given.target),
               {},
               {},
               was_run};
  std::vector<candidate> candidates;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    strategy_report& next = found.strategies.emplace_back(report_on(trials[i], found.judged));
    if (was_run) next.time = times[i];
    for (std::size_t step = 0; step < next.time.steps.size(); ++step) next.steps[step].cost = next.time.steps[step];
    candidates.push_back({next.name, next.time.median, next.time.spread, trials[i].plan().arena_bytes()});
  }
  if (!was_run) found.notices.push_back(unsupported_operators(net));
  found.recommendation = was_run ? recommend(candidates, times[0].runs) : recommend_by_arena(candidates);
  return found;
}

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

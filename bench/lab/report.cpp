#include "bench/lab/report.hpp"

#include <algorithm>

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
  return kinds.empty() ? "none" : support::joined(kinds, "+");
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

}  // namespace lab

// The few things that a report leads with.
#include <tenlay/interop/ostream.hpp>

#include <algorithm>
#include <map>
#include <numeric>

#include "bench/lab/report.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using std::to_string;

constexpr std::size_t most_rows = 6;

/// The first that the recommendation names, or else the library's default.
const strategy_report& featured(const report& found) {
  const auto mention = [&](const strategy_report& next) {
    return std::pair(found.recommendation.find(next.name), next.ran->strategy() != tenlay::net::usual_options.strategy);
  };
  return *std::min_element(found.strategies.begin(), found.strategies.end(),
                           [&](auto& a, auto& b) { return mention(a) < mention(b); });
}

finding slowest_layers(const report& found, const strategy_report& strategy) {
  std::vector<step_report> steps = strategy.steps;
  std::stable_sort(steps.begin(), steps.end(), [](auto& a, auto& b) { return a.cost > b.cost; });
  std::map<std::string, double> by_operator;
  double total = 1e-9;
  for (const step_report& step : steps) by_operator[step.operator_name] += step.cost, total += step.cost;
  const auto share = [&](double cost) { return fixed(100 * cost / total, 1) + "%"; };

  cells layers{{found.net->place_header(), "layer", "operator", found.cost_name(), "share"}};
  steps.resize(std::min(steps.size(), most_rows));
  for (const step_report& step : steps)
    layers.push_back(
        {step.place, shortened(step.name), step.operator_name, found.cost_text(step.cost), share(step.cost)});
  std::vector<std::pair<std::string, double>> operators(by_operator.begin(), by_operator.end());
  std::stable_sort(operators.begin(), operators.end(), [](auto& a, auto& b) { return a.second > b.second; });
  std::string shares;
  for (const auto& [name, cost] : operators) shares += (shares.empty() ? "" : ", ") + name + " " + share(cost);
  return {"The slowest layers under " + strategy.name + ". By operator: " + shares + ".", layers, 3};
}

}  // namespace

finding unsupported_operators(const model& net) {
  const std::vector<int> nodes = net.unsupported();
  cells rows{{"node", "operator", "output", "reason"}};
  for (const int node : nodes) {
    const auto& layer = *net.network.layers()[node].as<tenlay::net::opaque>();
    rows.push_back({to_string(net.network.facts({node}).origin), support::printable(layer.operator_name),
                    shortened(support::printable(net.node(node).name)), tenlay::to_string(layer.reason)});
  }
  return {"Nothing was run, because tenlay cannot run " + to_string(nodes.size()) +
              " of the model's operators. The plans take each as opaque, with the sizes that the file gives and no "
              "scratch.",
          rows, 4};
}

finding peak_of_memory(const strategy_report& strategy) {
  const plan::network_plan<>& made = strategy.ran->plan();
  std::vector<std::int64_t> live(strategy.steps.size() + 3);
  const auto room_for = [&](const plan::buffer& next) {
    return tenlay::detail::round_up(next.bytes, strategy.ran->alignment());
  };
  for (const plan::buffer& next : made.buffers()) {
    live[static_cast<std::size_t>(next.first)] += room_for(next);
    live[static_cast<std::size_t>(next.last) + 1] -= room_for(next);
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  const auto peak =
      static_cast<int>(std::max_element(live.begin() + (strategy.steps.empty() ? 0 : 1), live.end()) - live.begin());

  std::vector<std::pair<std::int64_t, std::string>> held;
  for (int i = 0; i < made.buffers().size(); ++i) {
    const plan::buffer& next = made.buffers()[i];
    if (next.bytes > 0 && next.first <= peak && peak <= next.last)
      held.emplace_back(room_for(next), strategy.buffers[static_cast<std::size_t>(i)].name);
  }
  std::stable_sort(held.begin(), held.end(), [](auto& a, auto& b) { return a.first > b.first; });
  while (held.size() > 2 * most_rows) {
    const std::int64_t last = held.back().first;
    held.pop_back();
    held.back() = {held.back().first + last, "all the smaller ones"};
  }
  cells rows{{"tensor", "bytes"}};
  for (const auto& [bytes, name] : held) rows.push_back({shortened(name), to_string(bytes)});
  const bool in_a_step = peak >= 1 && peak <= made.steps().size();
  return {"The peak of memory under " + strategy.name + " is " + to_string(live[static_cast<std::size_t>(peak)]) +
              " bytes" +
              (in_a_step ? ", while '" + shortened(strategy.steps[static_cast<std::size_t>(peak) - 1].name) + "' runs."
                         : "."),
          rows, 1};
}

std::vector<finding> findings_of(const report& found) {
  const strategy_report& strategy = featured(found);
  std::vector<finding> all = found.notices;
  if (found.was_run && !strategy.steps.empty()) all.push_back(slowest_layers(found, strategy));
  const finding peak = peak_of_memory(strategy);
  if (std::none_of(all.begin(), all.end(), [&](const finding& next) { return next.rows == peak.rows; }))
    all.push_back(peak);
  for (const strategy_report& next : found.strategies) {
    if (!found.judged || next.ran->strategy() != plan::strategy::explicit_layout) continue;
    for (finding& summary : found.judged->summaries(next.ran->plan())) all.push_back(std::move(summary));
  }
  return all;
}

}  // namespace lab

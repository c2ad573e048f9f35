#include "bench/lab/limits.hpp"

#include <tenlay/plan.hpp>

#include <algorithm>

#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {

namespace plan = tenlay::plan;
using tenlay::dims;
using tenlay::detail::saturating_count;

void check_limits(const model& from, plan::list<plan::node> nodes, const std::function<int(int)>& origin_of) {
  constexpr std::int64_t most_weights = std::int64_t{1} << 30;
  constexpr std::int64_t most_multiply_adds = std::int64_t{1} << 40;
  const auto where = [&](int index) {
    return from.where(index == plan::none ? plan::none : origin_of(index), nodes[index].name);
  };
  const plan::network_plan<> shapes(nodes.begin(), static_cast<std::size_t>(nodes.size()),
                                    {plan::strategy::fused, plan::memory_planner::greedy});
  const bool is_own_name = shapes.culprit_name() == nodes[shapes.culprit()].name;
  support::must(
      shapes.status(),
      where(shapes.culprit()) + (is_own_name ? "" : ": reads '" + support::printable(shapes.culprit_name()) + "'"));
  check_arena(from, shapes.peak_live_bytes());

  std::int64_t weights = 0;
  std::int64_t multiply_adds = 0;
  const auto count = [&](int index, std::int64_t own, std::int64_t each) {
    const std::int64_t outputs = saturating_count(shapes.tensors()[index].sizes);
    if ((weights += std::min(own, 2 * most_weights)) > most_weights)
      throw std::runtime_error(where(index) + ": the lab takes at most 2^30 weights in all");
    if ((multiply_adds += std::min(saturating_count({outputs, each}), 2 * most_multiply_adds)) > most_multiply_adds)
      throw std::runtime_error(where(index) + ": the lab takes at most 2^40 multiply-adds in all");
  };
  for (int i = 0; i < nodes.size(); ++i) {
    if (nodes[i].kind == plan::op::constant) count(i, saturating_count(nodes[i].numbers), 1);
  }
  for (const plan::step& step : shapes.steps()) {
    const plan::node& node = nodes[step.node];
    const bool has_weights = node.kind == plan::op::conv || node.kind == plan::op::linear;
    const std::int64_t own =
        has_weights ? saturating_count(weight_sizes(node, shapes.tensors()[step.inputs[0]].sizes)) : 0;
    count(step.node, own, has_weights ? own / node.channels : node.pool.kernel.height * node.pool.kernel.width);
  }
}

void check_arena(const model& from, std::int64_t bytes) {
  if (bytes > std::int64_t{1} << 31)
    throw std::runtime_error(from.source + ": needs " + std::to_string(bytes) +
                             " bytes of arena, and the lab takes at most 2 GiB");
}

dims weight_sizes(const plan::node& node, const dims& input) {
  if (node.kind == plan::op::linear) return {node.channels, input[input.size() - 1]};
  const dims sizes{node.channels, input[1] / node.conv.groups, node.kernel.height, node.kernel.width};
  return input.size() == 3 && node.kernel.height == 1 ? dims{sizes[0], sizes[1], sizes[3]} : sizes;
}

}  // namespace lab

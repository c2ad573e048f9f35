#include "bench/lab/limits.hpp"

#include <tenlay/net/layers/float_products.hpp>
#include <tenlay/net/layers/matmul.hpp>
#include <tenlay/plan.hpp>

#include <algorithm>
#include <stdexcept>

namespace lab {

namespace plan = tenlay::plan;
using tenlay::dims;
using tenlay::detail::saturating_count;

namespace {

/// O,I,H,W, or O,I,K for a 1-D convolution, or out,in.
dims weight_sizes(const plan::node& node, const dims& input) {
  if (node.kind == plan::op::linear) return {node.channels, input[input.size() - 1]};
  const dims sizes{node.channels, input[1] / node.conv.groups, node.kernel.height, node.kernel.width};
  return input.size() == 3 && node.kernel.height == 1 ? dims{sizes[0], sizes[1], sizes[3]} : sizes;
}

}  // namespace

void check_limits(const model& subject) {
  constexpr std::int64_t most_weights = std::int64_t{1} << 30;
  constexpr std::int64_t most_multiply_adds = std::int64_t{1} << 40;
  const tenlay::net::network& network = subject.network;
  const plan::network_plan<> shapes(network.nodes().begin(), static_cast<std::size_t>(network.nodes().size()),
                                    {plan::strategy::fused, plan::memory_planner::greedy, 16, true});
  subject.must(shapes.status().at_node(shapes.culprit()));
  check_arena(subject, shapes.peak_live_bytes());

  std::int64_t weights = 0;
  std::int64_t multiply_adds = 0;
  for (int i = 0; i < network.nodes().size(); ++i) {
    const plan::node& node = subject.node(i);
    const dims& input = network.facts(network.facts({i}).inputs[0]).sizes;
    const std::int64_t outputs = saturating_count(network.facts({i}).sizes);
    std::int64_t own = node.kind == plan::op::constant ? outputs : 0;
    const tenlay::net::layer layer = network.layers()[i];
    const bool is_matmul = layer.as<tenlay::net::matmul>() != nullptr || layer.as<tenlay::net::matmul_f32>() != nullptr;
    std::int64_t each = is_matmul ? input[input.size() - 1] : node.pool.kernel.height * node.pool.kernel.width;
    if (node.channels > 0) {
      own = saturating_count(weight_sizes(node, input));
      each = own / node.channels;
    }
    const auto refusal = [&](const char* limit) {
      return std::runtime_error(subject.where(network.facts({i}).origin, node.name) + ": the lab takes at most " +
                                limit + " in all");
    };
    if ((weights += std::min(own, 2 * most_weights)) > most_weights) throw refusal("2^30 weights");
    if ((multiply_adds += std::min(saturating_count({outputs, each}), 2 * most_multiply_adds)) > most_multiply_adds)
      throw refusal("2^40 multiply-adds");
  }
}

void check_arena(const model& subject, std::int64_t bytes) {
  if (bytes > std::int64_t{1} << 31)
    throw std::runtime_error(subject.source + ": needs " + std::to_string(bytes) +
                             " bytes of arena, and the lab takes at most 2 GiB");
}

}  // namespace lab

#include "bench/lab/trial.hpp"

#include <tenlay/ops/copy.hpp>

#include "examples/support/must.hpp"

namespace lab {

namespace plan = tenlay::plan;
using support::must;

namespace {

constexpr std::int64_t cache_line = 64;

const node_operator& at(const std::vector<node_operator>& operators, int node) {
  return operators[static_cast<std::size_t>(node)];
}

/// Operators only read it.
void* constant_data(const node_operator& constant) { return const_cast<void*>(constant.values.view().data()); }

std::int64_t greedy_size(plan::list<plan::buffer> planned) {
  std::vector<plan::buffer> buffers(planned.begin(), planned.end());
  return must(plan::place_buffers(buffers.data(), buffers.size(), plan::memory_planner::greedy, cache_line)).bytes;
}

}  // namespace

plan::network_plan<> plan_nodes(const network& net, const std::vector<plan::node>& nodes, const plan::options& chosen) {
  plan::network_plan<> made(nodes.data(), nodes.size(), chosen);
  if (made.culprit() == plan::none) {
    must(made.status(), net.source);
    return made;
  }
  const bool is_own_name = made.culprit_name() == net.node(made.culprit()).name;
  throw std::runtime_error(net.where(made.culprit()) +
                           (is_own_name ? "" : ": reads '" + std::string(made.culprit_name()) + "'") + ": " +
                           tenlay::to_string(made.status()));
}

template <class Place>
void trial::make_calls(Place place) {
  const auto view_of = [&](int index) {
    const plan::planned_tensor& tensor = plan_.tensors()[index];
    void* const data = tensor.buffer == plan::none ? constant_data(at(*operators_, tensor.node)) : place(tensor.buffer);
    return must(tenlay::any_view::from_dim_order(data, tensor.type, tensor.sizes, tensor.order()));
  };
  calls_.clear();
  for (const plan::step& step : plan_.steps()) {
    call& next = calls_.emplace_back(call{{}, view_of(step.output), {}, threads_});
    for (int i = 0; i < step.input_count; ++i) next.inputs.emplace_back(view_of(step.inputs[i]));
    if (step.scratch != plan::none)
      next.memory = {place(step.scratch), static_cast<std::size_t>(plan_.buffers()[step.scratch].bytes)};
  }
}

trial::trial(const network& net, const std::vector<node_operator>& operators, plan::strategy strategy,
             const tenlay::executor& threads)
    : net_(&net),
      operators_(&operators),
      strategy_(strategy),
      threads_(threads),
      plan_(plan_nodes(net, net.nodes, {strategy, plan::memory_planner::greedy})) {
  // Scratch depends on the layouts. Its queries look at views, but at none of their elements.
  alignas(cache_line) static std::byte nowhere;
  make_calls([](int /*buffer*/) { return &nowhere; });
  std::vector<plan::node> nodes = net.nodes;
  auto arguments = calls_.begin();
  for (const plan::step& step : plan_.steps()) {
    const auto& query = at(operators, step.node).scratch_bytes;
    if (step.kind != plan::op::layout_copy && query)
      nodes[static_cast<std::size_t>(step.node)].scratch_bytes = static_cast<std::int64_t>(query(*arguments));
    ++arguments;
  }
  plan_ = plan_nodes(net, nodes, {strategy, plan::memory_planner::search, cache_line});
  greedy_arena_bytes_ = greedy_size(plan_.buffers());
}

void trial::bind(std::byte* arena) {
  arena_ = arena;
  make_calls([&](int buffer) { return arena + plan_.buffers()[buffer].offset; });
}

void trial::load_inputs() const {
  for (const plan::boundary& input : plan_.inputs())
    must(tenlay::copy(at(*operators_, input.tensor).values, must(input.model_view(arena_ + input.offset))));
}

void trial::run_step(int index) const {
  const plan::step& step = plan_.steps()[index];
  const call& arguments = calls_[static_cast<std::size_t>(index)];
  const tenlay::status ran = step.kind == plan::op::layout_copy
                                 ? tenlay::copy(arguments.inputs[0], arguments.output, threads_)
                                 : at(*operators_, step.node).run(arguments);
  if (!ran.ok()) must(ran, net_->where(step.node));
}

void trial::run() const {
  for (int i = 0; i < plan_.steps().size(); ++i) run_step(i);
}

std::vector<tenlay::any_tensor> trial::outputs() const {
  std::vector<tenlay::any_tensor> all;
  for (const plan::boundary& output : plan_.outputs()) {
    void* const data = output.offset < 0 ? constant_data(at(*operators_, plan_.tensors()[output.tensor].node))
                                         : arena_ + output.offset;
    must(tenlay::copy(must(output.model_view(data)), all.emplace_back(make_tensor(output.type, output.model_sizes()))));
  }
  return all;
}

}  // namespace lab

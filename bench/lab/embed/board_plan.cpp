#include "bench/lab/embed/board_plan.hpp"

#include <algorithm>

#include "bench/lab/embed/convolutions.hpp"
#include "bench/lab/limits.hpp"

namespace lab {

namespace net = tenlay::net;
namespace plan = tenlay::plan;

placement place_on_board(const model& subject, plan::strategy strategy, const core* target, std::int64_t budget_bytes) {
  if (const int node = subject.first_on_floats(); node != plan::none) {
    throw std::runtime_error(subject.where(subject.network.facts({node}).origin, subject.node(node).name) +
                             ": computes on floats, and firmware is made only of int8 layers: quantize the model");
  }
  std::int64_t alignment = 4;
  for (int i = 0; i < subject.network.nodes().size(); ++i)
    alignment = std::max<std::int64_t>(alignment, size_of(subject.network.facts({i}).type));
  const plan::options chosen{strategy, plan::memory_planner::search, alignment, true, budget_bytes};
  auto planned = net::planned_network::create(
      subject.network, subject.network.nodes(), chosen, 1,
      [&](plan::list<plan::planned_tensor> tensors, const plan::step& step, const plan::call& rows) {
        return tenlay::detail::ask_about(subject.network, tensors, step, rows, {}, [&](const net::call& with) {
          return board_scratch_bytes(subject.network.layers()[step.node], with, target == nullptr || target->widens);
        });
      });
  subject.must(planned.status());
  check_arena(subject, planned->details().arena_bytes());
  return {subject, chosen, *std::move(planned)};
}

}  // namespace lab

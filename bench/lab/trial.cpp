#include "bench/lab/trial.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;
namespace plan = tenlay::plan;

placement place_here(const model& subject, const net::runner& operators, plan::strategy strategy,
                     const tenlay::executor& threads) {
  plan::options chosen = net::usual_options;
  chosen.strategy = strategy;
  auto planned = net::plan_network(subject.network, operators, chosen, threads);
  subject.must(planned.status());
  return {subject, chosen, *std::move(planned)};
}

}  // namespace

trial::trial(const model& subject, const net::runner& operators, plan::strategy strategy,
             const tenlay::executor& threads)
    : placement(place_here(subject, operators, strategy, threads)), runner_(&operators), threads_(threads) {}

void trial::run_call(int index, tenlay::scratch arena) const {
  subject().must(runner_->run_calls(planned(), index, index + 1, arena, threads_));
}

void trial::run(tenlay::scratch arena) const { subject().must(runner_->run(planned(), arena, threads_)); }

std::vector<tenlay::any_tensor> trial::run_once() const {
  tenlay::any_tensor arena = make_arena();
  load_inputs(as_arena(arena));
  run(as_arena(arena));
  return outputs(as_arena(arena));
}

}  // namespace lab

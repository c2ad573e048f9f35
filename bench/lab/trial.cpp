#include "bench/lab/trial.hpp"

#include "support/stopwatch.hpp"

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
             const tenlay::openmp_pool& pool)
    : placement(place_here(subject, operators, strategy, pool)), runner_(&operators), pool_(pool) {}

std::vector<double> trial::time_calls(tenlay::scratch arena) const {
  const net::schedule calls = planned();
  std::vector<double> times(static_cast<std::size_t>(calls.calls.size()));
  tenlay::status outcome;
  pool_.with_team([&](const tenlay::executor& team) {
    for (int i = 0; i < calls.calls.size() && outcome.ok(); ++i)
      times[static_cast<std::size_t>(i)] =
          support::microseconds([&] { outcome = runner_->run_calls(calls, i, i + 1, arena, team); });
  });
  subject().must(outcome);
  return times;
}

void trial::run(tenlay::scratch arena) const {
  tenlay::status outcome;
  pool_.with_team([&](const tenlay::executor& team) { outcome = runner_->run(planned(), arena, team); });
  subject().must(outcome);
}

std::vector<tenlay::any_tensor> trial::run_once() const {
  tenlay::any_tensor arena = make_arena();
  load_inputs(as_arena(arena));
  run(as_arena(arena));
  return outputs(as_arena(arena));
}

}  // namespace lab

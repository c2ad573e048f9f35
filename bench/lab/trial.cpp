#include "bench/lab/trial.hpp"

#include "bench/lab/values.hpp"
#include "support/must.hpp"

namespace lab {

namespace net = tenlay::net;
namespace plan = tenlay::plan;
using support::must;

trial::trial(const model& subject, const net::runner& operators, plan::strategy strategy,
             const tenlay::executor& threads)
    : model_(&subject), runner_(&operators), strategy_(strategy), threads_(threads) {
  plan::options chosen = net::usual_options;
  chosen.strategy = strategy;
  auto planned = net::plan_network(subject.network, operators, chosen, threads);
  subject.must(planned.status());
  planned_ = *std::move(planned);
}

std::int64_t trial::greedy_arena_bytes() const {
  std::vector<plan::buffer> buffers(plan().buffers().begin(), plan().buffers().end());
  return must(plan::place_buffers(buffers.data(), buffers.size(), plan::memory_planner::greedy,
                                  net::usual_options.alignment))
      .bytes;
}

void trial::load_inputs() const {
  int index = 0;
  for (const tenlay::any_tensor& values : model_->inputs)
    must(tenlay::copy(values, must(planned_.input(index++, arena_))));
}

void trial::run_step(int index) const {
  model_->must(runner_->run_steps(planned_, index, index + 1, arena_, threads_));
}

void trial::run() const { model_->must(runner_->run(planned_, arena_, threads_)); }

std::vector<tenlay::any_tensor> trial::outputs() const {
  std::vector<tenlay::any_tensor> all;
  for (int i = 0; i < plan().outputs().size(); ++i) {
    const tenlay::any_const_view found = must(planned_.output(i, arena_));
    must(tenlay::copy(found, all.emplace_back(make_tensor(found.dtype(), found.sizes()))));
  }
  return all;
}

}  // namespace lab

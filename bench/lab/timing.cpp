#include "bench/lab/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "support/stopwatch.hpp"

namespace lab {
namespace {

using clock = std::chrono::steady_clock;
using samples = std::vector<double>;

double quartile(samples& times, std::size_t which) {
  const auto place = times.begin() + static_cast<std::ptrdiff_t>(((times.size() - 1) * which + 2) / 4);
  std::nth_element(times.begin(), place, times.end());
  return *place;
}

double time_run(const trial& next, tenlay::scratch arena) {
  next.load_inputs(arena);
  return support::microseconds([&] { next.run(arena); });
}

void time_steps(const trial& next, tenlay::scratch arena, std::vector<samples>& steps) {
  steps.resize(static_cast<std::size_t>(next.plan().steps().size()));
  next.load_inputs(arena);
  for (samples& step : steps) step.push_back(0);
  const samples times = next.time_calls(arena);
  std::size_t index = 0;
  for (const tenlay::net::scheduled_call& call : next.planned().scheduled().calls)
    steps[static_cast<std::size_t>(call.step)].back() += times[index++];
}

}  // namespace

std::vector<timing> measure(const std::vector<trial>& trials, int runs) {
  const auto by_size = [](const trial& a, const trial& b) {
    return a.planned().scratch_bytes() < b.planned().scratch_bytes();
  };
  tenlay::any_tensor memory = std::max_element(trials.begin(), trials.end(), by_size)->make_arena();
  const tenlay::scratch arena = as_arena(memory);

  constexpr int most_step_runs = 31;
  double one_round = 0;
  for (const trial& next : trials) one_round += time_run(next, arena);
  if (runs == 0) runs = static_cast<int>(std::clamp(2e6 / (one_round + 1), 9.0, 5001.0));

  std::vector<samples> whole(trials.size());
  std::vector<std::vector<samples>> steps(trials.size());
  clock::time_point next_report = clock::now() + std::chrono::seconds(3);
  for (int round = 0; round < runs; ++round) {
    // Each round starts one further on, so that no strategy always has the first turn.
    for (std::size_t turn = 0; turn < trials.size(); ++turn) {
      const std::size_t i = (turn + static_cast<std::size_t>(round)) % trials.size();
      whole[i].push_back(time_run(trials[i], arena));
      if (round % (runs / most_step_runs + 1) == 0) time_steps(trials[i], arena, steps[i]);
    }
    if (clock::now() < next_report) continue;
    std::fprintf(stderr, "measured %d of %d runs\n", round + 1, runs);
    next_report = clock::now() + std::chrono::seconds(2);
  }

  std::vector<timing> found;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    found.push_back({quartile(whole[i], 2), quartile(whole[i], 3) - quartile(whole[i], 1), {}, runs});
    for (samples& step : steps[i]) found.back().steps.push_back(quartile(step, 2));
  }
  return found;
}

}  // namespace lab

#include <tenlay/interop/detail/spinning_team.hpp>
#include <tenlay/interop/openmp.hpp>

#include <atomic>
#include <thread>
#include <vector>

#include "tests/support/expect.hpp"

TEST_CASE("a team runs each index once, on a worker that nothing else uses, whoever comes") {
  for (const int helpers : {0, 1, 2}) {
    tenlay::detail::spinning_team team(3);
    std::vector<std::thread> threads;
    for (int worker = 1; worker <= helpers; ++worker) threads.emplace_back([&team, worker] { team.serve(worker); });
    const tenlay::executor shared(team);
    std::atomic<int> busy[3] = {};
    std::atomic<int> clashes{0};
    int wrong = 0;
    for (std::size_t round = 0; round < 3000; ++round) {
      std::vector<int> calls(round % 9);
      shared.run(static_cast<tenlay::index_t>(calls.size()), [&](int worker, tenlay::index_t index) {
        clashes += busy[worker]++;
        ++calls[static_cast<std::size_t>(index)];
        --busy[worker];
      });
      wrong += calls == std::vector<int>(calls.size(), 1) ? 0 : 1;
    }
    team.dismiss();
    for (std::thread& thread : threads) thread.join();
    CHECK(shared.is_awake());
    CHECK(wrong + clashes == 0);
  }
}

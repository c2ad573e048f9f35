#pragma once

#include <tenlay/cpu/executor.hpp>

#include <atomic>
#include <thread>
#include <vector>

namespace testing {

/// Starts threads for each run. They take the indices last first, since any order must work.
class thread_pool {
 public:
  explicit thread_pool(int threads) : threads_(threads) {}

  int concurrency() const { return threads_; }
  tenlay::index_t tasks_run() const { return tasks_run_; }

  void run(tenlay::index_t count, tenlay::task work) {
    tasks_run_ += count;
#if defined(__NEWLIB__) || defined(__wasm__)  // There are no threads here, so the workers take turns.
    while (--count >= 0) work(count % threads_, count);
#else
    std::atomic<tenlay::index_t> left{count};
    std::vector<std::thread> workers;
    workers.reserve(static_cast<std::size_t>(threads_));
    for (int worker = 0; worker < threads_; ++worker) {
      workers.emplace_back([&left, work, worker] {
        for (tenlay::index_t index = --left; index >= 0; index = --left) work(worker, index);
      });
    }
    for (std::thread& worker : workers) worker.join();
#endif
  }

 private:
  int threads_;
  tenlay::index_t tasks_run_ = 0;
};

}  // namespace testing

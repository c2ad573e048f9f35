// Hands work to threads that are waiting for it in a loop, which takes no call to the system.
#pragma once

#include <cstdint>
#include <thread>

#include "tenlay/cpu/executor.hpp"

namespace tenlay::detail {

/// A pool whose worker 0 is the thread that calls `run`. The others call `serve`. A run waits only for work that has
/// been begun, so it ends even if they never come.
class spinning_team {
 public:
  static constexpr int most_threads = 64;
  static constexpr bool is_awake = true;

  TENLAY_KEYED explicit spinning_team(int threads) noexcept : threads_(smaller(threads, most_threads)) {}

  TENLAY_KEYED int concurrency() const noexcept { return threads_; }

  /// Each thread starts on a share of its own, which a repeated call finds in its cache, and then helps with the
  /// others'.
  TENLAY_KEYED void run(index_t count, task work) noexcept {
    for (; count > INT32_MAX; --count) work(0, count - 1);
    __atomic_store_n(&finished_, 0, __ATOMIC_RELAXED);
    const auto start_of = [&](int i) {
      return (static_cast<std::uint64_t>(count) * static_cast<unsigned>(i) + static_cast<unsigned>(threads_ - 1)) /
             static_cast<unsigned>(threads_);
    };
    for (int i = threads_ - 1; i >= 0; --i) {
      ::new (shares_[i].work) task(work);
      __atomic_store_n(&shares_[i].range, start_of(i + 1) << 32U | start_of(i), __ATOMIC_RELEASE);
    }
    const index_t own = take_all(0);
    spin_until([&] { return __atomic_load_n(&finished_, __ATOMIC_ACQUIRE) == count - own; });
  }

  /// Returns after `dismiss`.
  TENLAY_KEYED void serve(int worker) noexcept {
    while (worker < threads_) {
      std::uint64_t range = 0;
      spin_until([&] {
        return has_work(range = __atomic_load_n(&shares_[worker].range, __ATOMIC_RELAXED)) || range == dismissed;
      });
      if (range == dismissed) return;
      if (const index_t done = take_all(worker); done > 0) __atomic_fetch_add(&finished_, done, __ATOMIC_RELEASE);
    }
  }

  TENLAY_KEYED void dismiss() noexcept {
    for (int i = 1; i < threads_; ++i) __atomic_store_n(&shares_[i].range, dismissed, __ATOMIC_RELAXED);
  }

 private:
  static constexpr std::uint64_t dismissed = UINT32_MAX;

  /// One cache line, which is all that a waiting thread reads.
  struct alignas(64) share {
    std::uint64_t range = 0;  // The end in the upper half, and the next index in the lower.
    alignas(task) unsigned char work[sizeof(task)] = {};
  };

  TENLAY_KEYED static constexpr bool has_work(std::uint64_t range) noexcept {
    return (range & UINT32_MAX) < range >> 32U;
  }

  /// It yields after a while, for a machine that has fewer cores than threads.
  template <class Ready>
  TENLAY_KEYED static void spin_until(const Ready& ready) noexcept {
    constexpr int patience = 20000;
    for (int spins = 0; !ready(); spins = smaller(spins + 1, patience)) {
      if (spins == patience) std::this_thread::yield();
#if TENLAY_X86
      __builtin_ia32_pause();
#endif
    }
  }

  /// A share's task is read only after one of its indices is taken, and until that is done its run cannot end.
  /// @return How many it did.
  TENLAY_KEYED index_t take_all(int worker) noexcept {
    index_t done = 0;
    for (int turn = 0; turn < threads_; ++turn) {
      share& from = shares_[(worker + turn) % threads_];
      for (std::uint64_t range = __atomic_load_n(&from.range, __ATOMIC_RELAXED); has_work(range);) {
        if (!__atomic_compare_exchange_n(&from.range, &range, range + 1, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
          continue;
        (*std::launder(reinterpret_cast<const task*>(from.work)))(worker, static_cast<index_t>(range++ & UINT32_MAX));
        ++done;
      }
    }
    return done;
  }

  int threads_;
  alignas(64) index_t finished_ = 0;  // By the other threads.
  share shares_[most_threads];
};

}  // namespace tenlay::detail

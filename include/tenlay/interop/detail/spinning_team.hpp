// Hands work to threads that are waiting for it in a loop, which takes no call to the system.
#pragma once

#include <thread>

#include "tenlay/interop/detail/work_shares.hpp"

namespace tenlay::detail {

/// A pool whose worker 0 is the thread that calls `run`. The others call `serve`. A run waits only for work that has
/// been begun, so it ends even if they never come.
class spinning_team {
 public:
  static constexpr bool is_awake = true;

  TENLAY_KEYED explicit spinning_team(int threads) noexcept : shares_(threads) {}

  TENLAY_KEYED int concurrency() const noexcept { return shares_.count(); }

  TENLAY_KEYED void run(index_t count, task work) noexcept {
    __atomic_store_n(&finished_, 0, __ATOMIC_RELAXED);
    const index_t dealt = shares_.deal(count, work);
    const index_t own = shares_.take_all(0);
    spin_until([&] { return __atomic_load_n(&finished_, __ATOMIC_ACQUIRE) == dealt - own; });
  }

  /// Returns after `dismiss`.
  TENLAY_KEYED void serve(int worker) noexcept {
    while (worker < shares_.count()) {
      spin_until([&] { return shares_.has_news(worker); });
      if (shares_.is_closed(worker)) return;
      if (const index_t done = shares_.take_all(worker); done > 0)
        __atomic_fetch_add(&finished_, done, __ATOMIC_RELEASE);
    }
  }

  TENLAY_KEYED void dismiss() noexcept { shares_.close(); }

 private:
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

  alignas(64) index_t finished_ = 0;  // By the other threads.
  work_shares shares_;
};

}  // namespace tenlay::detail

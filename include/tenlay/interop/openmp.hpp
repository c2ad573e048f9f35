// An executor over OpenMP's threads. Without -fopenmp it runs on the calling thread.
#pragma once

#include "tenlay/cpu/executor.hpp"

#ifdef _OPENMP
#include <omp.h>

#include "tenlay/interop/detail/spinning_team.hpp"
#endif

namespace tenlay {

/// Pass one wherever an operator takes an `executor`.
class openmp_pool {
 public:
  /// @param threads By default, as many as OpenMP would use now.
  TENLAY_KEYED explicit openmp_pool([[maybe_unused]] int threads = 0) noexcept {
#ifdef _OPENMP
    threads_ = threads > 0 ? threads : omp_get_max_threads();
#endif
  }

  TENLAY_KEYED int concurrency() const noexcept { return threads_; }

  /// Each thread starts on a share of its own, and then helps with the others'.
  TENLAY_KEYED void run(index_t count, task work) const noexcept {
    static_cast<void>(threads_);  // Unused without OpenMP.
#ifdef _OPENMP
    if (count <= threads_) {
#pragma omp parallel for num_threads(threads_) schedule(static)
      for (index_t index = 0; index < count; ++index) work(omp_get_thread_num(), index);
      return;
    }
    detail::work_shares shares(threads_);
    shares.deal(count, work);
#pragma omp parallel num_threads(threads_)
    shares.take_all(omp_get_thread_num());
#else
    for (index_t index = 0; index < count; ++index) work(0, index);
#endif
  }

  /// Calls body(executor) on this thread, and keeps the others awake until it returns. Runs on that executor start
  /// several times as quickly as on the pool, which matters to a network of small layers. It must not throw.
  template <class Body>
  TENLAY_KEYED void with_team(const Body& body) const noexcept {
#ifdef _OPENMP
    if (threads_ == 1) return body(executor());
    detail::spinning_team team(threads_);
#pragma omp parallel num_threads(team.concurrency())
    if (omp_get_thread_num() == 0) {
      body(executor(team));
      team.dismiss();
    } else {
      team.serve(omp_get_thread_num());
    }
#else
    body(executor());
#endif
  }

 private:
  int threads_ = 1;
};

}  // namespace tenlay

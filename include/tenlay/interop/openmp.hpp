// An executor over OpenMP's threads. Without -fopenmp it runs on the calling thread.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

#include "tenlay/cpu/executor.hpp"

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

  /// The schedule is static, so that a repeated call finds each thread's share still in its cache.
  TENLAY_KEYED void run(index_t count, task work) const noexcept {
    static_cast<void>(threads_);  // Unused without OpenMP.
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (index_t index = 0; index < count; ++index) work(omp_get_thread_num(), index);
#else
    for (index_t index = 0; index < count; ++index) work(0, index);
#endif
  }

 private:
  int threads_ = 1;
};

}  // namespace tenlay

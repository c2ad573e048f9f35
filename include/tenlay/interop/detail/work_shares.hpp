// Divides a run among threads, each of which then helps with the others' shares.
#pragma once

#include <cstdint>
#include <new>

#include "tenlay/cpu/executor.hpp"

namespace tenlay::detail {

/// Each thread starts on a share of its own, which a repeated run finds in its cache. Helping matters because cores
/// differ in speed.
class work_shares {
 public:
  static constexpr int most = 64;

  TENLAY_KEYED explicit work_shares(int threads) noexcept : count_(smaller(threads, most)) {
    for (int i = 0; i < count_; ++i) shares_[i].range = 0;
  }

  TENLAY_KEYED int count() const noexcept { return count_; }

  /// Does the indices that no share could hold, as worker 0. @pre the last run has ended. @return How many are left.
  TENLAY_KEYED index_t deal(index_t indices, task work) noexcept {
    for (; indices > INT32_MAX; --indices) work(0, indices - 1);
    const auto start_of = [&](int i) {
      return (static_cast<std::uint64_t>(indices) * static_cast<unsigned>(i) + static_cast<unsigned>(count_ - 1)) /
             static_cast<unsigned>(count_);
    };
    for (int i = count_ - 1; i >= 0; --i) {
      ::new (shares_[i].work) task(work);
      __atomic_store_n(&shares_[i].range, start_of(i + 1) << 32U | start_of(i), __ATOMIC_RELEASE);
    }
    return indices;
  }

  /// A share's task is read only after one of its indices is taken, and until that is done its run cannot end.
  /// @return How many it did.
  TENLAY_KEYED index_t take_all(int worker) noexcept {
    index_t done = 0;
    for (int turn = 0; turn < count_; ++turn) {
      share& from = shares_[(worker + turn) % count_];
      for (std::uint64_t range = __atomic_load_n(&from.range, __ATOMIC_RELAXED); has_work(range);) {
        if (!__atomic_compare_exchange_n(&from.range, &range, range + 1, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
          continue;
        (*std::launder(reinterpret_cast<const task*>(from.work)))(worker, static_cast<index_t>(range++ & UINT32_MAX));
        ++done;
      }
    }
    return done;
  }

  /// Says that no run will follow.
  TENLAY_KEYED void close() noexcept {
    for (int i = 0; i < count_; ++i) __atomic_store_n(&shares_[i].range, closed, __ATOMIC_RELAXED);
  }

  /// Whether a worker's own share has work, or is closed.
  TENLAY_KEYED bool has_news(int worker) const noexcept {
    const std::uint64_t range = __atomic_load_n(&shares_[worker].range, __ATOMIC_RELAXED);
    return has_work(range) || range == closed;
  }

  TENLAY_KEYED bool is_closed(int worker) const noexcept {
    return __atomic_load_n(&shares_[worker].range, __ATOMIC_RELAXED) == closed;
  }

 private:
  static constexpr std::uint64_t closed = UINT32_MAX;

  /// One cache line, which is all that a waiting thread reads.
  struct alignas(64) share {
    std::uint64_t range;  // The end in the upper half, and the next index in the lower.
    alignas(task) unsigned char work[sizeof(task)];
  };

  TENLAY_KEYED static constexpr bool has_work(std::uint64_t range) noexcept {
    return (range & UINT32_MAX) < range >> 32U;
  }

  int count_;
  share shares_[most];
};

}  // namespace tenlay::detail

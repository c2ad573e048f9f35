// The ways to take a plan's first steps that no other beats in both memory and cost.
#pragma once

#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {

/// Ends in a run, or in a step that is taken whole.
struct stream_choice {
  std::int64_t peak, cost;
  int first;     // The step that this starts at.
  int previous;  // Which of the choices that end there it follows.
  int level;     // Of the run's bands, or none for a whole step.
  bool grows;
};

inline namespace TENLAY_ISA_KEY {

/// By rising peak, and so by falling cost.
class stream_choices {
 public:
  constexpr int size() const noexcept { return size_; }
  constexpr const stream_choice& operator[](int index) const noexcept { return kept_[index]; }

  constexpr void offer(const stream_choice& added) noexcept {
    int at = 0;
    for (; at < size_ && kept_[at].peak <= added.peak; ++at) {
      if (kept_[at].cost <= added.cost) return;
    }
    if (at > 0 && kept_[at - 1].peak == added.peak) --at;
    while (at < size_ && kept_[at].cost >= added.cost) erase(at);
    for (int i = size_++; i > at; --i) kept_[i] = kept_[i - 1];
    kept_[at] = added;
    if (size_ > most) thin();
  }

 private:
  static constexpr int most = 32;

  constexpr void erase(int at) noexcept {
    for (--size_; at < size_; ++at) kept_[at] = kept_[at + 1];
  }

  /// Drops the inner one that saves the least memory.
  constexpr void thin() noexcept {
    int least = 1;
    for (int i = 2; i + 1 < size_; ++i) {
      if (kept_[i + 1].peak - kept_[i].peak < kept_[least + 1].peak - kept_[least].peak) least = i;
    }
    erase(least);
  }

  stream_choice kept_[most + 1] = {};
  int size_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace testing {

/// SplitMix64. Unlike the standard distributions, it gives the same cases with every standard library.
class random_source {
 public:
  explicit random_source(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31U;
  }

  /// Both bounds are included.
  int between(std::int64_t low, std::int64_t high) {
    return static_cast<int>(low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1)));
  }

  std::size_t below(std::size_t count) { return static_cast<std::size_t>(bits() % count); }

  bool one_in(int count) { return between(1, count) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace testing

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

namespace support {

template <class Body>
double microseconds(Body body) {
  using clock = std::chrono::steady_clock;
  const clock::time_point start = clock::now();
  body();
  return std::chrono::duration<double, std::micro>(clock::now() - start).count();
}

/// The shortest time of `step` in seconds, over at least three runs and about 50 ms.
template <class Step>
double best_seconds(Step step) {
  double best = HUGE_VAL;
  double spent = 0;
  for (int runs = 0; runs < 3 || spent < 50'000; ++runs) {
    const double time = microseconds(std::ref(step));
    best = std::min(best, time);
    spent += time;
  }
  return best / 1e6;
}

}  // namespace support

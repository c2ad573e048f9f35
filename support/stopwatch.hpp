#pragma once

#include <algorithm>
#include <chrono>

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
  using clock = std::chrono::steady_clock;
  const clock::time_point deadline = clock::now() + std::chrono::milliseconds(50);
  clock::duration best = clock::duration::max();
  for (int runs = 0; runs < 3 || clock::now() < deadline; ++runs) {
    const clock::time_point start = clock::now();
    step();
    best = std::min(best, clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

}  // namespace support

// Timing the strategies against each other.
#pragma once

#include <vector>

#include "bench/lab/trial.hpp"

namespace lab {

/// In microseconds.
struct timing {
  double median = 0;
  double spread = 0;          ///< From the first quartile to the third.
  std::vector<double> steps;  ///< Medians, from runs of their own.
  int runs = 0;
};

/// The trials take turns in one arena, so that all see the same addresses and caches.
/// Reports progress on standard error once that takes a while.
/// @param runs 0 for about two seconds' worth.
std::vector<timing> measure(const std::vector<trial>& trials, int runs);

}  // namespace lab

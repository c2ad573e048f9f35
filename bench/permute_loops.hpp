// What a programmer would reach for first. These are compiled for the build machine's own CPU, at -O3.
#pragma once

#include <tenlay/core.hpp>

#include "bench/harness.hpp"

namespace bench {

/// Between dense row-major tensors: destination axis i is source axis permutation[i].
struct permute_operands {
  tenlay::dims sizes, permutation;
  std::size_t element_bytes;
  const void* source;
  void* destination;
};

/// Nested loops in the destination's order.
prepared plain_loop(const permute_operands& permute);

/// Eigen's Tensor::shuffle, for ranks 2 to 6 and elements of 1, 2 and 4 bytes.
prepared eigen_shuffle(const permute_operands& permute);

}  // namespace bench

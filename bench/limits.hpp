// Loops that do a row's amount of work and nothing else, with the best instructions that the ISA limit allows.
// They exist for AVX2 and AVX-512; elsewhere they are empty.
#pragma once

#include <cstddef>

#include "bench/harness.hpp"

namespace bench {

/// Exact int8 multiply-adds, in registers.
prepared int8_peak(double multiply_adds);

/// Multiply-adds of bf16 values into fp32 sums, in registers.
prepared bf16_peak(double multiply_adds);

/// Reads this many bytes in order, from whichever cache holds them.
prepared read_bandwidth(std::size_t bytes);

}  // namespace bench

// Loops that do a row's amount of work and nothing else, with the best instructions that the ISA limit allows.
// They exist for AVX2 and AVX-512; elsewhere they are empty.
#pragma once

#include <cstddef>

#include "bench/harness.hpp"

namespace bench {

/// Exact int8 multiply-adds, in registers.
prepared int8_peak(double multiply_adds);

/// The same for int4 weights, whose products can be added in 16 bits. Nothing is unpacked or scaled.
prepared int4_peak(double multiply_adds);

/// Fused multiply-adds of fp32 values, in registers.
prepared f32_peak(double multiply_adds);

/// The same for bf16 values into fp32 sums.
prepared bf16_peak(double multiply_adds);

/// Reads this many bytes in order, from whichever cache holds them. Each run takes the next of `copies`.
prepared read_bandwidth(std::size_t bytes, std::size_t copies);

}  // namespace bench

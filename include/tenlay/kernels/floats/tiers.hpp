// For kernels that are written once, in float lanes. As with lanes/tiers.hpp, a family's table names its body in
// TENLAY_LANE_KERNELS, but includes floats/each_tier.inl and lists rows by TENLAY_FLOAT_ROWS_OF.
#pragma once

#include "tenlay/kernels/floats/avx2.hpp"
#include "tenlay/kernels/floats/avx512.hpp"
#include "tenlay/kernels/floats/mve.hpp"
#include "tenlay/kernels/floats/neon.hpp"
#include "tenlay/kernels/floats/portable.hpp"
#include "tenlay/kernels/floats/scalar.hpp"
#include "tenlay/kernels/lanes/tiers.hpp"

#if TENLAY_WITH_MVE && !TENLAY_WITH_MVE_FLOATS
#define TENLAY_FLOAT_ROWS_OF(row) scalar::row
#else
#define TENLAY_FLOAT_ROWS_OF TENLAY_ROWS_OF
#endif

// For kernels that are written once, in float lanes. As with lanes/tiers.hpp, a family's table names its body in
// TENLAY_LANE_KERNELS, but includes floats/each_tier.inl and lists rows by TENLAY_FLOAT_ROWS_OF.
#pragma once

#include "tenlay/kernels/floats/avx2.hpp"
#include "tenlay/kernels/floats/avx512.hpp"
#include "tenlay/kernels/floats/mve.hpp"
#include "tenlay/kernels/floats/neon.hpp"
#include "tenlay/kernels/floats/portable.hpp"
#include "tenlay/kernels/floats/scalar.hpp"

#if TENLAY_WITH_PORTABLE
#define TENLAY_PLAIN_FLOAT_ROWS_OF(row) portable::row, scalar::row
#else
#define TENLAY_PLAIN_FLOAT_ROWS_OF(row) scalar::row
#endif

#if TENLAY_WITH_AVX512
#define TENLAY_FLOAT_ROWS_OF(row) avx512::row, avx2::row, TENLAY_PLAIN_FLOAT_ROWS_OF(row)
#elif TENLAY_WITH_AVX2
#define TENLAY_FLOAT_ROWS_OF(row) avx2::row, TENLAY_PLAIN_FLOAT_ROWS_OF(row)
#elif TENLAY_WITH_NEON
#define TENLAY_FLOAT_ROWS_OF(row) neon::row, TENLAY_PLAIN_FLOAT_ROWS_OF(row)
#elif TENLAY_WITH_MVE_FLOATS
#define TENLAY_FLOAT_ROWS_OF(row) mve::row, scalar::row
#else
#define TENLAY_FLOAT_ROWS_OF(row) TENLAY_PLAIN_FLOAT_ROWS_OF(row)
#endif

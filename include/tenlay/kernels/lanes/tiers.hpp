// For kernels that are written once, in int32 lanes. A family's table names its body in TENLAY_LANE_KERNELS, includes
// each_tier.inl, and lists each of that body's rows by TENLAY_ROWS_OF.
#pragma once

#include "tenlay/kernels/lanes/avx2.hpp"
#include "tenlay/kernels/lanes/avx512.hpp"
#include "tenlay/kernels/lanes/mve.hpp"
#include "tenlay/kernels/lanes/neon.hpp"
#include "tenlay/kernels/lanes/portable.hpp"
#include "tenlay/kernels/lanes/scalar.hpp"

#if TENLAY_WITH_PORTABLE
#define TENLAY_PLAIN_ROWS_OF(row) portable::row, scalar::row
#else
#define TENLAY_PLAIN_ROWS_OF(row) scalar::row
#endif

#if TENLAY_WITH_AVX512
#define TENLAY_ROWS_OF(row) avx512::row, avx2::row, TENLAY_PLAIN_ROWS_OF(row)
#elif TENLAY_WITH_AVX2
#define TENLAY_ROWS_OF(row) avx2::row, TENLAY_PLAIN_ROWS_OF(row)
#elif TENLAY_WITH_NEON
#define TENLAY_ROWS_OF(row) neon::row, TENLAY_PLAIN_ROWS_OF(row)
#elif TENLAY_WITH_MVE
#define TENLAY_ROWS_OF(row) mve::row, scalar::row
#else
#define TENLAY_ROWS_OF(row) TENLAY_PLAIN_ROWS_OF(row)
#endif

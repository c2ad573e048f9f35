#pragma once

#include "tenlay/kernels/elementwise/contract.hpp"
#include "tenlay/kernels/requantize/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/elementwise/registers.inl"
#include "tenlay/kernels/elementwise/shuffled_table.inl"

#define TENLAY_TIER avx2
#include "tenlay/kernels/elementwise/operators.inl"
// This needs those.
#include "tenlay/kernels/elementwise/estimated_sum.inl"

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

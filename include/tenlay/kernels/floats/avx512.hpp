#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/avx512.hpp"
#include "tenlay/kernels/lanes/avx512.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

#include "tenlay/kernels/floats/avx512.inl"

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

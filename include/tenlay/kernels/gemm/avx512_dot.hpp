#pragma once

#include "tenlay/kernels/gemm/avx512.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512_BF16)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512_bf16 {

#include "tenlay/kernels/gemm/avx512_dot.inl"

}  // namespace avx512_bf16
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/avx2/quantize_row.hpp"
#include "tenlay/kernels/avx512/gemm_bf16.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

using avx2::row_steps;

#include "tenlay/kernels/avx512/dynamic_linear.inl"

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

TENLAY_TARGET_BEGIN(TENLAY_AVX512_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512_vnni {

#include "tenlay/kernels/avx512/dynamic_linear_vnni.inl"

}  // namespace avx512_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

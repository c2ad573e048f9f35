#pragma once

#include "tenlay/kernels/dynamic_linear/avx2_rows.hpp"
#include "tenlay/kernels/floats/avx512.hpp"
#include "tenlay/kernels/gemm/avx512.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

inline constexpr dynamic_rows row_steps{avx2::quantize_row<float>, avx2::quantize_row<bf16>, casts};

#include "tenlay/kernels/dynamic_linear/avx512.inl"

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

TENLAY_TARGET_BEGIN(TENLAY_AVX512_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512_vnni {

#include "tenlay/kernels/dynamic_linear/avx512_vnni.inl"

}  // namespace avx512_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

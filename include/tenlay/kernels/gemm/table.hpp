#pragma once

#include "tenlay/kernels/floats/tiers.hpp"
#include "tenlay/kernels/gemm/avx2.hpp"
#include "tenlay/kernels/gemm/avx512.hpp"
#include "tenlay/kernels/gemm/avx512_dot.hpp"
#include "tenlay/kernels/gemm/neon.hpp"
#include "tenlay/kernels/gemm/portable.hpp"
#include "tenlay/kernels/gemm/scalar.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/gemm/f32.inl"
#include "tenlay/kernels/floats/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr gemm_kernel gemm_table[] = {
#if TENLAY_WITH_AVX512
    avx512_bf16::gemm_bf16, avx512::gemm_bf16,
#endif
#if TENLAY_WITH_AVX2
    avx2::gemm_bf16,
#endif
#if TENLAY_WITH_NEON
    neon_bf16::gemm_bf16,   neon::gemm_bf16,
#endif
#if TENLAY_WITH_PORTABLE
    portable::gemm_bf16,
#endif
    scalar::gemm_bf16,      TENLAY_FLOAT_ROWS_OF(gemm_f32),
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<gemm_kernel> gemm_kernels() noexcept { return list_of<gemm_table>; }

}  // namespace tenlay::detail

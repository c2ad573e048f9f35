#pragma once

#include "tenlay/kernels/avx2/add_s8.hpp"
#include "tenlay/kernels/avx512/add_s8.hpp"
#include "tenlay/kernels/dsp/add_s8.hpp"
#include "tenlay/kernels/mve/add_s8.hpp"
#include "tenlay/kernels/neon/add_s8.hpp"
#include "tenlay/kernels/scalar/add_s8.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr add_kernel add_table[] = {
#if TENLAY_WITH_AVX512
    avx512::add_s8,
#endif
#if TENLAY_WITH_AVX2
    avx2::add_s8,
#endif
#if TENLAY_WITH_NEON
    neon::add_s8,
#endif
#if TENLAY_WITH_MVE
    mve::add_s8,
#endif
#if TENLAY_WITH_DSP
    dsp::add_s8,
#endif
    scalar::add_s8,
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<add_kernel> add_kernels() noexcept { return list_of<add_table>; }

}  // namespace tenlay::detail

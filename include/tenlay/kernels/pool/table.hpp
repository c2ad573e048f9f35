#pragma once

#include "tenlay/kernels/pool/avx2.hpp"
#include "tenlay/kernels/pool/dsp.hpp"
#include "tenlay/kernels/pool/mve.hpp"
#include "tenlay/kernels/pool/neon.hpp"
#include "tenlay/kernels/pool/portable.hpp"
#include "tenlay/kernels/pool/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr pool_kernel pool_table[] = {
#if TENLAY_WITH_AVX2
    avx2::average_pool,     avx2::max_pool,
#endif
#if TENLAY_WITH_NEON
    neon::average_pool,     neon::max_pool,
#endif
#if TENLAY_WITH_MVE
    mve::average_pool,      mve::max_pool,
#endif
#if TENLAY_WITH_DSP
    dsp::average_pool,      dsp::max_pool,
#endif
#if TENLAY_WITH_PORTABLE
    portable::average_pool, portable::max_pool,
#endif
    scalar::average_pool,   scalar::max_pool,
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<pool_kernel> pool_kernels() noexcept { return list_of<pool_table>; }

}  // namespace tenlay::detail

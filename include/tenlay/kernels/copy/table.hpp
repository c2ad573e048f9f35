#pragma once

#include "tenlay/kernels/copy/avx2.hpp"
#include "tenlay/kernels/copy/avx512.hpp"
#include "tenlay/kernels/copy/dsp.hpp"
#include "tenlay/kernels/copy/mve.hpp"
#include "tenlay/kernels/copy/neon.hpp"
#include "tenlay/kernels/copy/portable.hpp"
#include "tenlay/kernels/copy/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr transpose_kernel transpose_table[] = {
#if TENLAY_WITH_AVX512
    avx512::transpose_x8,   avx512::transpose_x16,   avx512::transpose_x32,   avx512::transpose_x64,
#endif
#if TENLAY_WITH_AVX2
    avx2::transpose_x8,     avx2::transpose_x16,     avx2::transpose_x32,     avx2::transpose_x64,
    avx2::transpose_x24,    avx2::transpose_x48,
#endif
#if TENLAY_WITH_NEON
    neon::transpose_x8,     neon::transpose_x16,     neon::transpose_x32,     neon::transpose_x64,
    neon::transpose_x24,    neon::transpose_x48,
#endif
#if TENLAY_WITH_MVE
    mve::transpose_x8,      mve::transpose_x16,      mve::transpose_x32,
#endif
#if TENLAY_WITH_DSP
    dsp::transpose_x8,      dsp::transpose_x16,
#endif
#if TENLAY_WITH_PORTABLE
    portable::transpose_x8, portable::transpose_x16, portable::transpose_x32, portable::transpose_x64,
#endif
#if !TENLAY_SMALL_CORE
    scalar::transpose_x24,  scalar::transpose_x48,
#endif
    scalar::transpose_x8,   scalar::transpose_x16,   scalar::transpose_x32,   scalar::transpose_x64,
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<transpose_kernel> transpose_kernels() noexcept {
  return list_of<transpose_table>;
}

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<transpose_kernel> byte_transpose_kernels() noexcept {
  return list_of<transpose_table, 1>;
}

}  // namespace tenlay::detail

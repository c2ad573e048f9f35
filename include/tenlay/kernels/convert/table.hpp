#pragma once

#include "tenlay/kernels/convert/avx2.hpp"
#include "tenlay/kernels/convert/avx512.hpp"
#include "tenlay/kernels/convert/dsp.hpp"
#include "tenlay/kernels/convert/mve.hpp"
#include "tenlay/kernels/convert/neon.hpp"
#include "tenlay/kernels/convert/portable.hpp"
#include "tenlay/kernels/convert/scalar.hpp"
#include "tenlay/kernels/lanes/tiers.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/convert/dividing.inl"
#include "tenlay/kernels/lanes/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr convert_kernel convert_table[] = {
#if TENLAY_WITH_AVX512
    avx512::convert_affine,
#endif
#if TENLAY_WITH_AVX2
    avx2::convert_affine,
#endif
#if TENLAY_WITH_NEON
    neon::convert_affine,
#endif
#if TENLAY_WITH_MVE_FLOATS
    mve::convert_affine,
#endif
#if TENLAY_WITH_DSP_FLOATS
    dsp::convert_affine,
#endif
#if TENLAY_WITH_PORTABLE
    portable::convert_affine,
#endif
    scalar::convert_affine,   TENLAY_ROWS_OF(convert_dividing),
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<convert_kernel> convert_kernels() noexcept {
  return list_of<convert_table>;
}

}  // namespace tenlay::detail

#pragma once

#include "tenlay/kernels/small_conv/dsp.hpp"
#include "tenlay/kernels/small_conv/mve.hpp"
#include "tenlay/kernels/small_conv/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr small_conv_kernel small_conv_table[] = {
#if TENLAY_WITH_MVE
    mve::small_dense,    mve::small_depthwise,
#endif
#if TENLAY_WITH_DSP
    dsp::small_dense,    dsp::small_depthwise,
#endif
    scalar::small_dense, scalar::small_depthwise,
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<small_conv_kernel> small_conv_kernels() noexcept {
  return list_of<small_conv_table>;
}

}  // namespace tenlay::detail

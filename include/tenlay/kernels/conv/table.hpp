#pragma once

#include "tenlay/kernels/conv/avx2.hpp"
#include "tenlay/kernels/conv/avx2_vnni.hpp"
#include "tenlay/kernels/conv/avx512.hpp"
#include "tenlay/kernels/conv/avx512_vnni.hpp"
#include "tenlay/kernels/conv/neon.hpp"
#include "tenlay/kernels/conv/portable.hpp"
#include "tenlay/kernels/conv/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr conv_kernel conv_table[] = {
// clang-format off
#if TENLAY_WITH_AVX512
    avx512_vnni::conv_dense, avx512_vnni::conv_depthwise,
    avx512::conv_dense, avx512::conv_depthwise,
    for_nine_bits(avx512::conv_dense), for_nine_bits(avx512::conv_depthwise),
#endif
#if TENLAY_WITH_AVX2
    avx_vnni::conv_dense, avx_vnni::conv_depthwise,
    avx2::conv_dense, avx2::conv_depthwise,
    for_nine_bits(avx2::conv_dense), for_nine_bits(avx2::conv_depthwise),
#endif
#if TENLAY_WITH_NEON
    neon_i8mm::conv_dense,
    neon_dotprod::conv_dense, neon_dotprod::conv_depthwise,
    neon::conv_dense, neon::conv_depthwise,
    for_nine_bits(neon::conv_dense), for_nine_bits(neon::long_depthwise),
#endif
#if TENLAY_WITH_PORTABLE
    portable::conv_dense, portable::conv_depthwise,
    for_nine_bits(portable::conv_dense), for_nine_bits(portable::conv_depthwise),
#endif
    scalar::conv_dense, scalar::conv_depthwise,
    for_nine_bits(scalar::conv_dense), for_nine_bits(scalar::conv_depthwise),
    // clang-format on
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<conv_kernel> conv_kernels() noexcept { return list_of<conv_table>; }

}  // namespace tenlay::detail

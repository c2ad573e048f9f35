#pragma once

#include "tenlay/kernels/dynamic_linear/avx2.hpp"
#include "tenlay/kernels/dynamic_linear/avx512.hpp"
#include "tenlay/kernels/dynamic_linear/neon.hpp"
#include "tenlay/kernels/dynamic_linear/portable.hpp"
#include "tenlay/kernels/dynamic_linear/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr dynamic_kernel dynamic_table[] = {
#if TENLAY_WITH_AVX512
    avx512_vnni::linear_8da4w,  avx512_vnni::linear_8da4w_short,  avx512_vnni::linear_8da8w,
    avx512::linear_8da4w,       avx512::linear_8da4w_short,       avx512::linear_8da8w,
#endif
#if TENLAY_WITH_AVX2
    avx_vnni::linear_8da4w,     avx_vnni::linear_8da4w_short,     avx_vnni::linear_8da8w,
    avx2::linear_8da4w,         avx2::linear_8da4w_short,         avx2::linear_8da8w,
#endif
#if TENLAY_WITH_NEON
    neon_i8mm::linear_8da4w,    neon_i8mm::linear_8da4w_short,    neon_i8mm::linear_8da8w,
    neon_dotprod::linear_8da4w, neon_dotprod::linear_8da4w_short, neon_dotprod::linear_8da8w,
    neon::linear_8da4w,         neon::linear_8da4w_short,         neon::linear_8da8w,
#endif
#if TENLAY_WITH_PORTABLE
    portable::linear_8da4w,     portable::linear_8da4w_short,     portable::linear_8da8w,
#endif
    scalar::linear_8da4w,       scalar::linear_8da4w_short,       scalar::linear_8da8w,
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<dynamic_kernel> dynamic_kernels() noexcept {
  return list_of<dynamic_table>;
}

}  // namespace tenlay::detail

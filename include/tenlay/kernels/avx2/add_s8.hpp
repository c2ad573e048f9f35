#pragma once

#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/kernels/avx2/requantize.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_avx2", isa::avx2, add_kind::s8, add};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

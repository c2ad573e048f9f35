#pragma once

#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/kernels/avx512/requantize.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

#include "tenlay/kernels/avx512/add_s8.inl"

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

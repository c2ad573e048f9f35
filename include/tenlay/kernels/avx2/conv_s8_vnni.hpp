#pragma once

#include "tenlay/kernels/avx2/conv_s8.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx_vnni {

#include "tenlay/kernels/avx2/conv_s8_vnni.inl"

}  // namespace avx_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

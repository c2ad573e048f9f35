#pragma once

#include "tenlay/kernels/conv/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx_vnni {

#include "tenlay/kernels/conv/avx2_vnni.inl"

}  // namespace avx_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

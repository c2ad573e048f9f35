#pragma once

#include "tenlay/kernels/conv/avx512.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512_VNNI)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512_vnni {

#include "tenlay/kernels/conv/avx512_vnni.inl"

}  // namespace avx512_vnni
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

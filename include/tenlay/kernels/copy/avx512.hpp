#pragma once

#include "tenlay/kernels/copy/avx2.hpp"
#include "tenlay/simd/avx512/vector.hpp"

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

template <int Bytes>
inline constexpr transpose_fn* narrower = avx2::transpose_any_size<Bytes>;

#include "tenlay/kernels/copy/avx512.inl"

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/gemm/scalar.hpp"
#include "tenlay/simd/avx2/vector.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/gemm/generic.inl"

/// B stays bf16 in memory. A shift or a mask widens it in registers.
struct widened_bf16 : vector {
  static constexpr int parts = 2;

  static TENLAY_ALWAYS_INLINE floats left(const std::byte* from) noexcept { return _mm256_set1_ps(read<float>(from)); }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int part) noexcept {
    const ints both = load(pairs);
    return _mm256_castsi256_ps(part == 0 ? _mm256_slli_epi32(both, 16)
                                         : _mm256_and_si256(both, _mm256_set1_epi32(~0xFFFF)));
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    // With all sixteen registers in use, g++ spills if it may choose which operand to overwrite.
    __asm__ volatile("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(sums) : "x"(a), "x"(b));
    return sums;
  }
};

inline constexpr gemm_kernel gemm_bf16 = widening_kernel<widened_bf16, 6, 2, 2>("gemm_bf16_avx2", isa::avx2);

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#include "tenlay/kernels/gemm/generic.inl"

/// B stays bf16 in memory. A shift or a mask widens it in registers.
struct widened_bf16 : vector {
  static constexpr int parts = 2;

  static TENLAY_ALWAYS_INLINE floats left(const std::byte* from) noexcept { return _mm512_set1_ps(read<float>(from)); }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int part) noexcept {
    const ints both = load(pairs);
    return _mm512_castsi512_ps(part == 0 ? _mm512_slli_epi32(both, 16)
                                         : _mm512_and_si512(both, _mm512_set1_epi32(~0xFFFF)));
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    return _mm512_fmadd_ps(a, b, sums);
  }
};

inline constexpr gemm_kernel gemm_bf16 = widening_kernel<widened_bf16, 12, 2, 4>("gemm_bf16_avx512", isa::avx512);

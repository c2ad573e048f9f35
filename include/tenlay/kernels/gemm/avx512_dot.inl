#include "tenlay/kernels/gemm/generic.inl"

/// vdpbf16ps takes a pair of depths at once, the odd one first, and treats subnormals as zero.
struct bf16_pairs : avx512::vector {
  static constexpr int parts = 1;

  static TENLAY_ALWAYS_INLINE floats left(const std::byte* from) noexcept {
    return _mm512_castsi512_ps(broadcast32(from));
  }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int /*part*/) noexcept { return load_floats(pairs); }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    return _mm512_dpbf16_ps(sums, __builtin_bit_cast(__m512bh, a), __builtin_bit_cast(__m512bh, b));
  }
};

inline constexpr gemm_kernel gemm_bf16{"gemm_bf16_avx512_bf16",
                                       isa::avx512_bf16,
                                       gemm_kind::bf16,
                                       6,
                                       64,
                                       scalar::copy_row,
                                       multiply<bf16_pairs, 6, 4>,
                                       pack_rows<bf16_pairs, 4>,
                                       dot_rows<bf16_pairs, 4>,
                                       avx512::gemm_bf16.scale,
                                       avx512::gemm_bf16.casts};

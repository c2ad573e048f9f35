#include "tenlay/kernels/generic/gemm_bf16.inl"

/// B stays bf16 in memory. A shift or a mask widens it in registers.
struct widened_bf16 : vector {
  static constexpr int parts = 2;

  static TENLAY_ALWAYS_INLINE floats widen(const bf16* from) noexcept {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(load_half(from)), 16));
  }
  static TENLAY_ALWAYS_INLINE floats left(const std::byte* from) noexcept { return _mm512_set1_ps(read<float>(from)); }
  static TENLAY_ALWAYS_INLINE floats right(const bf16* pairs, int part) noexcept {
    const ints both = load(pairs);
    return _mm512_castsi512_ps(part == 0 ? _mm512_slli_epi32(both, 16)
                                         : _mm512_and_si512(both, _mm512_set1_epi32(~0xFFFF)));
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    return _mm512_fmadd_ps(a, b, sums);
  }

  /// By integer steps, because vcvtneps2bf16 flushes subnormals.
  static TENLAY_ALWAYS_INLINE void store_narrowed(bf16* to, floats values) noexcept {
    const ints bits = _mm512_castps_si512(values);
    const ints odd = _mm512_and_si512(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
    const ints rounded = _mm512_add_epi32(_mm512_add_epi32(bits, _mm512_set1_epi32(0x7FFF)), odd);
    const __mmask16 is_nan = _mm512_cmp_ps_mask(values, values, _CMP_UNORD_Q);
    const ints upper = _mm512_mask_or_epi32(rounded, is_nan, bits, _mm512_set1_epi32(0x00400000));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtepi32_epi16(_mm512_srli_epi32(upper, 16)));
  }
};

inline constexpr gemm_kernel gemm_bf16 = widening_kernel<widened_bf16, 6, 4>("gemm_bf16_avx512", isa::avx512);

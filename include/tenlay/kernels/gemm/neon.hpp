#pragma once

#include "tenlay/kernels/gemm/scalar.hpp"
#include "tenlay/simd/neon/vector.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/gemm/generic.inl"

/// B stays bf16 in memory. Interleaving it with zeros widens it in registers.
struct widened_bf16 : vector {
  static constexpr int parts = 2;

  static TENLAY_ALWAYS_INLINE element left(const std::byte* from) noexcept { return load_element(from); }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int part) noexcept {
    const auto both = as<uint16x8_t>(load(pairs));
    return as<floats>(part == 0 ? vtrn1q_u16(vdupq_n_u16(0), both) : vtrn2q_u16(vdupq_n_u16(0), both));
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, element a, floats b) noexcept {
    __asm__ volatile("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(sums) : "w"(b), "w"(a.bits));
    return sums;
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    return vfmaq_f32(sums, a, b);
  }
};

inline constexpr gemm_kernel gemm_bf16 = widening_kernel<widened_bf16, 10, 2, 4>("gemm_bf16_neon", isa::neon);

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("bf16"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_bf16 {

#include "tenlay/kernels/gemm/generic.inl"

/// bfdot adds a pair's products to each other and then to the sum. It rounds to odd, and treats subnormals as zero.
struct bf16_pairs : neon::vector {
  static constexpr int parts = 1;

  static TENLAY_ALWAYS_INLINE neon::element left(const std::byte* from) noexcept { return load_element(from); }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int /*part*/) noexcept { return load_floats(pairs); }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, neon::element a, floats b) noexcept {
    __asm__ volatile("bfdot %0.4s, %1.8h, %2.2h[0]" : "+w"(sums) : "w"(b), "w"(a.bits));
    return sums;
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    __asm__("bfdot %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(b), "w"(a));
    return sums;
  }
};

inline constexpr gemm_kernel gemm_bf16{"gemm_bf16_neon_bf16",
                                       isa::neon_bf16,
                                       gemm_kind::bf16,
                                       6,
                                       16,
                                       scalar::copy_row,
                                       multiply<bf16_pairs, 6, 4>,
                                       neon::pack_rows<neon::vector, 4>,
                                       dot_rows<bf16_pairs, 4>,
                                       neon::gemm_bf16.scale,
                                       neon::gemm_bf16.casts};

}  // namespace neon_bf16
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/avx2.hpp"
#include "tenlay/kernels/lanes/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/floats/registers.inl"

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  return as_floats(_mm256_fmadd_ps(as_register(a), as_register(b), as_register(addend)));
}
// These two instructions return their second operand for a NaN.
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return as_floats(_mm256_max_ps(as_register(low), as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return as_floats(_mm256_min_ps(as_register(high), as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept {
  return as_floats(_mm256_sqrt_ps(as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  return as_floats(_mm256_cvtph_ps(half_vector::load(from)));
}

struct float_tile : widened_bf16 {
  static constexpr int rows = 6, vectors = 2, registers = 16;
};

#include "tenlay/kernels/floats/generic.inl"

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#include "tenlay/kernels/floats/registers.inl"

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  return as_floats(_mm512_fmadd_ps(as_register(a), as_register(b), as_register(addend)));
}
// These two instructions return their second operand for a NaN.
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return as_floats(_mm512_max_ps(as_register(low), as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return as_floats(_mm512_min_ps(as_register(high), as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept {
  return as_floats(_mm512_sqrt_ps(as_register(values)));
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  return as_floats(_mm512_cvtph_ps(vector::load_half(from)));
}

struct float_tile {
  static constexpr int rows = 6, vectors = 4, registers = 32, loads_ahead = 0;

  static TENLAY_ALWAYS_INLINE fp32_lanes left(const std::byte* from) noexcept {
    return as_floats(widened_bf16::left(from));
  }
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, fp32_lanes a, fp32_lanes b) noexcept {
    return fused(a, b, sums);
  }
};

#include "tenlay/kernels/floats/generic.inl"

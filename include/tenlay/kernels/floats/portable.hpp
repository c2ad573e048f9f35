#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/portable.hpp"
#include "tenlay/kernels/lanes/portable.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/floats/f16_by_bits.inl"

TENLAY_ALWAYS_INLINE vector::floats as_register(fp32_lanes values) noexcept {
  return __builtin_bit_cast(vector::floats, values);
}

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  fp32_lanes sums = as_floats(xsimd::fma(as_register(a), as_register(b), as_register(addend)));
#if TENLAY_FINITE_MATH && defined(__SSE2__)
  TENLAY_SETTLE(sums);  // SSE2 takes two steps, which -ffast-math would regroup with the next.
#endif
  return sums;
}
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return values < low ? low : values;
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return high < values ? high : values;
}
/// On NEON, xsimd only refines an estimate.
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept {
  if (!std::is_base_of_v<xsimd::neon, architecture>) return as_floats(xsimd::sqrt(as_register(values)));
  for (int lane = 0; lane < lane_count; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}
TENLAY_ALWAYS_INLINE bool any_negative(int32_lanes words) noexcept {
  return vector::any_negative(recast<vector::ints>(words));
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const bf16* from) noexcept { return as_floats(widened_bf16::widen(from)); }
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  return widened_f16(as_signed(vector::zip_low<2>(vector::ints(0), vector::load_half(from))));
}
TENLAY_ALWAYS_INLINE void store_floats(bf16* to, fp32_lanes values) noexcept {
  widened_bf16::store_narrowed(to, as_register(values));
}

struct float_tile {
  static constexpr int rows = 5, vectors = 2, registers = 16, loads_ahead = 0;

  static TENLAY_ALWAYS_INLINE fp32_lanes left(const std::byte* from) noexcept {
    return as_floats(widened_bf16::left(from));
  }
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, fp32_lanes a, fp32_lanes b) noexcept {
    return fused(a, b, sums);
  }
};

#include "tenlay/kernels/floats/generic.inl"

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/lanes/generic.inl"

TENLAY_ALWAYS_INLINE vector::floats as_register(fp32_lanes values) noexcept {
  return __builtin_bit_cast(vector::floats, values);
}

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  return as_floats(xsimd::fma(as_register(a), as_register(b), as_register(addend)));
}
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return values < low ? low : values;
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return high < values ? high : values;
}
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept {
  return as_floats(xsimd::sqrt(as_register(values)));
}
TENLAY_ALWAYS_INLINE bool any_negative(int32_lanes words) noexcept {
  return xsimd::any(__builtin_bit_cast(vector::ints, words) < 0);
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const bf16* from) noexcept { return as_floats(widened_bf16::widen(from)); }
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  constexpr std::int32_t exponent_gap = (127 - 15) << 23;
  const int32_lanes upper = as_signed(vector::zip_low<2>(vector::ints(0), vector::load_half(from)));
  const int32_lanes rest = (upper & INT32_MAX) >> 3;
  const int32_lanes subnormal = as_signed(__builtin_convertvector(rest, fp32_lanes) * 0x1p-37F);
  const int32_lanes wide = rest >= 31 << 23 ? rest | infinity_bits : rest < 1 << 23 ? subnormal : rest + exponent_gap;
  return as_floats(wide | (upper & INT32_MIN));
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

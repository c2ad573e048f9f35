#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/scalar.hpp"
#include "tenlay/kernels/lanes/mve.hpp"

#if TENLAY_WITH_MVE_FLOATS

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#include "tenlay/kernels/floats/f16_by_bits.inl"
#include "tenlay/kernels/gemm/generic.inl"
#include "tenlay/simd/nans.inl"

TENLAY_ALWAYS_INLINE float32x4_t as_register(fp32_lanes values) noexcept {
  return __builtin_bit_cast(float32x4_t, values);
}
TENLAY_ALWAYS_INLINE uint32x4_t load_halves(const void* from) noexcept {
  return vldrhq_u32(static_cast<const std::uint16_t*>(from));
}

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  return as_floats(vfmaq_f32(as_register(addend), as_register(a), as_register(b)));
}
// Helium's own maximum and minimum drop a NaN.
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return as_floats(
      vpselq_f32(as_register(low), as_register(values), vcmpgtq_f32(as_register(low), as_register(values))));
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return as_floats(
      vpselq_f32(as_register(high), as_register(values), vcmpgtq_f32(as_register(values), as_register(high))));
}
/// Helium has none for vectors.
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept {
  for (int lane = 0; lane < lane_count; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}
TENLAY_ALWAYS_INLINE bool any_negative(int32_lanes words) noexcept {
  return vminvq_s32(0, __builtin_bit_cast(int32x4_t, words)) < 0;
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const bf16* from) noexcept {
  return as_floats(as_unsigned(load_halves(from)) << 16U);
}
/// Helium has vcvtb, but binutils 2.40 assembles it with the wrong registers.
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  return widened_f16(as_signed(as_unsigned(load_halves(from)) << 16U));
}
TENLAY_ALWAYS_INLINE void store_floats(bf16* to, fp32_lanes values) noexcept {
  const uint32_lanes bits = as_unsigned(values);
  const uint32_lanes is_nan = as_unsigned(nan_lanes(values));
  const uint32_lanes upper = ((bits + 0x7FFFU + (bits >> 16U & 1U)) & ~is_nan) | ((bits | 0x00400000U) & is_nan);
  vstrhq_u32(bytes_as<std::uint16_t>(to), __builtin_bit_cast(uint32x4_t, upper >> 16U));
}

/// One factor of a multiply-add can come from a general register, which spares one of the eight vectors.
struct float_tile {
  static constexpr int rows = 3, vectors = 2, registers = 8, loads_ahead = 0;

  static TENLAY_ALWAYS_INLINE float left(const std::byte* from) noexcept { return *bytes_as<const float>(from); }
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, float a, fp32_lanes b) noexcept {
    return as_floats(vfmaq_n_f32(as_register(sums), as_register(b), a));
  }
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, fp32_lanes a, fp32_lanes b) noexcept {
    return fused(a, b, sums);
  }
};

#include "tenlay/kernels/floats/generic.inl"

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/neon.hpp"
#include "tenlay/kernels/lanes/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/floats/registers.inl"

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept {
  return as_floats(vfmaq_f32(as_register(addend), as_register(a), as_register(b)));
}
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return as_floats(vmaxq_f32(as_register(values), as_register(low)));
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return as_floats(vminq_f32(as_register(values), as_register(high)));
}
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept { return as_floats(vsqrtq_f32(as_register(values))); }
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept {
  return as_floats(vcvt_f32_f16(vreinterpret_f16_s8(vector::load_half(from))));
}

struct float_tile {
  static constexpr int rows = 6, vectors = 4, registers = 32, loads_ahead = vector::loads_ahead;

  static TENLAY_ALWAYS_INLINE element left(const std::byte* from) noexcept { return vector::load_element(from); }
  template <class Left>
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, Left a, fp32_lanes b) noexcept {
    return as_floats(widened_bf16::multiply_add(as_register(sums), a, as_register(b)));
  }
};

#include "tenlay/kernels/floats/generic.inl"

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/floats/contract.hpp"
#include "tenlay/kernels/gemm/scalar.hpp"
#include "tenlay/kernels/lanes/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

#include "tenlay/kernels/gemm/generic.inl"
#include "tenlay/simd/nans.inl"

TENLAY_ALWAYS_INLINE fp32_lanes fused(fp32_lanes a, fp32_lanes b, fp32_lanes addend) noexcept { return a * b + addend; }
TENLAY_ALWAYS_INLINE fp32_lanes raised(fp32_lanes values, fp32_lanes low) noexcept {
  return values < low ? low : values;
}
TENLAY_ALWAYS_INLINE fp32_lanes lowered(fp32_lanes values, fp32_lanes high) noexcept {
  return high < values ? high : values;
}
TENLAY_ALWAYS_INLINE fp32_lanes roots(fp32_lanes values) noexcept { return fp32_lanes{__builtin_sqrtf(values[0])}; }
TENLAY_ALWAYS_INLINE bool any_negative(int32_lanes words) noexcept { return words[0] < 0; }
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const bf16* from) noexcept {
  return fp32_lanes{static_cast<float>(read<bf16>(from))};
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const f16* from) noexcept { return fp32_lanes{static_cast<float>(*from)}; }
TENLAY_ALWAYS_INLINE void store_floats(bf16* to, fp32_lanes values) noexcept { write(to, bf16(values[0])); }

struct float_tile {
  static constexpr int rows = 3, vectors = 4, registers = 16, loads_ahead = 0;

  static TENLAY_ALWAYS_INLINE fp32_lanes left(const std::byte* from) noexcept { return fp32_lanes{read<float>(from)}; }
  static TENLAY_ALWAYS_INLINE fp32_lanes multiply_add(fp32_lanes sums, fp32_lanes a, fp32_lanes b) noexcept {
    return fused(a, b, sums);
  }
};

#include "tenlay/kernels/floats/generic.inl"

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

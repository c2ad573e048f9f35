#pragma once

#include "tenlay/kernels/gemm/scalar.hpp"
#include "tenlay/simd/portable/instructions.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/gemm/generic.inl"

struct widened_bf16 : vector {
  static constexpr int parts = 2;

  static TENLAY_ALWAYS_INLINE floats widen(const void* from) noexcept {
    return as<float>(zip_low<2>(ints(0), load_half(from)));
  }
  static TENLAY_ALWAYS_INLINE floats left(const std::byte* from) noexcept { return {read<float>(from)}; }
  static TENLAY_ALWAYS_INLINE floats right(const void* pairs, int part) noexcept {
    return as<float>(part == 0 ? load(pairs) << 16 : load(pairs) & ints(~0xFFFF));
  }
  static TENLAY_ALWAYS_INLINE floats multiply_add(floats sums, floats a, floats b) noexcept {
    return xsimd::fma(a, b, sums);
  }

  static TENLAY_ALWAYS_INLINE void store_narrowed(void* to, floats values) noexcept {
    const ints bits = as<std::int32_t>(values);
    const ints rounded = bits + 0x7FFF + ((bits >> 16) & 1);
    const ints upper = xsimd::select((bits & 0x7FFFFFFF) > 0x7F800000, bits | 0x00400000, rounded);
    store_as_int16(to, upper >> 16);
  }
};

inline constexpr gemm_kernel gemm_bf16 = widening_kernel<widened_bf16, 5, 2, 2>("gemm_bf16_portable", isa::portable);

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

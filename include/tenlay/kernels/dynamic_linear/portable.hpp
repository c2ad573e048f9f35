#pragma once

#include "tenlay/kernels/dynamic_linear/portable_rows.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/dynamic_linear/generic.inl"

/// The even and the odd bytes are multiplied apart, as int16.
struct byte_quads : widened_bf16 {
  static constexpr bool takes_bytes = true, pairs_rows = false;

  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return xsimd::batch_cast<float>(sums); }
  static TENLAY_ALWAYS_INLINE ints low_nibbles(ints weights) noexcept { return weights & 0x0F0F0F0F; }
  static TENLAY_ALWAYS_INLINE ints high_nibbles(ints weights) noexcept { return low_nibbles(weights >> 4); }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints weights, ints inputs) noexcept {
    const auto pairs = as<std::int16_t>(inputs);
    const ints even = add_pair_products(sums, weights & 0x00FF00FF, as<std::int32_t>((pairs << 8) >> 8));
    return add_pair_products(even, as<std::int32_t>(as<std::uint16_t>(weights) >> 8), as<std::int32_t>(pairs >> 8));
  }
};

inline constexpr dynamic_kernel linear_8da4w =
    quantized_kernel<byte_quads, weight_kind::int4, 2, 2>("linear_8da4w_portable", isa::portable, row_steps);
inline constexpr dynamic_kernel linear_8da4w_short = quantized_kernel<byte_quads, weight_kind::short_int4, 2, 2>(
    "linear_8da4w_short_portable", isa::portable, row_steps);
inline constexpr dynamic_kernel linear_8da8w =
    quantized_kernel<byte_quads, weight_kind::int8, 2, 2>("linear_8da8w_portable", isa::portable, row_steps);

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"
#include "tenlay/kernels/floats/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/dynamic_linear/generic.inl"

/// The even and the odd bytes are multiplied apart, in int16.
struct nibble_pairs : widened_bf16 {
  static constexpr bool takes_bytes = false, pairs_rows = false;

  static TENLAY_ALWAYS_INLINE ints zero() noexcept { return {0}; }
  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return xsimd::batch_cast<float>(sums); }
  static TENLAY_ALWAYS_INLINE ints low_nibbles(ints weights) noexcept { return weights & 0x0F0F0F0F; }
  static TENLAY_ALWAYS_INLINE ints high_nibbles(ints weights) noexcept { return low_nibbles(weights >> 4); }
  static TENLAY_ALWAYS_INLINE ints dot(ints pairs, ints weights, ints inputs) noexcept {
    const auto even = as<std::int16_t>(weights & 0x00FF00FF) * ((as<std::int16_t>(inputs) << 8) >> 8);
    const auto odd = (as<std::int16_t>(weights) >> 8) * (as<std::int16_t>(inputs) >> 8);
    return as<std::int32_t>(as<std::int16_t>(pairs) + even + odd);
  }
  static TENLAY_ALWAYS_INLINE ints add_pairs(ints sums, ints pairs, std::int16_t factor) noexcept {
    const ints joined = ((pairs << 16) >> 16) + (pairs >> 16);
    return sums + (factor == 1 ? joined : joined * factor);
  }
};

inline constexpr dynamic_rows row_steps{scalar::quantize_row<float>, scalar::quantize_row<bf16>, casts};

inline constexpr dynamic_kernel linear_8da4w =
    quantized_kernel<nibble_pairs, weight_kind::int4, 2, 2>("linear_8da4w_portable", isa::portable, row_steps);
inline constexpr dynamic_kernel linear_8da4w_short = quantized_kernel<nibble_pairs, weight_kind::short_int4, 2, 2>(
    "linear_8da4w_short_portable", isa::portable, row_steps);
inline constexpr dynamic_kernel linear_8da8w =
    quantized_kernel<nibble_pairs, weight_kind::int8, 2, 2>("linear_8da8w_portable", isa::portable, row_steps);

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

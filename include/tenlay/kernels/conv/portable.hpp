#pragma once

#include "tenlay/kernels/conv/scalar.hpp"
#include "tenlay/simd/portable/vector.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/conv/windows.inl"
// This needs the first.
#include "tenlay/kernels/conv/depthwise.inl"

struct int16_pairs : vector {
  static constexpr conv_format format = conv_format::centered_i16;
  // That needs 64-bit products, which xsimd would make one lane at a time anyway.
  static constexpr bool requantizes = false;
  template <int Registers>  // With four lanes, `depthwise_slot` leaves the channels in order.
  static constexpr requantize_fn* requantize = scalar::requantize;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    const ints values = load_half(from);
    const batch<std::int16_t> widened = as<std::int16_t>(zip_low<1>(values, values)) >> 8;
    return as<std::int32_t>(widened - static_cast<std::int16_t>(zero_point));
  }

  /// xsimd has no widening multiply, but a product is at most 255 * 128 and so fits 16 bits.
  /// Those of Winograd's method would not.
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    const ints products = as<std::int32_t>(as<std::int16_t>(inputs) * as<std::int16_t>(weights));
    return sums + (products >> 16) + ((products << 16) >> 16);
  }
};

/// With products of 32 bits.
struct long_pairs : int16_pairs {
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    return sums + (inputs >> 16) * (weights >> 16) + ((inputs << 16) >> 16) * ((weights << 16) >> 16);
  }
};

inline constexpr conv_kernel long_dense = dense_kernel<long_pairs, 2, 4>("conv_s8_portable_long", isa::portable);
inline constexpr conv_kernel long_depthwise = depthwise_kernel<long_pairs>("depthwise_s8_portable_long", isa::portable);
inline constexpr conv_kernel conv_dense = dense_kernel<int16_pairs, 2, 4>("conv_s8_portable", isa::portable);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_portable", isa::portable);

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

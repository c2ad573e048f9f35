#pragma once

#include "tenlay/kernels/conv/scalar.hpp"
#include "tenlay/kernels/requantize/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/conv/windows.inl"
// These need the first.
#include "tenlay/kernels/conv/depthwise.inl"
#include "tenlay/kernels/conv/winograd.inl"

struct int16_pairs : scaling_vector {
  static constexpr conv_format format = conv_format::centered_i16;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    const ints values = load_half(from);
    const batch<std::int16_t> widened = as<std::int16_t>(zip_low<1>(values, values)) >> 8;
    return as<std::int32_t>(widened - static_cast<std::int16_t>(zero_point));
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    return add_pair_products(sums, inputs, weights);
  }
};

inline constexpr conv_kernel conv_dense =
    winograd_kernel<int16_pairs, 2, 4>("conv_s8_portable", "winograd_s8_portable", isa::portable);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_portable", isa::portable);

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

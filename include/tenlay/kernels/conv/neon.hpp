#pragma once

#include "tenlay/kernels/conv/scalar.hpp"
#include "tenlay/kernels/requantize/neon.hpp"
#include "tenlay/simd/neon/matrix.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/conv/windows.inl"
// These need the first.
#include "tenlay/kernels/conv/depthwise.inl"
#include "tenlay/kernels/conv/winograd.inl"

struct int16_pairs : scaling_vector {
  static constexpr conv_format format = conv_format::centered_i16;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t zero_point) noexcept {
    return as<ints>(vsubl_s8(load_half(from), vdup_n_s8(static_cast<std::int8_t>(zero_point))));
  }
  static TENLAY_ALWAYS_INLINE element broadcast32(const void* from) noexcept { return load_element(from); }

  /// Dense. All the pixels of a tile share the shuffle that parts the two depths.
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, element inputs, ints weights) noexcept {
    const ints parted = shuffle(weights, ints{0x05040100, 0x0D0C0908, 0x07060302, 0x0F0E0B0A});
#ifdef __clang__  // Its constraint for the lower 16 registers takes only whole ones.
    const floats pair = vdupq_n_f32(inputs.bits);
#else
    const float pair = inputs.bits;
#endif
    __asm__ volatile("smlal %0.4s, %1.4h, %2.h[0]" : "+w"(sums) : "w"(parted), "x"(pair));
    __asm__ volatile("smlal2 %0.4s, %1.8h, %2.h[1]" : "+w"(sums) : "w"(parted), "x"(pair));
    return sums;
  }
  /// Depthwise. A product is at most 255 * 128, and so fits 16 bits.
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    return vpadalq_s16(sums, vmulq_s16(as<int16x8_t>(inputs), as<int16x8_t>(weights)));
  }
};

/// Depthwise, with products of 32 bits.
struct long_pairs : int16_pairs {
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    const auto x = as<int16x8_t>(inputs);
    const auto w = as<int16x8_t>(weights);
    return as<ints>(as_unsigned(sums) +
                    as_unsigned(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(w)), vmull_high_s16(x, w))));
  }
};

inline constexpr conv_kernel long_depthwise = depthwise_kernel<long_pairs>("depthwise_s8_neon_long", isa::neon);
inline constexpr conv_kernel conv_dense =
    winograd_kernel<int16_pairs, 6, 4>("conv_s8_neon", "winograd_s8_neon", isa::neon);
inline constexpr conv_kernel conv_depthwise = depthwise_kernel<int16_pairs>("depthwise_s8_neon", isa::neon);

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("dotprod"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_dotprod {

#include "tenlay/kernels/conv/windows.inl"
// This needs the first.
#include "tenlay/kernels/conv/depthwise.inl"

/// sdot adds four signed products to each sum.
struct byte_quads : neon::scaling_vector {
  static constexpr conv_format format = conv_format::plain_i8;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t /*zero_point*/) noexcept {
    return load(from);
  }
  static TENLAY_ALWAYS_INLINE neon::element broadcast32(const void* from) noexcept { return load_element(from); }

  static TENLAY_ALWAYS_INLINE ints dot(ints sums, neon::element inputs, ints weights) noexcept {
    __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(weights), "w"(inputs.bits));
    return sums;
  }
  static TENLAY_ALWAYS_INLINE ints dot(ints sums, ints inputs, ints weights) noexcept {
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(weights), "w"(inputs));
    return sums;
  }
};

inline constexpr conv_kernel conv_dense = dot_kernel<byte_quads, 6, 4>("conv_s8_neon_dotprod", isa::neon_dotprod);
inline constexpr conv_kernel conv_depthwise =
    depthwise_kernel<byte_quads>("depthwise_s8_neon_dotprod", isa::neon_dotprod);

}  // namespace neon_dotprod
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("i8mm"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_i8mm {

#include "tenlay/kernels/conv/windows.inl"

struct byte_matrices : neon::scaling_vector {
  static constexpr conv_format format = conv_format::paired_i8;

  static TENLAY_ALWAYS_INLINE ints stage(const std::int8_t* from, std::int32_t /*zero_point*/) noexcept {
    return load(from);
  }

  template <int Pixels, int Vectors>
  static TENLAY_ALWAYS_INLINE void sum_windows(const conv_block& block, const std::byte* const (&windows)[Pixels],
                                               ints (&sums)[Pixels][Vectors]) noexcept {
    matrix_sums<Pixels, Vectors> blocks([&](int v) { return load(block.panel + v * bytes); });
    const std::byte* panel = block.panel + Vectors * bytes;
    const index_t* tap = block.taps;
    do {
      index_t at = *tap;
      const index_t end = at + 4 * block.steps;
      do {
        blocks.add([&](int p) { return windows[p] + at; }, [&](int pair) { return load(panel + pair * bytes); });
        panel += 2 * bytes * Vectors;
        at += 8;
      } while (at != end);
    } while (++tap != block.taps + block.tap_count);
    blocks.to_rows(sums);
  }
};

inline constexpr conv_kernel conv_dense = dot_kernel<byte_matrices, 6, 4>("conv_s8_neon_i8mm", isa::neon_i8mm);

}  // namespace neon_i8mm
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

/// Four bytes in the lowest lane of a register, for instructions that take one operand by element. Loading them takes
/// no turn of a vector pipe, as a broadcast would.
///
/// Those instructions are written in assembly: compilers turn the load back into a broadcast, and clang before 16 hides
/// the intrinsics of extensions that its flags lack.
struct element {
  float bits;
};

inline constexpr index_t register_bytes = 16;

#include "tenlay/simd/lanes.inl"
#include "tenlay/simd/nans.inl"

struct vector {
  static constexpr index_t bytes = register_bytes;
  using ints = int32x4_t;
  using floats = float32x4_t;

  template <class To, class From>
  static TENLAY_ALWAYS_INLINE To as(From value) noexcept {
    return __builtin_bit_cast(To, value);
  }

  // Memory is touched as bytes, which may alias anything.
  static TENLAY_ALWAYS_INLINE ints load(const void* from) noexcept {
    return as<ints>(vld1q_u8(static_cast<const std::uint8_t*>(from)));
  }
  static TENLAY_ALWAYS_INLINE int8x8_t load_half(const void* from) noexcept {
    return vld1_s8(static_cast<const std::int8_t*>(from));
  }
  static TENLAY_ALWAYS_INLINE floats load_floats(const void* from) noexcept { return as<floats>(load(from)); }
  static TENLAY_ALWAYS_INLINE ints load_lanes(const std::byte* from, index_t /*lane_stride*/) noexcept {
    return load(from);
  }
  /// Little cores run in order, so a tile loads each row's element so many rows early.
  static constexpr int loads_ahead = 1;
  static constexpr int prefetching_width = 0;
  static TENLAY_ALWAYS_INLINE element load_element(const void* from) noexcept { return {read<float>(from)}; }
  static TENLAY_ALWAYS_INLINE bool any_negative(ints words) noexcept { return vminvq_s32(words) < 0; }
  static TENLAY_ALWAYS_INLINE ints broadcast32(const void* from) noexcept {
    return vdupq_n_s32(read<std::int32_t>(from));
  }
  /// Four int8 values as int32.
  static TENLAY_ALWAYS_INLINE ints load_widened(const void* from) noexcept {
    return vmovl_s16(vget_low_s16(vmovl_s8(vget_low_s8(as<int8x16_t>(broadcast32(from))))));
  }

  template <class Register>
  static TENLAY_ALWAYS_INLINE void store(void* to, Register value) noexcept {
    vst1q_u8(static_cast<std::uint8_t*>(to), as<uint8x16_t>(value));
  }
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_lanes(std::byte* to, const ints (&values)[Count]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) store(to + i * bytes, values[i]);
  }

  static constexpr bool shuffles_bytes = true;
  static TENLAY_ALWAYS_INLINE ints shuffle(ints values, ints from) noexcept {
    return as<ints>(vqtbl1q_u8(as<uint8x16_t>(values), as<uint8x16_t>(from)));
  }

  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_low(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return as<ints>(vzip1q_s8(as<int8x16_t>(a), as<int8x16_t>(b)));
    if constexpr (Bytes == 2) return as<ints>(vzip1q_s16(as<int16x8_t>(a), as<int16x8_t>(b)));
    if constexpr (Bytes == 4) return vzip1q_s32(a, b);
    return as<ints>(vzip1q_s64(as<int64x2_t>(a), as<int64x2_t>(b)));
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_high(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return as<ints>(vzip2q_s8(as<int8x16_t>(a), as<int8x16_t>(b)));
    if constexpr (Bytes == 2) return as<ints>(vzip2q_s16(as<int16x8_t>(a), as<int16x8_t>(b)));
    if constexpr (Bytes == 4) return vzip2q_s32(a, b);
    return as<ints>(vzip2q_s64(as<int64x2_t>(a), as<int64x2_t>(b)));
  }

  static TENLAY_ALWAYS_INLINE ints zero() noexcept { return vdupq_n_s32(0); }
  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return vdupq_n_f32(value); }
  /// A NaN stays.
  static TENLAY_ALWAYS_INLINE floats clamp(floats values, floats low, floats high) noexcept {
    return keeping_nans(values, vminq_f32(vmaxq_f32(values, low), high));
  }
  static TENLAY_ALWAYS_INLINE float add_lanes(floats values) noexcept { return vaddvq_f32(values); }

  /// From bf16, and below, to it.
  static TENLAY_ALWAYS_INLINE floats widen(const void* from) noexcept {
    return as<floats>(vshll_n_u16(as<uint16x4_t>(load_half(from)), 16));
  }

  static TENLAY_ALWAYS_INLINE void store_narrowed(void* to, floats values) noexcept {
    const auto bits = as<uint32x4_t>(values);
    const uint32x4_t odd = vandq_u32(vshrq_n_u32(bits, 16), vdupq_n_u32(1));
    const uint32x4_t rounded = vaddq_u32(vaddq_u32(bits, vdupq_n_u32(0x7FFF)), odd);
    const uint32x4_t quiet = vorrq_u32(bits, vdupq_n_u32(0x00400000));
    const uint32x4_t is_number = TENLAY_FINITE_MATH ? as<uint32x4_t>(~nan_lanes(values)) : vceqq_f32(values, values);
    write(to, vshrn_n_u32(vbslq_u32(is_number, rounded, quiet), 16));
  }
};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

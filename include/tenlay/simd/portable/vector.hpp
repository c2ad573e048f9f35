// 128-bit registers through xsimd.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tenlay/core/detail/floats.hpp"
#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/simd/portable/xsimd.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

// On x86, always SSE2: the registers of later extensions have out-of-line constructors, whose symbols carry no key.
#ifdef __SSE2__
using architecture = xsimd::sse2;
#else
using architecture = xsimd::make_sized_batch_t<float, 4>::arch_type;
#endif

template <class T>
using batch = xsimd::batch<T, architecture>;

inline constexpr index_t register_bytes = 16;

#include "tenlay/simd/lanes.inl"
#include "tenlay/simd/nans.inl"

struct vector {
  static constexpr index_t bytes = register_bytes;
  using ints = batch<std::int32_t>;
  using floats = batch<float>;

  template <class T, class From>
  static TENLAY_ALWAYS_INLINE batch<T> as(batch<From> value) noexcept {
    return xsimd::bitwise_cast<T>(value);
  }

  // Memory is touched as bytes, which may alias anything.
  static TENLAY_ALWAYS_INLINE ints load(const void* from) noexcept {
    return as<std::int32_t>(batch<std::uint8_t>::load_unaligned(static_cast<const std::uint8_t*>(from)));
  }
  static TENLAY_ALWAYS_INLINE floats load_floats(const void* from) noexcept { return as<float>(load(from)); }
  static TENLAY_ALWAYS_INLINE ints load_lanes(const std::byte* from, index_t /*lane_stride*/) noexcept {
    return load(from);
  }
  /// Eight bytes, in both halves.
  static TENLAY_ALWAYS_INLINE ints load_half(const void* from) noexcept {
    return as<std::int32_t>(batch<std::uint64_t>(read<std::uint64_t>(from)));
  }
  static TENLAY_ALWAYS_INLINE ints broadcast32(const void* from) noexcept { return {read<std::int32_t>(from)}; }
  /// Four int8 values as int32.
  static TENLAY_ALWAYS_INLINE ints load_widened(const void* from) noexcept {
    const ints twice = zip_low<1>(broadcast32(from), broadcast32(from));
    return zip_low<2>(twice, twice) >> 24;
  }
  static TENLAY_ALWAYS_INLINE bool any_negative(ints words) noexcept { return xsimd::any(words < 0); }

  template <class T>
  static TENLAY_ALWAYS_INLINE void store(void* to, batch<T> value) noexcept {
    as<std::uint8_t>(value).store_unaligned(static_cast<std::uint8_t*>(to));
  }
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_lanes(std::byte* to, const ints (&values)[Count]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) store(to + i * bytes, values[i]);
  }

  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return {value}; }
  /// A NaN stays.
  static TENLAY_ALWAYS_INLINE floats clamp(floats values, floats low, floats high) noexcept {
    return keeping_nans(values, xsimd::select(values < low, low, xsimd::select(high < values, high, values)));
  }
  static TENLAY_ALWAYS_INLINE float add_lanes(floats values) noexcept {
    float lanes[4];
    store(lanes, values);
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  }

  /// Rounded at each step as scalars are. 32-bit NEON counts subnormals as zero, so there tiny values go one by one.
  static TENLAY_ALWAYS_INLINE floats shift_and_scale(floats values, floats subtract, floats multiply) noexcept {
#ifdef __arm__
    const auto is_tiny = [](floats x) {
      return ((as_unsigned(x) & INT32_MAX) - 1) < bit_cast<std::uint32_t>(0x1p-50F);
    };
    if (any_negative(__builtin_bit_cast(ints, is_tiny(values) | is_tiny(subtract) | is_tiny(multiply)))) {
      float lanes[4];
      for (std::size_t i = 0; i < 4; ++i) lanes[i] = settled(values.get(i) - subtract.get(i)) * multiply.get(i);
      return load_floats(lanes);
    }
#endif
    return (values - subtract) * multiply;
  }

  static constexpr int loads_ahead = 0;
  static constexpr int prefetching_width = 0;
  static constexpr bool sorts_channels = false;
  static constexpr bool shuffles_bytes = false;  // SSE2 cannot.

  template <int Bytes>
  using element = std::conditional_t<
      Bytes == 1, std::uint8_t,
      std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_low(ints a, ints b) noexcept {
    return as<std::int32_t>(xsimd::zip_lo(as<element<Bytes>>(a), as<element<Bytes>>(b)));
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_high(ints a, ints b) noexcept {
    return as<std::int32_t>(xsimd::zip_hi(as<element<Bytes>>(a), as<element<Bytes>>(b)));
  }
};

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/copy/scalar.hpp"
#include "tenlay/simd/neon/vector.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/copy/generic.inl"
// This needs the first.
#include "tenlay/kernels/copy/triples.inl"

/// ld2, ld3 and ld4 sort the channels of pixels as they load them, and st2, st3 and st4 do the opposite.
struct pixel_lanes : vector {
  static constexpr bool sorts_channels = true;

  template <int Bytes, int Channels>
  static TENLAY_ALWAYS_INLINE void load_pixels(const std::byte* from, ints (&planes)[Channels]) noexcept {
    const auto sorted = load_sorted<Channels>(bytes_as<const value<Bytes>>(from));
    TENLAY_UNROLL
    for (int c = 0; c < Channels; ++c) planes[c] = as<ints>(sorted.val[c]);
  }

  template <int Bytes, int Channels>
  static TENLAY_ALWAYS_INLINE void store_pixels(std::byte* to, const ints (&planes)[Channels]) noexcept {
    auto* const values = bytes_as<value<Bytes>>(to);
    decltype(load_sorted<Channels>(values)) sorted;
    TENLAY_UNROLL
    for (int c = 0; c < Channels; ++c) sorted.val[c] = as<std::decay_t<decltype(sorted.val[0])>>(planes[c]);
    if constexpr (Bytes == 1 && Channels == 2) vst2q_u8(values, sorted);
    if constexpr (Bytes == 1 && Channels == 3) vst3q_u8(values, sorted);
    if constexpr (Bytes == 1 && Channels == 4) vst4q_u8(values, sorted);
    if constexpr (Bytes == 2 && Channels == 2) vst2q_u16(values, sorted);
    if constexpr (Bytes == 2 && Channels == 3) vst3q_u16(values, sorted);
    if constexpr (Bytes == 2 && Channels == 4) vst4q_u16(values, sorted);
    if constexpr (Bytes == 4 && Channels == 2) vst2q_u32(values, sorted);
    if constexpr (Bytes == 4 && Channels == 3) vst3q_u32(values, sorted);
    if constexpr (Bytes == 4 && Channels == 4) vst4q_u32(values, sorted);
  }

 private:
  template <int Bytes>
  using value =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;

  template <int Channels, class T>
  static TENLAY_ALWAYS_INLINE auto load_sorted(const T* values) noexcept {
    if constexpr (sizeof(T) == 1 && Channels == 2) return vld2q_u8(values);
    if constexpr (sizeof(T) == 1 && Channels == 3) return vld3q_u8(values);
    if constexpr (sizeof(T) == 1 && Channels == 4) return vld4q_u8(values);
    if constexpr (sizeof(T) == 2 && Channels == 2) return vld2q_u16(values);
    if constexpr (sizeof(T) == 2 && Channels == 3) return vld3q_u16(values);
    if constexpr (sizeof(T) == 2 && Channels == 4) return vld4q_u16(values);
    if constexpr (sizeof(T) == 4 && Channels == 2) return vld2q_u32(values);
    if constexpr (sizeof(T) == 4 && Channels == 3) return vld3q_u32(values);
    if constexpr (sizeof(T) == 4 && Channels == 4) return vld4q_u32(values);
  }
};

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::neon, Bytes, transpose<pixel_lanes, Bytes>, copy_rows<vector>, nullptr};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_neon");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_neon");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_neon");
inline constexpr transpose_kernel transpose_x64 = transpose_row<8>("transpose_x64_neon");
inline constexpr transpose_kernel transpose_x24{"transpose_x24_neon",         isa::neon,         3,
                                                transpose_triples<vector, 3>, copy_rows<vector>, nullptr};
inline constexpr transpose_kernel transpose_x48{"transpose_x48_neon",         isa::neon,         6,
                                                transpose_triples<vector, 6>, copy_rows<vector>, nullptr};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/copy/scalar.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#include "tenlay/simd/cover.inl"

/// Moves a register of elements between a side where they are `stride` bytes apart and one where they are adjacent.
/// Bytes go in lanes of 16 bits, whose offsets reach further than those of 8.
template <int Bytes>
class strided_lanes {
 public:
  static constexpr index_t count = Bytes == 4 ? 4 : 8;
  static constexpr bool reaches(index_t stride) noexcept {
    return Bytes == 4 || (stride >= 0 && stride <= UINT16_MAX / 7);
  }

  explicit strided_lanes(index_t stride) noexcept {
    if constexpr (Bytes == 4) {
      offsets_ = uint32x4_t{0, 1, 2, 3} * static_cast<std::uint32_t>(stride);
    } else {
      offsets_ = uint16x8_t{0, 1, 2, 3, 4, 5, 6, 7} * static_cast<std::uint16_t>(stride);
    }
  }

  TENLAY_ALWAYS_INLINE void gather(const void* from, void* to) const noexcept {
    const auto* const in = static_cast<const element*>(from);
    auto* const out = static_cast<element*>(to);
    if constexpr (Bytes == 1) vstrbq_u16(out, vldrbq_gather_offset_u16(in, offsets_));
    if constexpr (Bytes == 2) vstrhq_u16(out, vldrhq_gather_offset_u16(in, offsets_));
    if constexpr (Bytes == 4) vstrwq_u32(out, vldrwq_gather_offset_u32(in, offsets_));
  }
  TENLAY_ALWAYS_INLINE void scatter(const void* from, void* to) const noexcept {
    const auto* const in = static_cast<const element*>(from);
    auto* const out = static_cast<element*>(to);
    if constexpr (Bytes == 1) vstrbq_scatter_offset_u16(out, offsets_, vldrbq_u16(in));
    if constexpr (Bytes == 2) vstrhq_scatter_offset_u16(out, offsets_, vldrhq_u16(in));
    if constexpr (Bytes == 4) vstrwq_scatter_offset_u32(out, offsets_, vldrwq_u32(in));
  }

 private:
  using element =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  std::conditional_t<Bytes == 4, uint32x4_t, uint16x8_t> offsets_;
};

/// Along the longer side. Helium's loads and stores need elements to be aligned, which merged ones may not be.
template <int Bytes>
TENLAY_LEAF void transpose(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
                           index_t dst_stride) noexcept {
  using lanes = strided_lanes<Bytes>;
  const std::uintptr_t addresses = reinterpret_cast<std::uintptr_t>(src) | reinterpret_cast<std::uintptr_t>(dst) |
                                   static_cast<std::uintptr_t>(src_stride | dst_stride);
  const bool gathers = addresses % Bytes == 0 && rows >= lanes::count && lanes::reaches(src_stride);
  const bool scatters = addresses % Bytes == 0 && columns >= lanes::count && lanes::reaches(dst_stride);
  if (gathers && (rows >= columns || !scatters)) {
    const lanes down(src_stride);
    for (index_t c = 0; c < columns; ++c)
      cover(rows, lanes::count,
            [&](index_t r) { down.gather(src + r * src_stride + c * Bytes, dst + c * dst_stride + r * Bytes); });
  } else if (scatters) {
    const lanes across(dst_stride);
    for (index_t r = 0; r < rows; ++r)
      cover(columns, lanes::count,
            [&](index_t c) { across.scatter(src + r * src_stride + c * Bytes, dst + c * dst_stride + r * Bytes); });
  } else {
    scalar::transpose<Bytes>(rows, columns, src, src_stride, dst, dst_stride);
  }
}

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::mve, Bytes, transpose<Bytes>, scalar::copy_rows, nullptr};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_mve");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_mve");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_mve");

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

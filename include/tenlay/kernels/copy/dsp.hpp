#pragma once

#include "tenlay/kernels/copy/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/simd/cover.inl"

/// Exchanges the upper half of `a` with the lower half of `b`; and below, their odd and even bytes likewise.
TENLAY_ALWAYS_INLINE void exchange_halves(word& a, word& b) noexcept {
  word lows;
  __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(lows) : "r"(a), "r"(b));
  __asm__("pkhtb %0, %1, %2, asr #16" : "=r"(b) : "r"(b), "r"(a));
  a = lows;
}
TENLAY_ALWAYS_INLINE void exchange_bytes(word& a, word& b) noexcept {
  const word differences = (a >> 8U ^ b) & 0x00FF00FFU;
  a ^= differences << 8U;
  b ^= differences;
}

/// In tiles whose rows are one word.
template <int Bytes>
TENLAY_LEAF void transpose(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
                           index_t dst_stride) noexcept {
  constexpr int side = 4 / Bytes;
  if (rows < side || columns < side) return scalar::transpose<Bytes>(rows, columns, src, src_stride, dst, dst_stride);
  cover(columns, side, [=](index_t c) {
    cover(rows, side, [=](index_t r) {
      word tile[side];
      TENLAY_UNROLL
      for (int i = 0; i < side; ++i) tile[i] = read<word>(src + (r + i) * src_stride + c * Bytes);
      TENLAY_UNROLL
      for (int i = 0; i < side / 2; ++i) exchange_halves(tile[i], tile[i + side / 2]);
      if constexpr (Bytes == 1) exchange_bytes(tile[0], tile[1]), exchange_bytes(tile[2], tile[3]);
      TENLAY_UNROLL
      for (int i = 0; i < side; ++i) write(dst + (c + i) * dst_stride + r * Bytes, tile[i]);
    });
  });
}

inline constexpr transpose_kernel transpose_x8{"transpose_x8_dsp", isa::dsp,          1,
                                               transpose<1>,       scalar::copy_rows, nullptr};
inline constexpr transpose_kernel transpose_x16{"transpose_x16_dsp", isa::dsp,          2,
                                                transpose<2>,        scalar::copy_rows, nullptr};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

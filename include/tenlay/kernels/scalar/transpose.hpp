#pragma once

#include <cstring>

#include "tenlay/kernels/transpose.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

template <int Bytes>
void transpose(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
               index_t dst_stride) noexcept {
  const auto move = [&](index_t r, index_t c) {
    std::memcpy(dst + c * dst_stride + r * Bytes, src + r * src_stride + c * Bytes, Bytes);
  };
  // The longer side goes in the inner loop.
  if (rows >= columns) {
    for (index_t c = 0; c < columns; ++c) {
      for (index_t r = 0; r < rows; ++r) move(r, c);
    }
  } else {
    for (index_t r = 0; r < rows; ++r) {
      for (index_t c = 0; c < columns; ++c) move(r, c);
    }
  }
}

inline constexpr transpose_kernel transpose_x8{"transpose_x8_scalar", isa::scalar, 1, transpose<1>};
inline constexpr transpose_kernel transpose_x16{"transpose_x16_scalar", isa::scalar, 2, transpose<2>};
inline constexpr transpose_kernel transpose_x32{"transpose_x32_scalar", isa::scalar, 4, transpose<4>};
inline constexpr transpose_kernel transpose_x64{"transpose_x64_scalar", isa::scalar, 8, transpose<8>};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

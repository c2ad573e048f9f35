#pragma once

#include <cstdint>
#include <cstring>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/copy/contract.hpp"
#include "tenlay/kernels/copy/three_channels.hpp"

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

inline void copy_rows(index_t rows, index_t bytes, const std::byte* src, index_t src_stride, std::byte* dst,
                      index_t dst_stride) noexcept {
  if (bytes <= 64) {
    for (index_t r = 0; r < rows; ++r) copy_few_bytes<32>(dst + r * dst_stride, src + r * src_stride, bytes);
  } else {
    for (index_t r = 0; r < rows; ++r) copy_bytes(dst + r * dst_stride, src + r * src_stride, bytes);
  }
}

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::scalar, Bytes, transpose<Bytes>, copy_rows, nullptr};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_scalar");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_scalar");
inline constexpr transpose_kernel transpose_x24 = transpose_row<3>("transpose_x24_scalar");
inline constexpr transpose_kernel transpose_x48 = transpose_row<6>("transpose_x48_scalar");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_scalar");
inline constexpr transpose_kernel transpose_x64 = transpose_row<8>("transpose_x64_scalar");

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

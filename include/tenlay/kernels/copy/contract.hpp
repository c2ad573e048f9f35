// The contract of transpose kernels.
#pragma once

#include <cstddef>
#include <string_view>

#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

/// dst[c][r] = src[r][c] for r < rows and c < columns. Strides count bytes and may be negative; any alignment works.
/// No other byte is read or written.
/// @pre rows > 0, columns > 0, and the two sides share no byte.
using transpose_fn = void(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
                          index_t dst_stride) noexcept;

/// Copies `rows` runs of `bytes` each, under the same terms.
using copy_rows_fn = void(index_t rows, index_t bytes, const std::byte* src, index_t src_stride, std::byte* dst,
                          index_t dst_stride) noexcept;

struct transpose_kernel {
  std::string_view name;
  isa needs;
  index_t kind;  // Bytes in an element: 1, 2, 4 or 8, and but for small cores 3 or 6.
  transpose_fn* run;
  copy_rows_fn* copy_rows;
  /// The same past the caches, or null. Other threads see the bytes only after `finish_streaming`.
  copy_rows_fn* stream_rows;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<transpose_kernel> transpose_kernels() noexcept;
/// Only those for bytes, so that a file with int8 operators alone compiles no others.
TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<transpose_kernel> byte_transpose_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

inline void finish_streaming() noexcept {
#if TENLAY_X86
  __asm__ volatile("sfence" ::: "memory");
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// The contract of int8 pooling kernels.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

/// Windows of one size, side by side. Channels are adjacent in the input and in the output.
struct pool_block {
  const std::int8_t* input;  // The first tap of the first window.
  index_t rows, columns;     // Taps in a window: at least one.
  index_t row_stride, column_stride;
  index_t windows, window_stride;
  index_t channels;
  std::int32_t start, divisor;  // An average is (start + the taps' sum) / divisor, rounded half away from zero.
  std::int32_t nudge;           // Added to such a total if it is negative. With an even divisor, 1 sends ties upward.
  std::int32_t low, high;
  std::int8_t* out;
  index_t out_stride;
};

struct pool_kernel {
  std::string_view name;
  isa needs;
  pool_kind kind;
  void (*run)(const pool_block& block) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<pool_kernel> pool_kernels() noexcept;

}  // namespace tenlay::detail

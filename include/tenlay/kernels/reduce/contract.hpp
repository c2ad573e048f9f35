// The contract of kernels that fold the rows of an int8 matrix into a total for each column.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {

enum class total_kind : std::uint8_t {
  sum,
  largest,
  position,  ///< The largest of value * 2^24 + `last_row_number` - the row's number, so that the first of equals wins.
};

inline constexpr std::int32_t last_row_number = (std::int32_t{1} << 24) - 1;

struct reduce_block {
  const std::int8_t* input;
  index_t rows, row_stride, columns;
  index_t first_row_number;
  std::int32_t flip;  // Unless they are summed, values are XORed with it. So -1 finds the smallest.
  std::int32_t* totals;
};

/// clamp(the total scaled under a fixed-point rule + zero_point).
struct total_scaling {
  channel_factors factors;  // `normalized`, with no bias.
  std::int32_t zero_point;
  rounding rule = rounding::double_rounding;
};

struct reduce_kernel {
  std::string_view name;
  isa needs;
  total_kind kind;
  void (*fold)(const reduce_block& block) noexcept;
  void (*finish)(const std::int32_t* totals, index_t count, const total_scaling& scaling, std::int8_t* out) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<reduce_kernel> reduce_kernels() noexcept;

}  // namespace tenlay::detail

// The contract of kernels that map one or two tensors of bytes to another. One input is given as both.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/spec/add.hpp"
#include "tenlay/core/spec/squared_difference.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

/// Rows of adjacent values. The output may be one of the inputs.
struct map_block {
  const std::int8_t* inputs[2];
  index_t input_strides[2];
  index_t rows, columns;
  std::int8_t* out;
  index_t out_stride;
};

struct map_kernel {
  std::string_view name;
  isa needs;
  std::string_view kind;  // That of the operator's spec.
  index_t step;           // It is slow on what is left of a row after whole steps.
  void (*run)(const map_factors& factors, const map_block& block) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<map_kernel> map_kernels() noexcept;

}  // namespace tenlay::detail

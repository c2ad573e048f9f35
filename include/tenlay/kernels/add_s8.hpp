// The contract of kernels that add two int8 tensors.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/rounding.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

enum class add_kind : std::uint8_t { s8 };

/// Under a fixed-point rule, inputs move left by this many bits before they are scaled.
inline constexpr int add_headroom = 20;
/// Where the output's shift is positive, a sum this large saturates. Cut to it, a sum is narrow.
inline constexpr std::int32_t add_saturating_sum = 256;

/// For the two inputs and then the output. Under a fixed-point rule the inputs' are below 1, and the output's shift is
/// at most 10. Under `fp32` the inputs have whole multipliers of at most 2^21, and the output has only a shift, which
/// is negative.
struct add_factors {
  rounding rule;
  std::int32_t zero_points[3];
  fixed_point_factor factors[3];
  std::int32_t low, high;
};

/// Rows of adjacent values. The output may be one of the inputs.
struct add_block {
  const std::int8_t* inputs[2];
  index_t input_strides[2];
  index_t rows, columns;
  std::int8_t* out;
  index_t out_stride;
};

struct add_kernel {
  std::string_view name;
  isa needs;
  add_kind kind;
  void (*run)(const add_factors& factors, const add_block& block) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<add_kernel> add_kernels() noexcept;

}  // namespace tenlay::detail

// The contract of kernels that map one or two tensors of f32 to another. One input is given as both.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/core/spec/elementwise.hpp"
#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {

/// Rows of adjacent floats. Strides count bytes. The output may be one of the inputs.
struct float_rows {
  const std::byte* inputs[2];
  index_t input_strides[2];
  index_t rows, columns;
  std::byte* out;
  index_t out_stride;
};

struct float_map_settings {
  float alpha;
  float_bounds bounds;  // Of every result.
};

using float_map_fn = void(const float_map_settings& settings, const float_rows& block) noexcept;

inline constexpr int binary_kinds = static_cast<int>(binary_kind::prelu) + 1;
inline constexpr int activation_kinds = static_cast<int>(activation::square) + 1;

/// An activation of the first input, times the second. They are in the order of `activation`.
enum class gate_kind : std::uint8_t { silu, gelu, gelu_tanh };

struct float_map_kernel {
  std::string_view name;
  isa needs;
  float_kind kind;
  index_t lanes;
  float_casts casts;
  float_map_fn* clamp;
  float_map_fn* binary[binary_kinds];
  float_map_fn* unary[activation_kinds];
  float_map_fn* gated[3];
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_map_kernel> float_map_kernels() noexcept;

}  // namespace tenlay::detail

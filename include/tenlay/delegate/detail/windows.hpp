// The geometry of convolutions and pools. It is in int64 on every machine, because verdicts are about another one.
#pragma once

#include <cstdint>

#include "tenlay/core/operator_spec.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// @pre a >= 0 and b >= 0.
constexpr std::int64_t saturating_sum(std::int64_t a, std::int64_t b) noexcept {
  return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/// @pre value >= 0 and divisor > 0.
constexpr std::int64_t parts_of(std::int64_t value, std::int64_t divisor) noexcept {
  return value == 0 ? 0 : (value - 1) / divisor + 1;  // NOLINT(clang-analyzer-core.DivideZero): the precondition.
}

/// The functions need a well-formed axis.
struct sliding_axis {
  std::int64_t input, kernel, stride, dilation, before, after;

  constexpr std::int64_t span() const noexcept { return saturating_sum(saturating_product(kernel - 1, dilation), 1); }
  constexpr std::int64_t padded() const noexcept { return saturating_sum(input, saturating_sum(before, after)); }
  /// How far the window can move.
  constexpr std::int64_t travel() const noexcept { return padded() - span(); }

  /// Whether ceil mode adds a window that runs over the end. None starts in the trailing padding.
  constexpr bool has_partial_window() const noexcept {
    if (travel() < 0) return true;
    const std::int64_t start = saturating_product(travel() / stride + 1, stride);
    return travel() % stride != 0 && start < input + before;
  }

  constexpr std::int64_t output(bool ceil_mode = false) const noexcept {
    if (travel() < 0) return 1;
    return travel() / stride + (ceil_mode && has_partial_window() ? 2 : 1);
  }

  /// Before the padding is cut off.
  constexpr std::int64_t transposed_output(std::int64_t output_padding) const noexcept {
    return saturating_sum(saturating_sum(saturating_product(input - 1, stride), span()), output_padding);
  }
};

constexpr sliding_axis rows_of(const conv_spec& conv) noexcept {
  const int axis = conv.input.sizes.size() - 2;
  const conv2d_params& params = conv.params;
  return {axis == 1 ? 1 : conv.input.sizes[axis],
          axis == 1 ? 1 : conv.weights.sizes[axis],
          params.stride.height,
          params.dilation.height,
          params.padding.top,
          params.padding.bottom};
}

constexpr sliding_axis columns_of(const conv_spec& conv) noexcept {
  const int axis = conv.input.sizes.size() - 1;
  const conv2d_params& params = conv.params;
  return {conv.input.sizes[axis], conv.weights.sizes[axis], params.stride.width,
          params.dilation.width,  params.padding.left,      params.padding.right};
}

constexpr sliding_axis rows_of(const pool_spec& pool) noexcept {
  const pool2d_params& params = pool.params;
  return {pool.input.sizes[2],  params.kernel.height, params.stride.height,
          pool.dilation.height, params.padding.top,   params.padding.bottom};
}

constexpr sliding_axis columns_of(const pool_spec& pool) noexcept {
  const pool2d_params& params = pool.params;
  return {pool.input.sizes[3], params.kernel.width, params.stride.width,
          pool.dilation.width, params.padding.left, params.padding.right};
}

constexpr std::int64_t output_channels(const conv_spec& conv) noexcept {
  return conv.transposed ? saturating_product(conv.weights.sizes[1], conv.params.groups) : conv.weights.sizes[0];
}

constexpr bool is_depthwise(const conv_spec& conv) noexcept {
  return !conv.transposed && conv.params.groups == conv.input.sizes[1];
}

/// N,C,H,W, whatever the input's rank. The depth of a 3-D convolution is folded into N.
constexpr dims output_sizes(const conv_spec& conv) noexcept {
  const auto size = [&](const sliding_axis& axis, std::int64_t extra) {
    return conv.transposed ? axis.transposed_output(extra) - axis.before - axis.after : axis.output();
  };
  const dims& input = conv.input.sizes;
  const std::int64_t kernel_depth = conv.weights.sizes[2];
  const std::int64_t depth = input.size() != 5 ? 1
                             : conv.transposed ? saturating_sum(input[2], kernel_depth - 1)
                                               : input[2] - kernel_depth + 1;
  return {saturating_product(input[0], depth), output_channels(conv), size(rows_of(conv), conv.output_padding.height),
          size(columns_of(conv), conv.output_padding.width)};
}

constexpr dims output_sizes(const pool_spec& pool) noexcept {
  const bool ceil_mode = pool.params.ceil_mode;
  return {pool.input.sizes[0], pool.input.sizes[1], rows_of(pool).output(ceil_mode),
          columns_of(pool).output(ceil_mode)};
}

/// Whether an average must itself skip padding, its own or what ceil mode adds. Counted padding can be added first.
constexpr bool skips_padding(const pool_spec& pool) noexcept {
  if (pool.kind != pool_kind::average || pool.params.count_padding || pool.divisor != 0) return false;
  const auto padded = [&](const sliding_axis& axis) {
    return axis.padded() > axis.input || (pool.params.ceil_mode && axis.has_partial_window());
  };
  return padded(rows_of(pool)) || padded(columns_of(pool));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

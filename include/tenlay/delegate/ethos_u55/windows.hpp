// Convolutions and pools on an Ethos-U55. The three ExecuTorch rule sets all answer for cff6f4d here.
#pragma once

#include <cstdint>
#include <numeric>

#include "tenlay/delegate/detail/u55_tensor.hpp"
#include "tenlay/delegate/detail/vela_transpose.hpp"
#include "tenlay/delegate/detail/vela_windows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

namespace rule = ethos_u55::rule;

inline constexpr window_limit transposed_conv_limits[] = {
    {&rule::tconv, &window_measures::input_size, ethos_axis_limit},
    {&rule::tconv, &window_measures::kernel_height, 64},
    {&rule::tconv, &window_measures::kernel_area, 4096},
};

inline constexpr window_limit upstream_pool_limits[] = {
    {&rule::pool_kernel, &window_measures::kernel_width, 256},
    {&rule::pool_kernel, &window_measures::kernel_area, ethos_axis_limit},
    {&rule::pool_shape, &window_measures::input_size, ethos_axis_limit},
};

constexpr verdict check_transposed_strides(const delegate_rule& broken, const sliding_axis& y,
                                           const sliding_axis& x) noexcept {
  const sliding_axis& slower = y.stride < x.stride ? y : x;
  return verdict::at_most(broken, larger(y.stride, x.stride), 2) &
         verdict::require(broken, y.stride == x.stride || (slower.input == 1 && slower.kernel == 1));
}

/// Vela drops the stride of an axis that has one output.
constexpr verdict check_vela_transposed_strides(const delegate_rule& broken, const conv_spec& conv) noexcept {
  const dims output = output_sizes(conv);
  const auto seen = [](sliding_axis axis, std::int64_t size) {
    axis.stride = size == 1 ? 1 : axis.stride;
    return axis;
  };
  return check_transposed_strides(broken, seen(rows_of(conv), output[2]), seen(columns_of(conv), output[3]));
}

constexpr verdict check_upstream_conv(const conv_spec& conv) noexcept {
  const window_measures window = measure_window(conv);
  if (conv.transposed)
    return verdict::equal(arm_backend::rule::tconv, conv.input.sizes.size(), 4) &
           check_transposed_strides(rule::tconv, rows_of(conv), columns_of(conv)) &
           check_limits(transposed_conv_limits, window);
  const dims& kernel = conv.weights.sizes;
  const int rank = kernel.size();
  const std::int64_t second = rank > 3 ? kernel[3] : 1;
  const auto check_stride = [&](const sliding_axis& axis) {
    return window.padding == 0 && axis.dilation == 1 ? verdict() : verdict::at_most(rule::conv_stride, axis.stride, 3);
  };
  return verdict::at_most(rule::conv_channels, is_depthwise(conv) && rank <= 4 ? window.input_size : window.channels,
                          ethos_axis_limit) &
         verdict::at_most(rule::conv_kernel, second, 64) &
         verdict::at_most(rule::conv_kernel, saturating_product(kernel[2], second), 4096) &
         verdict::at_most(rule::conv_kernel, rank == 5 ? larger(window.kernel_width, columns_of(conv).stride) : 1, 1) &
         check_stride(rows_of(conv)) & check_stride(columns_of(conv));
}

/// Vela computes each multiple of a depthwise convolution apart, and then moves that axis innermost.
constexpr verdict check_vela_multiplier(const conv_spec& conv) noexcept {
  const dims output = output_sizes(conv);
  const std::int64_t channels = conv.input.sizes[1];
  if (!is_depthwise(conv) || output[1] == channels || channels == 1) return {};
  const verdict moved =
      check_vela_transpose({output[1] / channels, output[2], output[3], channels}, {1, 2, 3, 0}, dtype::i8);
  return moved.accepted() ? moved : verdict::reject(rule::vela_multiplier, moved.value(), moved.limit());
}

/// Past the NPU's strides, Vela gives each window a command of its own, if it is a plain one.
constexpr verdict check_vela_strides(const sliding_axis& y, const sliding_axis& x, bool may_unroll) noexcept {
  const bool unrolls = may_unroll && !is_padded(y, x) && y.dilation == 1 && x.dilation == 1;
  // It splits a wide dilation into interleaved convolutions, whose strides are shorter by any common factor.
  const bool splits = larger(y.dilation, x.dilation) > 2;
  const auto stride_of = [&](const sliding_axis& axis) {
    return axis.stride / (splits ? std::gcd(axis.stride, axis.dilation) : 1);
  };
  return unrolls ? verdict()
                 : verdict::at_most(rule::vela_stride, larger(stride_of(y), stride_of(x)), 3, outcome::needs_rewriting);
}

constexpr verdict check_vela_conv(const conv_spec& conv) noexcept {
  const verdict common = verdict::require(rule::vela_constant, conv.constant_weights) &
                         verdict::at_most(rule::vela_channels, channels_at_once(conv), ethos_axis_limit) &
                         check_vela_weights(rule::vela_weights, conv) & tosa::check_tensors(conv);
  if (conv.transposed)
    return common & check_vela_transposed_strides(rule::tconv, conv) &
           verdict::require(rule::vela_tconv_dtype, conv.input.type == dtype::i8);
  const bool is_dense = !is_depthwise(conv) || conv.input.sizes[1] == 1;
  return common & verdict::at_most(rule::vela_kernel, conv.weights.sizes.size() == 5 ? conv.weights.sizes[2] : 1, 1) &
         check_vela_strides(as_vela_sees(rows_of(conv)), as_vela_sees(columns_of(conv)), is_dense) &
         check_vela_multiplier(conv);
}

/// Whether ExecuTorch can rewrite a max pool as two with a stride of 1.
constexpr bool tiles_its_input(const pool_spec& pool, const window_measures& window) noexcept {
  const sliding_axis y = rows_of(pool);
  const sliding_axis x = columns_of(pool);
  return y.kernel == y.stride && x.kernel == x.stride && window.kernel_side <= 256 && window.padding == 0 &&
         window.dilation == 1 && !pool.params.ceil_mode &&
         saturating_product(saturating_product(y.output(), x.output()), y.kernel) <= ethos_axis_limit;
}

constexpr verdict check_upstream_pool(const pool_spec& pool, const window_measures& window) noexcept {
  const verdict common = check_limits(upstream_pool_limits, window);
  if (pool.kind == pool_kind::average) {
    // Rows that no window reads are negative padding to it.
    const auto has_rest = [](const sliding_axis& axis) { return (axis.padded() - axis.span()) % axis.stride != 0; };
    const bool crops =
        !pool.params.count_padding && pool.divisor == 0 && (has_rest(rows_of(pool)) || has_rest(columns_of(pool)));
    return common & verdict::at_most(rule::avgpool_pad, crops ? window.kernel_side : 1, 8) &
           verdict::at_most(rule::pool_stride, window.stride, 3) & verdict::at_most(rule::pool_shape, window.batch, 1);
  }
  return tiles_its_input(pool, window) ? common : common & verdict::at_most(rule::maxpool_tiled, window.stride, 3);
}

constexpr verdict check_vela_pool(const pool_spec& pool) noexcept {
  const auto seen = [&](sliding_axis axis) {
    axis = as_vela_sees(axis, pool.params.ceil_mode);
    // Padding that an average counts is an operator of its own.
    if (pool.kind == pool_kind::average && !skips_padding(pool)) axis.before = axis.after = 0;
    return axis;
  };
  return verdict::require(rule::vela_pool_dtype, narrow_types.contains(pool.input.type)) &
         verdict::at_most(rule::vela_channels, pool.input.sizes[1], ethos_axis_limit) &
         check_vela_strides(seen(rows_of(pool)), seen(columns_of(pool)), true) & tosa::check_tensors(pool);
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

constexpr verdict check_conv(const conv_spec& conv, rules set = rules::vela) noexcept {
  namespace u55 = detail::u55;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const bool types_fit = u55::narrow_types.contains(conv.input.type) &&
                         conv.input.scales != granularity::per_inference && conv.weights.type == dtype::i8 &&
                         conv.bias_type == dtype::i32;
  const verdict common = verdict::require(rule::dtype_conv, types_fit) & detail::check_arm_conv(conv);
  return common & (set == rules::vela ? u55::check_vela_conv(conv) : u55::check_upstream_conv(conv));
}

constexpr verdict check_linear(const linear_spec& linear, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear) & detail::check_arm_rank(linear.input.sizes));
  return check_conv(detail::as_pointwise_conv(linear), set);
}

constexpr verdict check_pool(const pool_spec& pool, rules set = rules::vela) noexcept {
  namespace u55 = detail::u55;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const window_measures window = measure_window(pool);
  const verdict common = u55::check_base_type(pool.input.type) & detail::check_arm_pool(pool) &
                         verdict::at_most(rule::avgpool_pad, detail::skips_padding(pool) ? window.kernel_side : 1, 8);
  return common & (set == rules::vela ? u55::check_vela_pool(pool) : u55::check_upstream_pool(pool, window));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55

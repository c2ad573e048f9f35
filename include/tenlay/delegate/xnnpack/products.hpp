// Linear layers, convolutions, pools and products on XNNPACK.
#pragma once

#include <cfloat>
#include <cstdint>

#include "tenlay/delegate/detail/xnnpack_types.hpp"
#include "tenlay/delegate/xnnpack/operators.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace xnn {

constexpr bool is_positive_normal(float scale) noexcept { return scale >= FLT_MIN && scale <= FLT_MAX; }

constexpr bool has_normal_scales(const tensor_spec& tensor) noexcept {
  return is_positive_normal(tensor.smallest_scale) && is_positive_normal(tensor.largest_scale);
}

constexpr verdict check_blocks(const tensor_spec& weights) noexcept {
  if (weights.scales != granularity::per_block) return {};
  TENLAY_RETURN_UNLESS_ACCEPTED(verdict::at_least(rule::fc_block, weights.block_size, 32));
  return verdict::multiple_of(rule::fc_block, weights.block_size, 32) &
         verdict::multiple_of(rule::fc_block, weights.sizes[1], weights.block_size) &
         verdict::require(rule::fc_qb4w, weights.packed_bits == 4 &&
                                             (weights.zero_point == 0 || weights.zero_point == 8) &&
                                             has_normal_scales(weights));
}

template <class Spec>
constexpr verdict check_requantization(const Spec& spec) noexcept {
  const operand input = activations_of(spec.input);
  if (input != operand::qs8 && input != operand::qu8) return {};
  if (!has_normal_scales(spec.input) || !has_normal_scales(spec.weights) || !is_positive_normal(spec.output_scale)) {
    return verdict::reject(rule::requant);
  }
  // In double, because a float that overflows is no constant expression.
  const double ratio = static_cast<double>(spec.input.largest_scale) / static_cast<double>(spec.output_scale);
  return verdict::require(rule::requant, ratio * static_cast<double>(spec.weights.largest_scale) < 256.0);
}

/// What the partitioner asks of a linear layer or a convolution, beyond what it asks of the input.
template <class Spec>
constexpr verdict check_weighted(const Spec& spec, const xnnpack::options& switches) noexcept {
  return check_operand(spec.weights, switches) & check_type(spec.output_type, switches) &
         verdict::require(rule::inputs, spec.weights.type == spec.input.type) &
         verdict::require(rule::fc_static, spec.input.scales != granularity::per_inference ||
                                               spec.weights.scales != granularity::per_tensor);
}

}  // namespace xnn
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::xnnpack {
inline namespace TENLAY_ISA_KEY {

/// Whether the XNNPACK library has the kernel. It has some that ExecuTorch's partitioner never asks for.
constexpr verdict check_fully_connected(const linear_spec& linear) noexcept {
  namespace xnn = detail::xnn;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear));
  const auto widened = [&](dtype type) {
    return linear.input.type == dtype::bf16 && type == dtype::bf16 ? dtype::f32 : type;
  };
  const dtype bias = widened(linear.bias_type);
  const dtype output = widened(linear.output_type);
  return xnn::check_blocks(linear.weights) &
         verdict::require(rule::fc_types, xnn::has_fully_connected(xnn::activations_of(linear.input),
                                                                   xnn::weights_of(linear.weights), bias, output)) &
         verdict::require(rule::fc_bf16, bias == linear.bias_type && output == linear.output_type,
                          outcome::needs_rewriting) &
         xnn::check_requantization(linear);
}

constexpr verdict check_linear(const linear_spec& linear, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear));
  const bool may_vary = switches.variable_float_weights && linear.weights.type != dtype::i8;
  const tensor_spec& weights = linear.weights;
  const bool in_blocks = weights.scales == granularity::per_block;
  // The partitioner reads int8 weights with one block in a row as scaled by channel.
  linear_spec lowered = linear;
  if (in_blocks && weights.packed_bits == 0 && weights.block_size == weights.sizes[1])
    lowered.weights = weights.with_channel_scales();
  return check_tensor(linear.input, switches) & detail::xnn::check_weighted(linear, switches) &
         verdict::require(rule::fc_static, linear.constant_weights || may_vary) & check_fully_connected(lowered) &
         verdict::at_least(rule::fc_block_rank, linear.input.sizes.size(), in_blocks ? 2 : 1) &
         verdict::multiple_of(rule::fc_odd_depth, weights.sizes[1], weights.packed_bits == 4 ? 2 : 1);
}

constexpr verdict check_conv(const conv_spec& conv, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const tensor_spec& weights = conv.weights;
  const int rank = weights.sizes.size();
  const bool plain_weights = weights.packed_bits == 0 &&
                             (weights.scales == granularity::per_tensor || weights.scales == granularity::per_channel);
  const bool by_channel = weights.scales == granularity::per_channel;
  const bool output_fits = conv.input.scales == granularity::per_inference
                               ? conv.output_type == dtype::f32 || conv.output_type == dtype::f16
                               : conv.output_type == conv.input.type;
  const bool depthwise = conv.params.groups == conv.input.sizes[1];
  return check_tensor(conv.input, switches) & detail::xnn::check_images(conv.input, detail::output_sizes(conv)) &
         detail::xnn::check_weighted(conv, switches) & verdict::at_most(rule::conv, rank - 2, 2) &
         verdict::require(rule::conv, conv.constant_weights && plain_weights && output_fits) &
         verdict::require(rule::conv_dynamic,
                          conv.input.scales != granularity::per_inference || (rank == 4 && !depthwise)) &
         verdict::require(rule::tconv,
                          !conv.transposed || !by_channel || (conv.params.groups == 1 && weights.scale_axis == 1)) &
         verdict::at_most(rule::tconv_output_padding, conv.output_padding.height, conv.params.stride.height - 1) &
         verdict::at_most(rule::tconv_output_padding, conv.output_padding.width, conv.params.stride.width - 1) &
         detail::xnn::check_requantization(conv);
}

constexpr verdict check_pool(const pool_spec& pool, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const pool2d_params& params = pool.params;
  const verdict common =
      check_tensor(pool.input, switches) & detail::xnn::check_images(pool.input, detail::output_sizes(pool));
  if (pool.kind == pool_kind::maximum) {
    return common & verdict::at_most(rule::maxpool, params.stride.height, params.kernel.height) &
           verdict::at_most(rule::maxpool, params.stride.width, params.kernel.width) &
           verdict::require(rule::maxpool, !params.ceil_mode || pool.static_shape);
  }
  const window_measures window = measure_window(pool);
  return common & verdict::require(rule::avgpool, !params.ceil_mode) &
         verdict::at_most(rule::avgpool, params.count_padding ? window.padding : 0, 0) &
         (pool.divisor == 0 ? verdict() : verdict::equal(rule::avgpool, pool.divisor, window.kernel_area)) &
         verdict::at_most(rule::avgpool_divisor, pool.divisor == 0 ? 0 : window.padding, 0);
}

/// `a` is ...,M,K and `b` is ...,K,N. The partitioner needs ExecuTorch's `get_transform_passes` to take all of it.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_matmul(a, b));
  return check_tensor(a, switches) & check_tensor(b, switches) & verdict::require(rule::inputs, a.type == b.type) &
         verdict::require(rule::matmul, a.sizes.size() > 2 && detail::batch_sizes(a) == detail::batch_sizes(b));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::xnnpack

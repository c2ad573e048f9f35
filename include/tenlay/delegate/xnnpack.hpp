// What ExecuTorch's XNNPACK backend partitions, and XNNPACK then runs.
#pragma once

#include <cfloat>
#include <cstdint>

#include "tenlay/delegate/detail/xnnpack_types.hpp"
#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::xnnpack {

/// The partitioner's switches, with its defaults.
struct options {
  bool enable_bf16 = false;
  bool variable_float_weights = false;  ///< Its `force_non_static_weights_for_f32_linear`.
};

inline constexpr options with_bf16{true, false};

namespace rule {

inline constexpr delegate_rule dtype{
    "xnn.dtype", "a tensor is f32, f16 or quantized int8, or bf16 if enable_bf16 is on", rule_source::executorch};
inline constexpr delegate_rule bf16{"xnn.bf16", "a convolution or a pool is not of bf16", rule_source::executorch_1_6};
inline constexpr delegate_rule inputs{
    "xnn.inputs", "an operator's inputs are all quantized or all of one float type, and none is empty",
    rule_source::executorch};
inline constexpr delegate_rule rank{"xnn.rank", "every tensor has at most 6 axes", rule_source::xnnpack};
inline constexpr delegate_rule permute{"xnn.permute", "a permute has at least one axis, and elements of whole bytes",
                                       rule_source::xnnpack};
inline constexpr delegate_rule dim_order{
    "xnn.dim_order", "an input is contiguous or channels-last; any other order is silently read as contiguous",
    rule_source::executorch};
inline constexpr delegate_rule copy{
    "xnn.copy", "a change of dim order keeps the dtype, a clone keeps the order, and a view has at most one size of -1",
    rule_source::executorch};
inline constexpr delegate_rule fc_static{
    "xnn.fc.static",
    "weights and bias are constants, and under dynamic quantization weights are scaled by channel or block",
    rule_source::executorch};
inline constexpr delegate_rule fc_types{
    "xnn.fc.types", "a fully-connected kernel exists for the types of input, weights, bias and output",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_bf16{
    "xnn.fc.bf16", "a bf16 product has f32 bias and output; ExecuTorch converts bf16 ones around it",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_block{
    "xnn.fc.block", "a block is a positive multiple of 32 and divides the input channels, or the export fails",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_block_rank{"xnn.fc.block_rank",
                                             "the input for weights in blocks has at least 2 axes, or the export fails",
                                             rule_source::executorch_1_6};
inline constexpr delegate_rule fc_qb4w{
    "xnn.fc.qb4w", "weights in blocks have 4 bits, a zero point of 0 or 8, and positive normal scales",
    rule_source::xnnpack};
inline constexpr delegate_rule requant{
    "xnn.requant", "input scale times weight scale over output scale is from 2^-32 to below 256", rule_source::xnnpack};
inline constexpr delegate_rule conv{"xnn.conv",
                                    "a convolution is 1-D or 2-D, keeps its input's type, and has constant weights "
                                    "that are float, or int8 scaled as a whole or by channel",
                                    rule_source::executorch};
inline constexpr delegate_rule conv_dynamic{
    "xnn.conv.dynamic", "a dynamically quantized convolution is 2-D and not depthwise", rule_source::executorch};
inline constexpr delegate_rule tconv{
    "xnn.tconv", "a transposed convolution with per-channel weights has one group, and scales along axis 1",
    rule_source::executorch};
inline constexpr delegate_rule avgpool{
    "xnn.avgpool",
    "an average pool is float, has no ceil mode or counted padding, and any divisor is the kernel's area",
    rule_source::executorch};
inline constexpr delegate_rule maxpool{"xnn.maxpool",
                                       "a max pool's stride is at most its kernel, and ceil mode needs static shapes",
                                       rule_source::executorch};

}  // namespace rule
}  // namespace tenlay::xnnpack

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace xnn {

namespace rule = xnnpack::rule;

constexpr verdict check_type(dtype type, const xnnpack::options& switches) noexcept {
  constexpr dtype_set always{dtype::f32, dtype::f16, dtype::i8};
  return verdict::require(rule::dtype, always.contains(type) || (type == dtype::bf16 && switches.enable_bf16));
}

constexpr verdict check_operand(const tensor_spec& tensor, const xnnpack::options& switches) noexcept {
  return check_type(tensor.type, switches) & check_no_size_is_zero(rule::inputs, tensor.sizes) &
         verdict::at_most(rule::rank, tensor.sizes.size(), 6);
}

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
  return verdict::require(rule::requant, ratio * static_cast<double>(spec.weights.largest_scale) < 256.0 &&
                                             ratio * static_cast<double>(spec.weights.smallest_scale) >= 0x1p-32);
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

/// What any operator asks of each input. An int8 tensor stands for one that is dequantized on the way in.
constexpr verdict check_tensor(const tensor_spec& tensor, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  const bool known_order = tensor.order.empty() ||
                           detail::lies_in_order(tensor, contiguous_order(tensor.sizes.size())) ||
                           detail::lies_in_order(tensor, channels_last_order(4));
  return detail::xnn::check_operand(tensor, switches) &
         verdict::require(rule::dim_order, known_order, outcome::needs_rewriting);
}

/// Serves for the other elementwise operators with two inputs, which broadcast.
constexpr verdict check_add(const tensor_spec& a, const tensor_spec& b, const options& switches = {}) noexcept {
  return check_well_formed_broadcast(a, b) & check_tensor(a, switches) & check_tensor(b, switches) &
         verdict::require(rule::inputs, a.type == b.type);
}

/// As in PyTorch, a size of -1 in `output` stands for what is left.
constexpr verdict check_view(const tensor_spec& input, dims output, const options& switches = {}) noexcept {
  int inferred = 0;
  for (std::int64_t& size : output) {
    if (size != -1) continue;
    size = 1;
    ++inferred;
  }
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input) & detail::well_formed_shape(output) &
                                verdict::at_most(rule::copy, inferred, 1));
  const std::int64_t given = detail::saturating_count(output);
  const verdict form = inferred == 1 && given > 0 ? verdict::multiple_of(malformed::element_count,
                                                                         detail::saturating_count(input.sizes), given)
                                                  : check_well_formed_view(input, output);
  return form & check_tensor(input, switches) & verdict::at_most(rule::rank, output.size(), 6);
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation,
                                const options& switches = {}) noexcept {
  return check_well_formed_permute(input, permutation) & check_tensor(input, switches) &
         verdict::at_least(rule::permute, input.sizes.size(), 1) &
         verdict::require(rule::permute, input.packed_bits == 0);
}

/// `_to_dim_order_copy`.
constexpr verdict check_copy(const tensor_spec& input, const tensor_spec& output,
                             const options& switches = {}) noexcept {
  return check_well_formed(input) & check_well_formed(output) &
         verdict::require(malformed::operands, input.sizes == output.sizes) & check_tensor(input, switches) &
         check_tensor(output, switches) & verdict::require(rule::copy, input.type == output.type);
}

/// `_clone_dim_order`.
constexpr verdict check_clone(const tensor_spec& input, const tensor_spec& output,
                              const options& switches = {}) noexcept {
  return check_copy(input, output, switches) &
         verdict::require(rule::copy, detail::order_of(input) == detail::order_of(output));
}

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
         verdict::at_least(rule::fc_block_rank, linear.input.sizes.size(), in_blocks ? 2 : 1);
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
  return check_tensor(conv.input, switches) & verdict::require(rule::bf16, conv.input.type != dtype::bf16) &
         detail::xnn::check_weighted(conv, switches) & verdict::at_most(rule::conv, rank - 2, 2) &
         verdict::require(rule::conv, conv.constant_weights && plain_weights && output_fits) &
         verdict::require(rule::conv_dynamic,
                          conv.input.scales != granularity::per_inference || (rank == 4 && !depthwise)) &
         verdict::require(rule::tconv,
                          !conv.transposed || !by_channel || (conv.params.groups == 1 && weights.scale_axis == 1)) &
         detail::xnn::check_requantization(conv);
}

constexpr verdict check_pool(const pool_spec& pool, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const pool2d_params& params = pool.params;
  const verdict common =
      check_tensor(pool.input, switches) & verdict::require(rule::bf16, pool.input.type != dtype::bf16);
  if (pool.kind == pool_kind::maximum) {
    return common & verdict::at_most(rule::maxpool, params.stride.height, params.kernel.height) &
           verdict::at_most(rule::maxpool, params.stride.width, params.kernel.width) &
           verdict::require(rule::maxpool, !params.ceil_mode || pool.static_shape);
  }
  const window_measures window = measure_window(pool);
  return common & verdict::require(rule::avgpool, pool.input.type != dtype::i8 && !params.ceil_mode) &
         verdict::at_most(rule::avgpool, params.count_padding ? window.padding : 0, 0) &
         (pool.divisor == 0 ? verdict() : verdict::equal(rule::avgpool, pool.divisor, window.kernel_area));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::xnnpack

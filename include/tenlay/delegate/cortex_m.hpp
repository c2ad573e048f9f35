// What ExecuTorch's Cortex-M backend runs on CMSIS-NN kernels. Not checked on a board.
#pragma once

#include <cstdint>

#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::cortex_m {

/// How a kernel wants its channels-last data described. Breaking either fails at run time, with error 0x12.
enum class layout : std::uint8_t {
  legacy,  ///< Sizes N,C,H,W in dim order 0,2,3,1.
  nhwc,    ///< Sizes N,H,W,C in dim order 0,1,2,3: the `_nhwc` kernels.
};

namespace rule {

inline constexpr delegate_rule dtype{"cm.dtype", "activations are int8 with one static scale", rule_source::executorch};
inline constexpr delegate_rule layout_legacy{
    "cm.layout.legacy",
    "a tensor has rank 4, and dim order 0,2,3,1 unless C is 1 or H and W are; else the kernel fails with 0x12",
    rule_source::executorch};
inline constexpr delegate_rule layout_nhwc{
    "cm.layout.nhwc", "a tensor of sizes N,H,W,C has exactly dim order 0,1,2,3; else the kernel fails with 0x12",
    rule_source::pr_22029};
inline constexpr delegate_rule conv{
    "cm.conv",
    "a convolution has constant symmetric int8 weights, scaled as a whole or by output channel, and int32 bias",
    rule_source::executorch};
inline constexpr delegate_rule conv_groups{"cm.conv.groups", "the groups divide the input and the output channels",
                                           rule_source::cmsis_nn};
inline constexpr delegate_rule conv_uint16{
    "cm.conv.uint16", "a convolution's sizes, kernel, padding and stride are at most 65535, or they wrap silently",
    rule_source::cmsis_nn};
inline constexpr delegate_rule tconv{
    "cm.tconv", "a transposed convolution has one group, and no dilation or output padding", rule_source::executorch};
inline constexpr delegate_rule linear{
    "cm.linear", "a linear layer has constant symmetric int8 weights with one scale, and int32 bias",
    rule_source::executorch};
inline constexpr delegate_rule avgpool{"cm.avgpool",
                                       "an average pool has no divisor of its own, and keeps its input's quantization",
                                       rule_source::executorch};
inline constexpr delegate_rule maxpool{
    "cm.maxpool",
    "a max pool has no dilation or ceil mode, and keeps its input's zero point, and its scale to within 1e-6",
    rule_source::executorch};
inline constexpr delegate_rule add{
    "cm.add", "add and mul take equal sizes, or a channels-last tensor of rank 4 and one of sizes 1,C,1,1",
    rule_source::executorch};
inline constexpr delegate_rule add_order{
    "cm.add.order", "operands of equal sizes lie in the same order, because the kernel pairs them by address",
    rule_source::executorch};
inline constexpr delegate_rule add_shift{"cm.add.shift", "an add's shifts are from -31 to 31, or the kernel aborts",
                                         rule_source::executorch};
inline constexpr delegate_rule transpose{"cm.transpose", "a permute has rank 1 to 4 and a contiguous input",
                                         rule_source::executorch};
inline constexpr delegate_rule transpose_identity{
    "cm.transpose.identity",
    "a permute of rank 2 or 4 is not the identity, which the kernel may transpose all the same", rule_source::cmsis_nn};

}  // namespace rule

}  // namespace tenlay::cortex_m

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace cm {

namespace rule = cortex_m::rule;

inline constexpr window_limit conv_limits[] = {
    {&rule::conv_uint16, &window_measures::input_size, UINT16_MAX},
    {&rule::conv_uint16, &window_measures::kernel_side, UINT16_MAX},
    {&rule::conv_uint16, &window_measures::padding, UINT16_MAX},
    {&rule::conv_uint16, &window_measures::stride, UINT16_MAX},
};

constexpr verdict check_activations(const tensor_spec& tensor) noexcept {
  return verdict::require(
      rule::dtype, tensor.type == dtype::i8 && tensor.packed_bits == 0 && tensor.scales == granularity::per_tensor);
}

/// @pre `tensor` is well formed, with sizes N,C,H,W.
constexpr verdict check_image_layout(const tensor_spec& tensor, cortex_m::layout contract) noexcept {
  const bool legacy = contract == cortex_m::layout::legacy;
  const delegate_rule& broken = legacy ? rule::layout_legacy : rule::layout_nhwc;
  const dims& sizes = tensor.sizes;
  if (sizes.size() != 4) return verdict::reject(broken, sizes.size(), 4);
  const bool exempt = legacy && (sizes[1] == 1 || (sizes[2] == 1 && sizes[3] == 1));
  return verdict::require(broken, exempt || tensor.order == channels_last_order(4));
}

template <class Spec>
constexpr verdict check_weighted(const delegate_rule& broken, const Spec& spec, bool scales_fit) noexcept {
  const tensor_spec& weights = spec.weights;
  return check_activations(spec.input) & verdict::require(rule::dtype, spec.output_type == dtype::i8) &
         verdict::require(broken, weights.type == dtype::i8 && weights.packed_bits == 0 && scales_fit &&
                                      spec.constant_weights && spec.bias_type == dtype::i32) &
         verdict::equal(broken, weights.zero_point, 0);
}

}  // namespace cm
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::cortex_m {
inline namespace TENLAY_ISA_KEY {

/// Checks a tensor as the kernel sees it, so under `layout::nhwc` its sizes are N,H,W,C.
constexpr verdict check_layout(const tensor_spec& tensor, layout contract = layout::legacy) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  if (contract == layout::legacy) return detail::cm::check_image_layout(tensor, contract);
  return verdict::equal(rule::layout_nhwc, tensor.sizes.size(), 4) &
         verdict::require(rule::layout_nhwc, detail::order_of(tensor) == contiguous_order(4));
}

/// The input's sizes are N,C,H,W under either contract. Under `layout::nhwc` the kernel gets them permuted.
constexpr verdict check_conv(const conv_spec& conv, layout contract = layout::legacy) noexcept {
  const verdict form = check_well_formed(conv);
  // By id: under -fsanitize=undefined, g++ cannot compare a rule's address with null in a constant expression.
  if (form.rule() == malformed::groups.id && conv.params.groups > 0)
    return verdict::reject(rule::conv_groups, form.value(), form.limit());
  TENLAY_RETURN_UNLESS_ACCEPTED(form);
  const window_measures window = measure_window(conv);
  const bool scales_fit =
      conv.weights.scales == granularity::per_tensor ||
      (conv.weights.scales == granularity::per_channel && conv.weights.scale_axis == (conv.transposed ? 1 : 0));
  const verdict common =
      detail::cm::check_weighted(rule::conv, conv, scales_fit) & detail::cm::check_image_layout(conv.input, contract);
  if (conv.transposed) {
    return common & verdict::at_most(rule::tconv, conv.params.groups, 1) &
           verdict::at_most(rule::tconv, window.dilation, 1) &
           verdict::at_most(rule::tconv, detail::larger(conv.output_padding.height, conv.output_padding.width), 0);
  }
  const dims output = detail::output_sizes(conv);
  return common & check_limits(detail::cm::conv_limits, window) &
         verdict::at_most(rule::conv_uint16, detail::larger(output[1], detail::larger(output[2], output[3])),
                          UINT16_MAX);
}

/// Whether a convolution gets the depthwise kernel. With a batch, it runs as a grouped convolution.
constexpr bool uses_depthwise_kernel(const conv_spec& conv) noexcept {
  return check_well_formed(conv).accepted() && detail::is_depthwise(conv) && conv.input.sizes[0] == 1;
}

constexpr verdict check_linear(const linear_spec& linear) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear));
  return detail::cm::check_weighted(rule::linear, linear, linear.weights.scales == granularity::per_tensor);
}

constexpr verdict check_pool(const pool_spec& pool) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const verdict common =
      detail::cm::check_activations(pool.input) & detail::cm::check_image_layout(pool.input, layout::legacy);
  const float scale_change = detail::magnitude(pool.output_scale - pool.input.largest_scale);
  if (pool.kind == pool_kind::average) {
    return common & verdict::require(rule::avgpool, pool.divisor == 0 && scale_change == 0.0F) &
           verdict::equal(rule::avgpool, pool.output_zero_point, pool.input.zero_point);
  }
  return common & verdict::at_most(rule::maxpool, measure_window(pool).dilation, 1) &
         verdict::require(rule::maxpool, !pool.params.ceil_mode && scale_change <= 1e-6F) &
         verdict::equal(rule::maxpool, pool.output_zero_point, pool.input.zero_point);
}

/// Serves for a mul too. `shifts` are those of the two inputs and the output, where they are known.
constexpr verdict check_add(const tensor_spec& a, const tensor_spec& b, const dims& shifts = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_broadcast(a, b) &
                                verdict::require(malformed::operands, shifts.valid()));
  verdict worst = detail::cm::check_activations(a) & detail::cm::check_activations(b);
  for (const std::int64_t shift : shifts) {
    worst = worst & verdict::at_least(rule::add_shift, shift, -31) & verdict::at_most(rule::add_shift, shift, 31);
  }
  if (a.sizes == b.sizes)
    return worst & verdict::require(rule::add_order, detail::lies_in_order(a, detail::order_of(b)));
  const auto broadcasts = [](const tensor_spec& channels, const tensor_spec& image) {
    return detail::lies_in_order(image, channels_last_order(4)) && channels.sizes == dims{1, image.sizes[1], 1, 1};
  };
  return worst & verdict::require(rule::add, broadcasts(a, b) || broadcasts(b, a));
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, permutation));
  const int rank = input.sizes.size();
  const dims identity = contiguous_order(rank);
  return detail::cm::check_activations(input) & detail::check_rank_between(rule::transpose, input.sizes, 1, 4) &
         verdict::require(rule::transpose, detail::lies_in_order(input, identity)) &
         verdict::require(rule::transpose_identity, rank % 2 == 1 || permutation != identity, outcome::needs_rewriting);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::cortex_m

// Convolutions, pools and products on CMSIS-NN kernels.
#pragma once

#include <cstdint>

#include "tenlay/delegate/cortex_m/rules.hpp"
#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"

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

/// ExecuTorch's test, which excuses a tensor that lies the same in either order.
constexpr bool counts_as_channels_last(const tensor_spec& tensor) noexcept {
  const dims& sizes = tensor.sizes;
  return sizes.size() == 4 &&
         (sizes[1] == 1 || (sizes[2] == 1 && sizes[3] == 1) || tensor.order == channels_last_order(4));
}

/// @pre `tensor` is well formed, with sizes N,C,H,W. For a 1-D convolution, the backend makes the image itself.
constexpr verdict check_image_layout(const tensor_spec& tensor, cortex_m::layout contract) noexcept {
  if (contract == cortex_m::layout::legacy)
    return verdict::equal(rule::layout_legacy, tensor.sizes.size(), 4) &
           verdict::require(rule::layout_legacy, counts_as_channels_last(tensor));
  const int rank = tensor.sizes.size();
  if (contract == cortex_m::layout::explicit_copies)
    return verdict::at_most(rule::layout_explicit, rank, 4) &
           verdict::require(rule::layout_explicit, order_of(tensor) == contiguous_order(rank));
  return verdict::at_most(rule::layout_nhwc, rank, 4) &
         verdict::require(rule::layout_nhwc, rank == 3 || tensor.order == channels_last_order(4));
}

/// The quantizer looks at a convolution's output, whose order PyTorch takes from the input or the weights. An input
/// that states no order may be exported with either.
constexpr verdict check_declared_order(const conv_spec& conv) noexcept {
  const bool stays_contiguous = conv.input.order == contiguous_order(4) && conv.weights.order != channels_last_order(4);
  return verdict::require(rule::layout_declared,
                          !stays_contiguous || counts_as_channels_last({output_sizes(conv), conv.output_type}),
                          outcome::needs_rewriting);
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
  if (contract != layout::nhwc) return detail::cm::check_image_layout(tensor, contract);
  return verdict::equal(rule::layout_nhwc, tensor.sizes.size(), 4) &
         verdict::require(rule::layout_nhwc, detail::order_of(tensor) == contiguous_order(4));
}

/// The input's sizes are N,C,H,W under any contract. Under `layout::nhwc` the kernel gets them permuted.
/// `layout::legacy` has no 1-D convolution.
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
  const verdict common = detail::cm::check_weighted(rule::conv, conv, scales_fit) &
                         detail::cm::check_image_layout(conv.input, contract) &
                         (contract == layout::legacy ? detail::cm::check_declared_order(conv) : verdict());
  if (conv.transposed) {
    return common & verdict::equal(rule::tconv, conv.input.sizes.size(), 4) &
           verdict::at_most(rule::tconv, conv.params.groups, 1) & verdict::at_most(rule::tconv, window.dilation, 1) &
           verdict::at_most(rule::tconv, detail::larger(conv.output_padding.height, conv.output_padding.width), 0);
  }
  const dims output = detail::output_sizes(conv);
  return common & check_limits(detail::cm::conv_limits, window) &
         verdict::at_most(rule::conv_uint16, detail::larger(output[1], detail::larger(output[2], output[3])),
                          UINT16_MAX);
}

/// Whether a convolution gets the depthwise kernel. With a batch, it runs as a grouped convolution. Under MVE, one that
/// makes over 8 channels of one runs as a plain convolution.
constexpr bool uses_depthwise_kernel(const conv_spec& conv, extension core = extension::dsp) noexcept {
  if (!check_well_formed(conv).accepted() || !detail::is_depthwise(conv) || conv.input.sizes[0] != 1) return false;
  return core != extension::mve || conv.input.sizes[1] > 1 || conv.weights.sizes[0] <= 8;
}

constexpr verdict check_linear(const linear_spec& linear) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear));
  return detail::cm::check_weighted(rule::linear, linear, linear.weights.scales == granularity::per_tensor);
}

constexpr verdict check_pool(const pool_spec& pool, layout contract = layout::legacy) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const verdict common =
      detail::cm::check_activations(pool.input) & detail::cm::check_image_layout(pool.input, contract);
  const float scale_change = detail::magnitude(pool.output_scale - pool.input.largest_scale);
  if (pool.kind == pool_kind::average) {
    return common & verdict::require(rule::avgpool, pool.divisor == 0 && scale_change == 0.0F) &
           verdict::equal(rule::avgpool, pool.output_zero_point, pool.input.zero_point);
  }
  return common & verdict::at_most(rule::maxpool, measure_window(pool).dilation, 1) &
         verdict::require(rule::maxpool, !pool.params.ceil_mode && scale_change <= 1e-6F) &
         verdict::equal(rule::maxpool, pool.output_zero_point, pool.input.zero_point);
}

/// `a` is ...,M,K and `b` is ...,K,N.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_matmul(a, b));
  return detail::cm::check_activations(a) & detail::cm::check_activations(b) &
         verdict::require(rule::matmul, a.sizes.size() > 2 && detail::batch_sizes(a) == detail::batch_sizes(b));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::cortex_m

// What all Ethos-U NPUs share in how they treat windows and weights.
#pragma once

#include <cstdint>

#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr std::int64_t ethos_axis_limit = 65536;

/// A window as Vela keeps it: a lone window has no stride, a lone tap no dilation, and what no window reads is no
/// padding.
constexpr sliding_axis as_vela_sees(sliding_axis axis, bool ceil_mode = false) noexcept {
  const std::int64_t windows = axis.output(ceil_mode);
  axis.after =
      larger<std::int64_t>(saturating_sum((windows - 1) * axis.stride, axis.span()) - axis.before - axis.input, 0);
  axis.stride = windows == 1 ? 1 : axis.stride;
  axis.dilation = axis.kernel == 1 ? 1 : axis.dilation;
  return axis;
}

constexpr bool is_padded(const sliding_axis& y, const sliding_axis& x) noexcept {
  return y.padded() > y.input || x.padded() > x.input;
}

/// Those that one command of the NPU reads. Vela runs the groups of a convolution one by one.
constexpr std::int64_t channels_at_once(const conv_spec& conv) noexcept {
  return is_depthwise(conv) ? conv.input.sizes[1] : conv.input.sizes[1] / conv.params.groups;
}

template <class Spec>
constexpr verdict check_vela_weights(const delegate_rule& rule, const Spec& spec) noexcept {
  constexpr std::int64_t bias_range = std::int64_t{1} << 39;
  return verdict::at_most(rule, spec.weight_sum, std::int64_t{127} * 65536) &
         verdict::at_most(rule, spec.extreme_bias, bias_range - 1) &
         verdict::at_least(rule, spec.extreme_bias, -bias_range);
}

/// ExecuTorch lowers a linear layer to a 1x1 convolution, with an image for each row. @pre It is well formed.
constexpr conv_spec as_pointwise_conv(const linear_spec& linear) noexcept {
  const dims& weights = linear.weights.sizes;
  conv_spec conv = conv_spec(linear.input, linear.weights)
                       .with_bias(linear.bias_type, linear.extreme_bias)
                       .with_weight_sum(linear.weight_sum);
  conv.constant_weights = linear.constant_weights;
  conv.input.sizes = {saturating_count(linear.input.sizes, 0, linear.input.sizes.size() - 1), weights[1], 1, 1};
  conv.weights.sizes = {weights[0], weights[1], 1, 1};
  conv.input.order = conv.weights.order = {};
  return conv;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

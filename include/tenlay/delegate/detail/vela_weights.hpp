// What all Ethos-U NPUs share in how they treat weights.
#pragma once

#include <cstdint>

#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr verdict check_vela_weights(const delegate_rule& rule, const conv_spec& conv) noexcept {
  constexpr std::int64_t bias_range = std::int64_t{1} << 39;
  return verdict::at_most(rule, conv.weight_sum, std::int64_t{127} * 65536) &
         verdict::at_most(rule, conv.extreme_bias, bias_range - 1) &
         verdict::at_least(rule, conv.extreme_bias, -bias_range);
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

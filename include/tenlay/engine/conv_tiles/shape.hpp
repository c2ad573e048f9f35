// A convolution's sizes, whichever way it is computed.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/core/spec/conv.hpp"

namespace tenlay::detail {

/// Weights are packed once into storage, or each run reads them where the caller keeps them.
enum class weights_home : std::uint8_t { storage, in_place };

/// A depthwise convolution counts as one group.
struct conv_shape {
  window sliding;
  index_t inputs, outputs;  // Channels.
  index_t groups, group_inputs, group_outputs;
  weights_home home;
  bool depthwise;
  std::int8_t weight_zero_point;
};

inline namespace TENLAY_ISA_KEY {

/// @pre `check_conv` passed.
constexpr conv_shape shape_of_conv(const dims& weights, const conv2d_params& params, weights_home home) noexcept {
  const auto outputs = static_cast<index_t>(weights[0]);
  const auto group_inputs = static_cast<index_t>(weights[1]);
  const bool depthwise = group_inputs == 1 && params.groups > 1;
  const index_t groups = depthwise ? 1 : params.groups;
  return {window_of(weights, params),
          group_inputs * params.groups,
          outputs,
          groups,
          group_inputs,
          outputs / groups,
          home,
          depthwise,
          static_cast<std::int8_t>(params.weight_zero_point)};
}

constexpr bool is_unit(const window_axis& axis) noexcept {
  return axis.kernel == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
}

/// Depthwise output channel c reads input channel c / multiplier.
constexpr index_t depth_multiplier(const conv_shape& shape) noexcept {
  return shape.depthwise ? shape.outputs / shape.inputs : 1;
}

constexpr result<dims> conv_output_sizes(const conv_shape& shape, const dims& input) noexcept {
  return conv_output_sizes(shape.sliding, shape.inputs, shape.outputs, input);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

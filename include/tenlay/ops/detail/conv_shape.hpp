// A convolution's sizes, whichever way it is computed.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/layout/detail/window.hpp"
#include "tenlay/ops/detail/checks.hpp"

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
};

inline namespace TENLAY_ISA_KEY {

constexpr window window_of(const dims& weights, const conv2d_params& params) noexcept {
  return make_window({static_cast<index_t>(weights[2]), static_cast<index_t>(weights[3])}, params.stride,
                     params.dilation, params.padding);
}

constexpr status check_conv(const dims& weights, const conv2d_params& params) noexcept {
  TENLAY_TRY(check_sizes(weights, 4).about("weights"));
  for (int axis = 0; axis < 4; ++axis) {
    if (weights[axis] == 0) return status(errc::shape_mismatch, "a size is 0").about("weights").at_axis(axis);
  }
  TENLAY_TRY(check_at_least(params.groups, 1, "groups"));
  if (weights[0] % params.groups != 0) {
    return status(errc::shape_mismatch, "must divide the number of output channels").about("groups").got(params.groups);
  }
  TENLAY_TRY(check_int8(params.input_zero_point).about("input_zero_point"));
  TENLAY_TRY(check_int8(params.output_zero_point).about("output_zero_point"));
  TENLAY_TRY(check_clamp(params.clamp));
  return check_window(window_of(weights, params));
}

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
          depthwise};
}

/// Depthwise output channel c reads input channel c / multiplier.
constexpr index_t depth_multiplier(const conv_shape& shape) noexcept {
  return shape.depthwise ? shape.outputs / shape.inputs : 1;
}

constexpr result<dims> conv_output_sizes(const conv_shape& shape, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  TENLAY_TRY(check_size(1, input[1], shape.inputs).about("input"));
  return window_output_sizes(shape.sliding, input, shape.outputs);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

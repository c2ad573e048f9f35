// A convolution's sizes, whichever way it is computed.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/core/spec/conv.hpp"
#include "tenlay/engine/packed.hpp"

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

/// The sizes that stored weights were packed for. They follow their label, and the weights follow the header.
struct stored_geometry {
  std::int64_t weight_sizes[4], stride[2], dilation[2], padding[4], groups, output_padding[2];
};

inline constexpr index_t conv_header_bytes = packed_label_bytes + 192;
static_assert(conv_header_bytes % cache_line == 0);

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

/// @param shape As the caller gave it.
constexpr stored_geometry to_store(const conv_shape& shape, const transposed_conv2d_params& given) noexcept {
  const conv2d_params& params = given.conv;
  const padding2d& sides = params.padding;
  return {{shape.outputs, shape.group_inputs, shape.sliding.height.kernel, shape.sliding.width.kernel},
          {params.stride.height, params.stride.width},
          {params.dilation.height, params.dilation.width},
          {sides.top, sides.left, sides.bottom, sides.right},
          params.groups,
          {given.output_padding.height, given.output_padding.width}};
}

constexpr transposed_conv2d_params params_in(const stored_geometry& stored) noexcept {
  const auto pair = [](const std::int64_t* both) {
    return size2d{saturated<index_t>(both[0]), saturated<index_t>(both[1])};
  };
  const size2d before = pair(stored.padding);
  const size2d after = pair(stored.padding + 2);
  return {{pair(stored.stride),
           pair(stored.dilation),
           {before.height, before.width, after.height, after.width},
           saturated<index_t>(stored.groups)},
          pair(stored.output_padding)};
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

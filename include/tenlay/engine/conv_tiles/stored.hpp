// The header of a convolution's stored weights.
#pragma once

#include "tenlay/engine/conv_tiles/shape.hpp"
#include "tenlay/engine/packed.hpp"

namespace tenlay::detail {

/// The sizes that stored weights were packed for. They follow their label, and the weights follow the header.
struct stored_geometry {
  std::int64_t weight_sizes[4], stride[2], dilation[2], padding[4], groups, output_padding[2];
};

inline constexpr index_t conv_header_bytes = packed_label_bytes + 192;
static_assert(conv_header_bytes % cache_line == 0);

inline namespace TENLAY_ISA_KEY {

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

}  // namespace TENLAY_ISA_KEY

}  // namespace tenlay::detail

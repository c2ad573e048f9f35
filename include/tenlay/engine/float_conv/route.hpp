// Which way the tensors of a float convolution take to its kernels.
#pragma once

#include "tenlay/engine/float_conv/tiling.hpp"

namespace tenlay::detail {

/// Of sizes N,C,H,W. The residual may be absent.
struct float_conv_views {
  const any_const_view &input, &residual;
  const any_view& output;
};

inline namespace TENLAY_ISA_KEY {

inline bool has_adjacent_floats(const any_const_view& tensor, index_t channels) noexcept {
  return tensor.dtype() == dtype::f32 && (tensor.stride(1) == 1 || channels == 1);
}

/// Whether kernels can read the input where it lies.
inline bool reads_in_place(const float_conv_weights& packed, const any_const_view& input) noexcept {
  if (packed.depthwise)
    return has_adjacent_floats(input, packed.inputs) && packed.inputs == packed.padded_outputs &&
           packed.inputs == packed.outputs;
  const window& sliding = packed.sliding;
  const bool is_padded = larger(larger(sliding.height.pad_before, sliding.height.pad_after),
                                larger(sliding.width.pad_before, sliding.width.pad_after)) > 0;
  return packed.method == conv_method::windows && !is_padded && has_adjacent_floats(input, packed.group_inputs) &&
         (packed.steps == packed.group_inputs || input.stride(3) == packed.group_inputs);
}

/// Whether a planar kernel takes the layer, and its rows are long enough for that to be the faster way.
inline bool suits_planar_kernel(const float_conv_weights& packed, const float_conv_views& views) noexcept {
  const auto is_planar = [](const any_const_view& side) {
    return side.dtype() == dtype::f32 && side.stride(3) == 1 && side.size(1) > 1;
  };
  const bool adds = !is_absent(views.residual);
  if (!is_planar(views.output) || !is_planar(views.input) || (adds && !is_planar(views.residual)) ||
      packed.kernel->slide_planes == nullptr)
    return false;
  const window_axis& height = packed.sliding.height;
  const window_axis& width = packed.sliding.width;
  const index_t columns = views.output.size(3);
  if (!packed.depthwise) {
    const auto adjoin = [&](const any_const_view& side) { return side.stride(2) == columns; };
    const index_t run = adjoin(views.input) && adjoin(views.output) ? columns * views.output.size(2) : columns;
    return is_unit(height) && is_unit(width) && packed.group_inputs <= most_planar_inputs && run >= 12 * packed.lanes;
  }
  return !adds && packed.inputs == packed.outputs && slides_in_planes(packed.sliding) && columns >= packed.lanes;
}

inline float_route route_for(const float_conv_weights& packed, const float_conv_views& views) noexcept {
  const auto suits = [&](const any_const_view& side) { return has_adjacent_floats(side, packed.group_outputs); };
  if (!suits(views.output) && suits_planar_kernel(packed, views)) return {{false, false}, true};
  return {{!reads_in_place(packed, views.input),
           !suits(views.output) || (!is_absent(views.residual) && !suits(views.residual))},
          false};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

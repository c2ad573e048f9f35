// What a float convolution's weights and parameters decide: its kernel, and the layout of its packed weights.
#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/engine/conv_tiles/layout.hpp"
#include "tenlay/engine/conv_tiles/stored.hpp"
#include "tenlay/kernels/float_conv/contract.hpp"

namespace tenlay::detail {

/// Packed weights are the biases, the panels, and any panels for Winograd's method, each for one group after another.
/// Those that stay in place are packed a tile at a time, into scratch.
struct float_conv_weights : conv_layout {
  const float_conv_kernel* kernel;
  index_t taps, steps;     // Runs in a window, and weights in a run.
  bool joins_columns;      // Whether a run is a whole row of the window.
  index_t padded_outputs;  // Of a group, in whole registers.
  index_t channel_bytes, winograd_channel_bytes;
  index_t panels_offset, winograd_offset;
  std::size_t storage_bytes;
};

inline namespace TENLAY_ISA_KEY {

/// The outputs along each side of a patch, or 1 where Winograd's method does not pay.
constexpr index_t choose_float_patch(const conv_shape& shape) noexcept {
  const window_axis& height = shape.sliding.height;
  const window_axis& width = shape.sliding.width;
  // A wider dilation leaves too few patches in each phase, and with fewer channels the transforms cost too much.
  const bool suits = !shape.depthwise && height.kernel == 3 && width.kernel == 3 && height.stride == 1 &&
                     width.stride == 1 && larger(height.dilation, width.dilation) <= 4 &&
                     smaller(shape.group_inputs, shape.group_outputs) >= 8;
  if (!suits || shape.home != weights_home::storage) return 1;
  // Wide layers have small images, and would wait for the larger patch's weights, which are four times their size.
  constexpr index_t most_filters = index_t{256} * 256;
  return shape.group_outputs <= most_filters / shape.group_inputs ? 4 : 2;
}

/// With the same weights, for a run whose patches would not be those of the whole image.
constexpr float_conv_weights without_winograd(float_conv_weights packed) noexcept {
  if (packed.method == conv_method::winograd) packed.method = conv_method::windows;
  packed.patch = 1;
  packed.work = packed.taps * packed.steps;
  return packed;
}

constexpr result<float_conv_weights> lay_out_float_conv(const conv_shape& shape, const float_conv_kernel& kernel,
                                                        bool winograd) noexcept {
  const window_axis& width = shape.sliding.width;
  float_conv_weights packed{};
  static_cast<conv_shape&>(packed) = shape;
  packed.kernel = &kernel;
  packed.lanes = kernel.lanes;
  packed.panel_channels =
      shape.depthwise ? larger(kernel.lanes, small_core ? 4 : cache_line / 4) : kernel.panel_channels;
  packed.patch = winograd && !kernel.winograd_name.empty() ? choose_float_patch(shape) : 1;
  packed.joins_columns = width.dilation == 1 && (!shape.depthwise || slides(width.kernel, width.stride));
  packed.method = packed.patch > 1  ? conv_method::winograd
                  : shape.depthwise ? conv_method::sliding
                                    : conv_method::windows;
  packed.taps = shape.sliding.height.kernel * (packed.joins_columns ? 1 : width.kernel);
  packed.steps = shape.group_inputs * (packed.joins_columns ? width.kernel : 1);

  const checked padded_outputs = checked(shape.group_outputs).rounded_up(kernel.lanes);
  const checked channel_bytes = checked(packed.taps) * packed.steps * size_of(kernel.kind);
  const checked winograd_bytes =
      checked(shape.group_inputs) * (packed.patch > 1 ? 4 * float_positions(packed.patch) : 0);
  buffer_layout layout;
  layout.add(padded_outputs * shape.groups * 4);
  packed.panels_offset = layout.add(padded_outputs * shape.groups * channel_bytes);
  packed.winograd_offset = layout.add(padded_outputs * shape.groups * winograd_bytes);
  const result<std::size_t> total = with_alignment_room(layout.bytes() + conv_header_bytes);
  TENLAY_TRY(total.status().about("weights"));
  packed.padded_outputs = padded_outputs.value();
  packed.channel_bytes = channel_bytes.value();
  packed.winograd_channel_bytes = winograd_bytes.value();
  packed.work = packed.patch > 1 ? packed.winograd_channel_bytes / (4 * packed.patch * packed.patch) + 16
                                 : packed.taps * packed.steps;
  packed.storage_bytes = *total;
  return packed;
}

TENLAY_TARGET_CONSTEXPR inline result<float_conv_weights> lay_out_float_conv(const dims& weights,
                                                                             const conv2d_f32_params& params,
                                                                             weights_home home) noexcept {
  TENLAY_TRY(check_conv(weights, geometry_of(params)));
  TENLAY_TRY(check_clamp(params.clamp));
  if (!is_narrow_float(params.kept)) return status(errc::invalid_argument, "must be f32, bf16 or f16").about("kept");
  const conv_shape shape = shape_of_conv(weights, geometry_of(params), home);
  return lay_out_float_conv(shape, choose(float_conv_kernels(), shape.depthwise ? dtype::f32 : params.kept),
                            params.winograd);
}

constexpr std::string_view kernel_name_of(const float_conv_weights& packed) noexcept {
  const float_conv_kernel& kernel = *packed.kernel;
  return packed.depthwise ? kernel.depthwise_name : packed.patch > 1 ? kernel.winograd_name : kernel.name;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/float_conv/table.hpp"
#endif

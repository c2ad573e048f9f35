// The contract of float convolution kernels. They read channels-last f32, and keep each output's sum in a register from
// its bias to its store. The order in which they add depends on nothing but the weights' sizes.
#pragma once

#include <cstddef>
#include <string_view>

#include "tenlay/core/dtype.hpp"
#include "tenlay/core/spec/window.hpp"
#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {

/// Kernels may read this many bytes past staged values, into lanes that they discard.
inline constexpr index_t float_staged_slack = 64;

/// Pixels with adjacent channels. Strides count floats.
template <class Float>
struct float_pixels {
  Float* data;
  index_t row_stride, pixel_stride;
};

/// output = clamp(sum + residual), for exactly so many channels.
struct float_target {
  float_pixels<float> output;
  float_pixels<const float> residual;  // With no data if there is none. It may be the output.
  const float* biases;                 // In whole registers.
  index_t channels;
  float_bounds bounds;
};

/// Pixels for row 0 of the target. Each one's window is a run of `steps` floats for each tap.
///
/// Panels lie end to end, and each holds a weight for every tap, step and channel in turn. The last is only as wide as
/// the registers that its channels need.
struct float_windows {
  const std::byte* const* pixels;  // Where each window starts.
  index_t pixel_count;
  const index_t* taps;  // Byte offsets within a window.
  index_t tap_count, steps;
  const std::byte* panels;
};

/// Rows of a depthwise convolution's output. Its input is an image of pointers, each to a pixel's channels, which fill
/// whole registers. So padding is a pointer to zeros, and the input stays where it is.
///
/// A window is a run of `width` neighbouring pointers for each tap. The weights are f32, in panels of one register.
struct float_slide {
  const float* const* first_window;
  index_t rows, columns;
  index_t row_advance, column_advance;  // Pointers from one window to the next.
  const index_t* taps;                  // Byte offsets within a window.
  index_t tap_count;
  index_t width;  // 1, or one that `slides`.
  const float* panels;
};

/// Winograd's method makes a patch of 2x2 outputs of a 3x3 window from 16 products for each input channel, in place of
/// 36, or one of 4x4 from 36 in place of 144.
///
/// Patch p's channels at position i lie at transformed + i * position_floats + p * run_floats. Its panels are f32, with
/// one tap for each position.
struct float_patches {
  const float* staged;
  index_t row_floats, channels;  // Of the staged input.
  index_t rows, columns;         // Of the output, which patches cover row by row.
  float* transformed;
  index_t run_floats, position_floats;  // Multiples of a register.
  float* products;                      // Room for a panel of each position and patch.
  const float* panels;
  const float* plain_panels;  // As `float_windows` has them, for patches that meet an infinity or a NaN.
};

inline constexpr index_t most_float_patches = 72;

/// The larger patch interpolates at 0, infinity and plus and minus these, which err less than 1 and 2 do.
inline constexpr float winograd_near = 0.625F, winograd_far = 1.5F;

/// A plane for each channel, with adjacent columns. Strides count floats.
template <class Float>
struct float_planes {
  Float* data;
  index_t row_stride, plane_stride;
};

/// For a layer that is planar on both sides, and has too little work to hide two transposes. Its registers run along
/// the rows, and its weights are packed as ever.
struct planar_block {
  float_planes<const float> input, residual;
  float_planes<float> output;
  index_t rows, columns, channels;  // Of the output.
  const float *biases, *panels;
  float_bounds bounds;
};

/// The most inputs of a 1x1 layer and the most columns of a depthwise one, which are staged on the stack.
inline constexpr index_t most_planar_inputs = 256, most_planar_columns = 128;

/// Where a depthwise block lies in its input, whose planes start at the image's corner.
struct planar_windows {
  window sliding;
  size2d image, first_output;
};

struct float_winograd {
  void (*transform)(const float_patches& block) noexcept;
  void (*multiply)(const float_patches& block, const float_target& target) noexcept;
};

struct float_conv_kernel {
  std::string_view name;
  isa needs;
  dtype kind;  // Of dense weights.
  index_t lanes, panel_channels;
  float_casts casts;
  void (*multiply)(const float_windows& block, const float_target& target) noexcept;

  // Only those for f32 have the rest.
  std::string_view depthwise_name{}, winograd_name{};
  void (*slide)(const float_slide& block, const float_target& target) noexcept = nullptr;
  float_winograd winograd[2] = {};  // For patches of 2, and of 4.
  void (*multiply_planes)(const planar_block& block, index_t inputs) noexcept = nullptr;
  /// @pre it `slides_in_planes`, and has no residual and a register of columns or more.
  void (*slide_planes)(const planar_block& block, const planar_windows& windows) noexcept = nullptr;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_conv_kernel> float_conv_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

/// Whether neighbouring windows of this width share their loads.
constexpr bool slides(index_t width, index_t stride) noexcept {
  return ((width == 3 || width == 5) && stride <= 2) || (width == 7 && stride == 1);
}

/// Whether a depthwise layer with this window has a planar kernel.
constexpr bool slides_in_planes(const window& sliding) noexcept {
  const window_axis& height = sliding.height;
  const window_axis& width = sliding.width;
  return height.kernel == width.kernel && height.stride == width.stride && width.kernel <= 5 &&
         slides(width.kernel, width.stride) && larger(height.dilation, width.dilation) == 1 &&
         smaller(height.pad_before, width.pad_before) >= 0;
}

constexpr index_t float_positions(index_t patch) noexcept { return (patch + 2) * (patch + 2); }

/// From one position's products to the next's, with a gap so that they do not collide in L1.
constexpr index_t float_product_pitch(index_t patches, index_t panel) noexcept { return (patches | 1) * panel; }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

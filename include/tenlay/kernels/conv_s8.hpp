// The contract of int8 convolution kernels. A tile goes through three steps:
//
//   stage       int8 input         ->  padded, channels-last values in the kernel's format
//   accumulate  staged x weights   ->  int32 sums
//   requantize  int32 sums         ->  int8 output
//
// Keeping the steps apart costs one trip through L1, and lets any layout and any rounding rule use any inner loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/cpu/dispatch.hpp"
#include "tenlay/kernels/requantize.hpp"

namespace tenlay::detail {

enum class conv_kind : std::uint8_t { dense, depthwise };

/// How inputs and weights are held. Either way, one step multiplies four bytes of each and adds up the products.
enum class conv_format : std::uint8_t {
  centered_i16,  ///< Inputs are x - zero_point and weights are widened: two products in a step.
  offset_u8,     ///< Inputs are x + 128, weights stay int8 and the bias makes up the difference: four products.
};

/// Converts `runs` runs of `length` values, `src_stride` apart, and writes them end to end.
using conv_stage_fn = void(const std::int8_t* src, index_t src_stride, index_t runs, index_t length,
                           std::int32_t zero_point, std::byte* staged) noexcept;

/// Kernels round the number of pixels up to a multiple of this. The extra pointers must be valid, and have sums.
inline constexpr index_t conv_pixel_step = 2;
/// Kernels may read this many bytes past the staged values. Those meet zero weights, or go to sums that nobody reads.
inline constexpr index_t conv_staged_slack = 64;

/// Some output pixels by one panel of output channels.
///
/// A panel `width` channels wide is that many int32 biases, then four bytes for each channel and step.
/// - Dense: `width` is `channels` rounded up to the kernel's lanes. Each tap is a run of `steps` steps.
/// - Depthwise: `width` is the kernel's panel. Each step pairs two taps, by `depthwise_tap`, and channels go by
/// `depthwise_slot`.
struct conv_block {
  const std::byte* const* pixels;  // Where each pixel's window starts in the staged input.
  index_t pixel_count;
  const index_t* taps;  // Byte offsets within a window. Depthwise: an even number.
  index_t tap_count;
  index_t steps;         // Dense only.
  index_t input_offset;  // Depthwise only: bytes from the start of a pixel to the panel's first channel.
  const std::byte* panel;
  index_t channels;
  std::int32_t* sums;  // Receives one row for each pixel, as wide as the kernel's panel.
};
using conv_accumulate_fn = void(const conv_block& block) noexcept;

/// Whole rows of a depthwise convolution's output, by one panel. The window is square, and not dilated along a row.
/// Kernels may read one pixel past the staged values.
struct sliding_block {
  const std::byte* input;  // The first window, at the panel's first channel.
  index_t rows, columns;
  index_t row_advance;                 // Bytes from a window to the one below it.
  index_t tap_row_bytes, pixel_bytes;  // From a tap to the one below it, and beside it.
  index_t size, stride;                // 3 or 5, and 1 or 2.
  const std::byte* panel;
  std::int32_t* sums;
};
using conv_slide_fn = void(const sliding_block& block) noexcept;

/// Winograd's F(2x2, 3x3) makes a patch of 2x2 outputs from 16 products for each input channel, in place of 36.
/// With whole-numbered transforms, values fit 16 bits and sums come out four times too large, so it is exact.
///
/// Its panel is a row of biases, and then for each of the 16 positions a dense panel with one tap and no bias.
inline constexpr index_t winograd_positions = 16;
/// The patches whose products are held at once. Each position has room for this many.
inline constexpr index_t winograd_batch = 18;

/// One row of patches. Patch p's channels at position i go to out + i * position_bytes + p * run_bytes.
struct winograd_input {
  const std::byte* staged;
  index_t row_bytes, pixel_bytes, patches;
  std::byte* out;
  index_t run_bytes, position_bytes;  // Multiples of a register.
};

/// Neighbouring patches, whose sums go to two rows that are `row_pixels` apart.
struct winograd_output {
  const std::int32_t* products;
  index_t patches, channels;
  const std::byte* biases;
  std::int32_t* sums;
  index_t row_pixels;
};

struct winograd_transforms {
  std::string_view name;
  void (*transform)(const winograd_input& block) noexcept;
  void (*finish)(const winograd_output& block) noexcept;
};

struct conv_kernel {
  std::string_view name;
  isa needs;
  conv_kind kind;
  conv_format format;
  index_t lanes;           // int32 values in a register.
  index_t panel_channels;  // A multiple of requantize_width.
  conv_stage_fn* stage;
  conv_accumulate_fn* accumulate;
  requantize_fn* requantize;
  conv_slide_fn* slide;          // Optional, in a depthwise kernel.
  winograd_transforms winograd;  // Optional, in a dense kernel of centered_i16. Absent if it has no name.
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<conv_kernel> conv_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr index_t value_bytes(conv_format format) noexcept { return format == conv_format::centered_i16 ? 2 : 1; }

/// Where a depthwise panel keeps a channel. Zipping two registers of int16 sends four channels of each 128 bits to
/// the low result, and the next four to the high one.
constexpr index_t depthwise_slot(index_t channel, index_t lanes) noexcept {
  const index_t within = channel % (2 * lanes);
  return channel - within + within / 4 % 2 * lanes + within / 8 * 4 + within % 4;
}

/// Where a depthwise panel keeps a tap. Rows are paired column by column; an odd last row is paired along itself.
constexpr index_t depthwise_tap(index_t y, index_t x, index_t height, index_t width) noexcept {
  return y == height / 2 * 2 ? y * width + x : (y / 2 * width + x) * 2 + y % 2;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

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

#include "tenlay/core/rounding.hpp"
#include "tenlay/cpu/dispatch.hpp"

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
/// - Depthwise: `width` is the kernel's panel. Each step pairs two taps, and channels go by `depthwise_slot`.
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

/// Requantizing reads this many sums and factors for each pixel, however few channels it is asked to write.
inline constexpr index_t requantize_width = 16;

struct requantize_block {
  const std::int32_t* sums;
  index_t sums_stride;
  index_t pixel_count;  // Sums are read up to the next multiple of conv_pixel_step.
  index_t channels;     // At most requantize_width.
  rounding rule;
  const std::int32_t* multipliers;  // Under rounding::fp32, the bits of the scales.
  const std::int32_t* shifts;
  std::int32_t zero_point, low, high;
  std::int8_t* out;
  index_t out_stride;
};

/// out[p][c] = clamp(sums[p][c] scaled under the rule + zero_point, low, high).
/// @pre for SIMD kernels under a fixed-point rule, every channel passes `fits_simd_requantize`.
using requantize_fn = void(const requantize_block& block) noexcept;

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

/// SIMD kernels shift only to the right, and hold sum * multiplier / 2^31 and the rounding term together in an int32.
constexpr bool fits_simd_requantize(std::int64_t largest_sum, std::int32_t multiplier, std::int32_t shift) noexcept {
  return shift <= 0 && (largest_sum * multiplier >> 31) + (std::int64_t{1} << -shift) / 2 + 1 <= INT32_MAX;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

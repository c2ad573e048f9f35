// The contract of int8 convolution kernels. A tile goes through these steps:
//
//   stage     int8 input         ->  padded, channels-last values in the kernel's format
//   compute   staged x weights   ->  int32 sums, in L1
//   scale     sums               ->  int8
//
// Apart, the last two each keep their constants in registers. Dense kernels of dot products do both in one loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {

/// How inputs and weights are held. In all of these, one step multiplies four bytes of each and adds up the products.
enum class conv_format : std::uint8_t {
  centered_i16,  ///< Inputs are x - zero_point and weights are widened: two products in a step.
  offset_u8,     ///< Inputs are x + 128, weights stay int8 and the bias makes up the difference: four products.
  plain_i8,      ///< The same, but inputs are x itself.
  paired_i8,     ///< As plain_i8, with each two steps of a channel side by side in its panel. Dense only.
};

/// Converts `runs` runs of `length` values, `src_stride` apart, and writes them end to end.
using conv_stage_fn = void(const std::int8_t* src, index_t src_stride, index_t runs, index_t length,
                           std::int32_t zero_point, std::byte* staged) noexcept;

/// Kernels may read this many bytes past the staged values. Those meet zero weights, or go to sums that nobody reads.
inline constexpr index_t conv_staged_slack = 64;

/// Some output pixels by one panel of output channels. They go to row 0 of the target, or to `panel_channels` sums for
/// each pixel in turn.
///
/// A panel `width` channels wide is that many int32 biases, then four bytes for each channel and step.
/// - Dense: `width` is the target's channels rounded up to the kernel's lanes. Each tap is a run of `steps` steps.
/// - Depthwise: `width` is the kernel's panel. Taps go by `depthwise_tap`. Channels go by `depthwise_slot`, and so do
///   the target's factors, and its values if they are sums.
///
/// Kernels write all `width` channels.
struct conv_block {
  const std::byte* const* pixels;  // Where each pixel's window starts in the staged input.
  index_t pixel_count;
  const index_t* taps;  // Byte offsets within a window. Depthwise: whole steps of them.
  index_t tap_count;
  index_t steps;         // Dense only.
  index_t input_offset;  // Depthwise only: bytes from the start of a pixel to the panel's first channel.
  const std::byte* panel;
};

/// Whole rows of a depthwise convolution's output, by one panel. The window is square, and moves by whole taps.
/// Kernels may read up to a tap further along a row, or with bytes three.
struct sliding_block {
  const std::byte* input;  // The first window, at the panel's first channel.
  index_t rows, columns;
  index_t row_advance;                 // Bytes from a window to the one below it.
  index_t tap_row_bytes, pixel_bytes;  // From a tap to the one below it, and beside it.
  index_t size, stride;                // 3 or 5, and 1 or 2.
  const std::byte* panel;
  std::int32_t* sums;
  index_t sums_row_stride, sums_pixel_stride;
};

/// Winograd's method makes a patch of 2x2 outputs of a 3x3 window from 16 products for each input channel, in place of
/// 36, or one of 4x4 from 36 in place of 144. With whole-numbered transforms, values fit 16 bits and sums come out
/// `winograd_gain` times too large, so it is exact.
///
/// Its panel is a row of biases, and then a dense panel with one tap for each position of a product.
///
/// This is one row of patches. Patch p's channels at position i go to out + i * position_bytes + p * run_bytes.
struct winograd_input {
  const std::byte* staged;
  index_t row_bytes, pixel_bytes, patches;
  std::byte* out;
  index_t run_bytes, position_bytes;  // Multiples of a register.
};

/// Patches [first, first + count) of an output of `rows` by `columns`, which they cover row by row.
struct winograd_output {
  const std::int32_t* products;
  index_t first, count;
  index_t rows, columns;
  const std::byte* biases;
  index_t channels;
  std::int32_t* sums;  // Of the whole output.
};

struct winograd_steps {
  void (*transform)(const winograd_input& block) noexcept;
  void (*gather)(const winograd_output& block) noexcept;
};

/// Pixels whose windows were gathered, by one panel of a split kernel.
struct split_block {
  const std::byte* gathered;
  index_t pixel_count;
  index_t steps;  // In a whole window.
  const std::byte* panel;
  index_t next_panel;  // Bytes from that one.
  index_t channels;
  std::int32_t* sums;
};

using accumulate_fn = void(const conv_block& block, const conv_target& target) noexcept;

/// Takes a panel's sums, all of narrow channels, to the target.
using scale_fn = void(const std::int32_t* sums, size2d pixels, const conv_target& target) noexcept;

/// The functions that a kernel lacks are null.
struct conv_kernel {
  std::string_view name;
  isa needs;
  conv_kind kind;
  conv_format format;
  index_t lanes;  // int32 values in a register.
  index_t panel_channels;
  conv_stage_fn* stage;
  accumulate_fn* accumulate[conv_finishes];
  requantize_fn* requantize = nullptr;  // For the sums that it cannot `scale`.
  scale_fn* scale[conv_finishes] = {};
  bool masks_stores = false;  // Whether it stores bytes only for the target's channels, and not whole registers.
  void (*slide)(const sliding_block& block) noexcept = nullptr;

  std::string_view winograd_name{};
  winograd_steps winograd[2] = {};  // For patches of 2, and of 4.

  const conv_kernel* split = nullptr;  // A faster kernel for the weights that suit it. It has the other two.
  void (*gather_windows)(const conv_block& windows, std::byte* gathered) noexcept = nullptr;
  void (*multiply_split)(const split_block& block) noexcept = nullptr;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<conv_kernel> conv_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

/// @pre its format is `centered_i16`, and its products are not cut to 16 bits.
constexpr conv_kernel for_nine_bits(conv_kernel kernel) noexcept {
  kernel.kind = kernel.kind == conv_kind::dense ? conv_kind::nine_bit_dense : conv_kind::nine_bit_depthwise;
  return kernel;
}

constexpr index_t winograd_positions(index_t patch) noexcept { return (patch + 2) * (patch + 2); }
constexpr std::uint32_t winograd_gain(index_t patch) noexcept { return patch == 2 ? 4 : 576; }
/// The patches whose products are held at once. Their tiles fetch the next position's weights between them.
constexpr index_t winograd_batch(index_t panel) noexcept { return panel <= 16 ? 30 : 18; }
/// From one position's products to the next's, with a gap so that they do not collide in L1.
constexpr index_t winograd_position_sums(index_t panel) noexcept { return winograd_batch(panel) * panel + 16; }

constexpr index_t value_bytes(conv_format format) noexcept { return format == conv_format::centered_i16 ? 2 : 1; }

constexpr index_t step_values(conv_format format) noexcept { return 4 / value_bytes(format); }

/// How many steps of a channel lie together. A run has a multiple of this many.
constexpr index_t adjacent_steps(conv_format format) noexcept { return format == conv_format::paired_i8 ? 2 : 1; }

/// What an input is staged as.
constexpr std::int32_t staged_value(conv_format format, std::int32_t x, std::int32_t zero_point) noexcept {
  return format == conv_format::centered_i16 ? x - zero_point : format == conv_format::offset_u8 ? x + 128 : x;
}

/// Where a depthwise panel keeps a channel. Zipping the taps of a step deals the channels of each 128 bits, four at a
/// time, to as many registers.
constexpr index_t depthwise_slot(index_t channel, const conv_kernel& kernel) noexcept {
  const index_t registers = step_values(kernel.format);
  const index_t within = channel % (registers * kernel.lanes);
  return channel - within + within / 4 % registers * kernel.lanes + within / 4 / registers * 4 + within % 4;
}

/// A depthwise step takes its taps down a column. A last row that would be alone in its steps takes them along itself.
constexpr bool is_lone_row(index_t y, index_t height, conv_format format) noexcept {
  return y + 1 == height && y % step_values(format) == 0;
}

/// Where a depthwise panel keeps a tap. The places between hold zeros.
constexpr index_t depthwise_tap(index_t y, index_t x, size2d window, conv_format format) noexcept {
  const index_t step = step_values(format);
  return is_lone_row(y, window.height, format) ? y * window.width + x : (y / step * window.width + x) * step + y % step;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

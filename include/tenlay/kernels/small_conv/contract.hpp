// The contract of int8 convolution kernels for small cores.
//
// Every tier reads the same constants, so they can be made ahead of time and kept in flash. Output channels are taken a
// *bank* at a time: a kernel leaves a bank's sums for some pixels in scratch, and then scales them.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {

inline constexpr index_t bank_channels = 8;

enum class bank_form : std::uint8_t {
  shrinking,  // Under double rounding, no sum wraps, multipliers are 2^30 or more, and shifts are negative.
  narrow,     // Every channel `is_narrow`.
  wide,
};

/// Channels past the last have the last one's.
struct bank_factors {
  std::int32_t starts[bank_channels];  // The bias, less what the input's zero point adds to a sum. It may wrap.
  std::int32_t multipliers[bank_channels];
  std::int8_t shifts[bank_channels];
  bank_form form;
};

/// An output is clamp(the sum scaled under the rule + zero_point, low, high).
struct small_scaling {
  rounding rule;
  std::int32_t zero_point, low, high;
};

/// Output channels that read the same windows, or those of a depthwise convolution.
///
/// A dense filter lies as the values of a window do, on a boundary of 4 and with zeros up to the next. Depthwise ones
/// have 16 bits, less their zero point: a bank's are adjacent for each tap in turn.
struct small_filters {
  index_t count;
  const std::int8_t* weights;
  index_t pitch;  // A bank's bytes, over its channels. It is positive.
  const bank_factors* factors;
  const std::int32_t* biases;      // Null if no bank is wide.
  std::int32_t weight_zero_point;  // Dense only.
  small_scaling scaling;
};

/// Assembly loads its members in this order.
struct small_target {
  std::int8_t* data;
  size2d pixels, strides;
  index_t channel_stride;
};

/// Each window is `depth` adjacent values.
struct window_list {
  const std::int8_t* first;
  index_t count, pitch, depth;
};

/// A kernel that widens windows to 16 bits takes tiles of this many, and any other half as many.
inline constexpr index_t widened_tile = 6;
/// Up to this many windows past the last tile are taken singly. More need the room of a tile.
inline constexpr index_t most_single_windows = 3;

struct dense_block {
  window_list windows;
  small_target out;        // One row.
  std::int32_t* sums;      // A bank's for each window.
  std::int32_t* excesses;  // One for each window.
  std::int8_t* widened;    // A tile is written here only once those before it were read.
};

/// The pixels of a tile of the input that are not padding. They are staged a bank at a time, in 16 bits.
struct depthwise_source {
  const std::int8_t* data;
  size2d pixels, strides;
  index_t channel_stride;
  index_t multiplier, skipped;  // Filter c reads channel (skipped + c) / multiplier.
  std::int8_t* staged;          // Where the first goes.
};

inline constexpr index_t staged_pixel_bytes = 2 * bank_channels;

struct depthwise_block {
  depthwise_source source;
  small_target out;
  const std::int8_t* staged;  // Its padding is filled already.
  index_t staged_row_bytes;
  size2d taps;
  const std::int32_t* windows;  // Where each output's starts in `staged`, and then the last again.
  std::int32_t* sums;           // A bank's for each of those.
};

/// Runs of adjacent bytes: so many rows of them for each of some windows.
struct run_list {
  index_t windows, rows, bytes;
  size2d from_strides, to_strides;  // Of the rows, and of the windows.
};

struct small_conv_kernel {
  std::string_view name;
  isa needs;
  conv_kind kind;
  bool widens;
  /// Dense only, as are the next two.
  void (*dense)(const small_filters& filters, const dense_block& block) noexcept;
  /// @pre none of its counts is 0.
  void (*gather)(const run_list& runs, const std::int8_t* from, std::int8_t* to) noexcept;
  /// The sum of some values. It wraps, as the sums that it corrects may.
  std::uint32_t (*total)(const std::int8_t* values, index_t count) noexcept;
  void (*depthwise)(const small_filters& filters, const depthwise_block& block) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<small_conv_kernel> small_conv_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr index_t padded_depth(index_t depth) noexcept { return (depth + 3) & ~index_t{3}; }

/// @pre `first` starts a bank.
constexpr small_filters some_of(small_filters all, index_t first, index_t most) noexcept {
  all.count = smaller(all.count - first, most);
  all.weights += first * all.pitch;
  all.factors += first / bank_channels;
  if (all.biases != nullptr) all.biases += first;
  return all;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

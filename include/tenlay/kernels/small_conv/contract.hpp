// The contract of int8 convolution kernels for small cores. Weights are not packed: each channel's constants are
// fetched once, and then used on many pixels.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/requantize/contract.hpp"

namespace tenlay::detail {

/// An output is clamp(the sum scaled under the rule + output_zero_point, low, high).
struct small_scaling {
  rounding rule;
  bool all_narrow;
  std::int32_t input_zero_point, output_zero_point, low, high;
  std::int32_t weight_zero_point;  // Dense only.
  std::int32_t reach;              // For `is_narrow`, unless all are.
};

/// Windows are widened this many at a time.
inline constexpr index_t small_tile_pixels = 4;

/// Each window is `depth` adjacent values.
struct window_list {
  const std::int8_t* first;
  index_t count, pitch, depth;
};

/// The kernel's number of output channels of a dense convolution. Their weights lie as the values of a window do.
/// With strides of 0 they are all the same one.
struct filter_block {
  window_list windows;  // If the kernel widens them, `first` points to what that made.
  const std::int8_t* weights;
  index_t weight_stride;
  channel_factors factors[2];
  std::int8_t* out;
  index_t out_stride, out_channel_stride;
};

/// Adjacent channels of a depthwise convolution, for outputs whose windows the padding cuts alike. Strides count bytes.
struct depthwise_block {
  const std::int8_t* input;  // The first tap of the first window.
  size2d taps;               // Both are 0 if either is.
  size2d tap_strides;
  const std::int8_t* weights;  // From `widen_taps`. A tap's channels are adjacent, and so are the taps of a row.
  index_t weight_row_stride;
  size2d pixels, advances;
  const channel_factors* factors;
  std::int8_t* out;
  size2d out_strides;
};

inline constexpr index_t most_depthwise_channels = 16;

struct small_conv_kernel {
  std::string_view name;
  isa needs;
  conv_kind kind;
  index_t channels;  // How many a call computes.
  /// Depthwise only: takes the channels that are too few for this one, in no more scratch.
  const small_conv_kernel* simpler;
  void (*filter)(const filter_block& block, const small_scaling& scaling) noexcept;
  /// Null, or converts at most a tile of windows to `widened_bytes` each, on a boundary of 8.
  void (*widen)(const window_list& windows, std::int32_t zero_point, std::int8_t* out) noexcept;
  /// Depthwise only: turns so many weights into 16 bits each, less their zero point, in the order that it likes within
  /// a tap. They come from the second half of the bytes that it writes.
  void (*widen_taps)(std::int8_t* weights, index_t count, std::int32_t zero_point) noexcept;
  void (*depthwise)(const depthwise_block& block, const small_scaling& scaling) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<small_conv_kernel> small_conv_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

TENLAY_NOINLINE inline bool has_wide(const channel_factors* factors, index_t count, const small_scaling& scaling,
                                     std::int32_t spare_bits = usual_spare_bits) noexcept {
  while (count > 0 && is_narrow(factors[count - 1], scaling.reach, scaling.rule, spare_bits)) --count;
  return count > 0;
}

constexpr checked widened_bytes(index_t depth) noexcept { return checked(depth).rounded_up(4) * 2; }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

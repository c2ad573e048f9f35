// What the dense and the depthwise convolution of a small core share.
#pragma once

#include "tenlay/engine/image.hpp"
#include "tenlay/engine/small_conv/sizes.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Some filters on one image.
struct small_job {
  const window& sliding;
  const small_filters& filters;
  index_t inputs;   // The channels of a window, or for a depthwise one the filters of each input channel.
  index_t skipped;  // Depthwise only: the filters of the first input channel that come before these.
  std::int32_t input_zero_point;
  image<const std::int8_t> input;
  image<std::int8_t> output;
  std::byte* memory;  // On a boundary of 4.
  index_t bytes;      // From `small_work_bytes`.
};

/// The taps [first, first + count) of one output's window that miss the padding, and the input under the first.
struct inner_taps {
  index_t first, count, position;
};

TENLAY_NOINLINE inline inner_taps taps_inside(const window_axis& axis, index_t output, index_t size) noexcept {
  const index_t start = output * axis.stride - axis.pad_before;
  const index_t first = start < 0 ? ceil_div(-start, axis.dilation) : 0;
  const index_t end = start < size ? smaller(ceil_div(size - start, axis.dilation), axis.kernel) : 0;
  return first < end ? inner_taps{first, end - first, start + first * axis.dilation} : inner_taps{};
}

/// The stride between positions that are so many steps apart. With one position it could overflow, and is 0.
constexpr index_t stride_between(index_t count, index_t steps, index_t stride) noexcept {
  return count <= 1 ? 0 : steps * stride;
}

/// Whether all the pixels are evenly spaced.
template <class Int8>
constexpr bool rows_adjoin(const image<Int8>& pixels) noexcept {
  return pixels.height == 1 || pixels.width == 1 ||
         pixels.row_stride == wrapping_product(pixels.width, pixels.column_stride);
}

/// From one of those to the next.
template <class Int8>
constexpr index_t pixel_stride(const image<Int8>& pixels) noexcept {
  return pixels.width == 1 ? pixels.row_stride : pixels.column_stride;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

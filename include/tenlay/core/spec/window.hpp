// The geometry that convolution and pooling share.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/core/spec/rows.hpp"

namespace tenlay::detail {

/// How a window slides along the height or the width.
struct window_axis {
  index_t kernel, stride, dilation, pad_before, pad_after;
};

struct window {
  window_axis height, width;
};

inline namespace TENLAY_ISA_KEY {

constexpr window make_window(size2d kernel, size2d stride, size2d dilation, padding2d padding) noexcept {
  return {{kernel.height, stride.height, dilation.height, padding.top, padding.bottom},
          {kernel.width, stride.width, dilation.width, padding.left, padding.right}};
}

constexpr status check_at_least(index_t value, index_t least, const char* name) noexcept {
  if (value >= least) return {};
  return status(errc::invalid_argument, least == 0 ? "cannot be negative" : "must be at least 1")
      .about(name)
      .got(value);
}

constexpr status check_window(const window_axis& axis) noexcept {
  TENLAY_TRY(check_at_least(axis.kernel, 1, "kernel size"));
  TENLAY_TRY(check_at_least(axis.stride, 1, "stride"));
  TENLAY_TRY(check_at_least(axis.dilation, 1, "dilation"));
  TENLAY_TRY(check_at_least(smaller(axis.pad_before, axis.pad_after), 0, "padding"));
  if (!(checked(axis.kernel) * axis.dilation).overflowed()) return {};
  return status(errc::overflow, "the dilated kernel's size overflows").about("dilation").got(axis.dilation);
}

constexpr status check_window(const window& sliding) noexcept {
  TENLAY_TRY(check_window(sliding.height));
  return check_window(sliding.width);
}

/// How many input positions one window spans.
constexpr index_t span_of(const window_axis& axis) noexcept { return (axis.kernel - 1) * axis.dilation + 1; }

constexpr row_window row_window_of(const window_axis& height) noexcept {
  return {span_of(height), height.stride, height.pad_before};
}

/// The same window, for an image of only the rows that these outputs read.
constexpr window_axis for_band(window_axis height, row_span outputs, index_t input_height) noexcept {
  const row_window rows = row_window_of(height);
  height.pad_before = rows.padding_above(outputs);
  height.pad_after = rows.padding_below(outputs, input_height);
  return height;
}

TENLAY_ONE_COPY constexpr result<index_t> output_size(const window_axis& axis, std::int64_t input) noexcept {
  const checked padded = checked(input) + axis.pad_before + axis.pad_after;
  if (padded.overflowed()) return status(errc::overflow, "the padded size overflows");
  if (padded.value() < span_of(axis)) {
    return status(errc::shape_mismatch, "with its padding, is smaller than the kernel")
        .expecting(span_of(axis))
        .got(padded.value());
  }
  return (padded.value() - span_of(axis)) / axis.stride + 1;
}

/// The N,C,H,W sizes of the output. @pre `input` is sound and of rank 4.
TENLAY_COMPACT constexpr result<dims> window_output_sizes(const window& sliding, const dims& input,
                                                          std::int64_t channels) noexcept {
  const result<index_t> height = output_size(sliding.height, input[2]);
  const result<index_t> width = output_size(sliding.width, input[3]);
  TENLAY_TRY(height.status().at_axis(2).about("input"));
  TENLAY_TRY(width.status().at_axis(3).about("input"));
  const dims sizes{input[0], channels, *height, *width};
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

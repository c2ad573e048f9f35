// A depthwise convolution on a small core, in tiles whose inputs are staged with their padding.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/small_conv/job.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One that fits, and is near to square, so that little is staged twice. @pre one pixel fits.
TENLAY_COMPACT inline size2d depthwise_tile(const window& sliding, size2d outputs, index_t bytes) noexcept {
  const auto fits = [&](size2d tile) { return !(bytes < depthwise_bytes(sliding, tile)); };
  const auto evened = [](index_t count, index_t most) { return ceil_div(count, ceil_div(count, most)); };
  constexpr index_t widest = 12;
  const size2d all = spaced_outputs(sliding, outputs);
  if (all.height == 1 && fits(all)) return all;
  size2d tile{1, evened(all.width, all.height == 1 ? bytes / (pixel_sum_bytes + staged_pixel_bytes) + 1 : widest)};
  while (!fits(tile)) tile.width = evened(all.width, tile.width - 1);
  if (all.height == 1 || !fits({2, tile.width})) return tile;
  const index_t one_row = depthwise_bytes(sliding, tile).value();
  const index_t each_more = depthwise_bytes(sliding, {2, tile.width}).value() - one_row;
  return {evened(all.height, 1 + (bytes - one_row) / each_more), tile.width};
}

/// Outputs along one axis that are `spacing_of` it apart.
struct spaced_run {
  index_t first, count;

  /// Those that follow it, or else those that start one output further on. After the last, its count is 0.
  constexpr spaced_run next(const window_axis& axis, index_t outputs, index_t most) const noexcept {
    const index_t spacing = spacing_of(axis);
    const index_t left = ceil_div(outputs - first, spacing) - count;
    if (left > 0) return {first + count * spacing, smaller(left, most)};
    const index_t start = first % spacing + 1;
    return {start, start == spacing ? 0 : smaller(ceil_div(outputs - start, spacing), most)};
  }
};

/// What is staged for them, as the taps of one wide window.
inline window_axis axis_once_staged(const window_axis& axis, index_t outputs) noexcept {
  return {(outputs - 1) * axis.stride + axis.kernel, axis.stride, spacing_of(axis), axis.pad_before, axis.pad_after};
}

TENLAY_NOINLINE inline void list_windows(std::int32_t* windows, size2d pixels, size2d steps) noexcept {
  for (index_t y = 0; y < pixels.height; ++y) {
    const std::int32_t* const end = windows + pixels.width;
    for (index_t at = y * steps.height; windows != end; at += steps.width) *windows++ = static_cast<std::int32_t>(at);
  }
  *windows = windows[-1];
}

TENLAY_NOINLINE inline void fill_staged(std::int8_t* to, index_t bytes, std::int32_t value) noexcept {
  const std::uint32_t two_halves = (static_cast<std::uint32_t>(value) & 0xFFFFU) * 0x10001U;
  const std::uint32_t pixel[] = {two_halves, two_halves, two_halves, two_halves};
  for (const std::int8_t* const end = to + bytes; to != end; to += staged_pixel_bytes)
    copy_bytes(__builtin_assume_aligned(to, 4), pixel, sizeof(pixel));
}

TENLAY_COMPACT inline void run_depthwise_tile(const small_conv_kernel& kernel, const small_job& job, spaced_run rows,
                                              spaced_run columns) noexcept {
  const window& sliding = job.sliding;
  const window staged{axis_once_staged(sliding.height, rows.count), axis_once_staged(sliding.width, columns.count)};
  const index_t row_bytes = staged.width.kernel * staged_pixel_bytes;
  const index_t pixels = rows.count * columns.count;
  auto* const sums = bytes_as<std::int32_t>(job.memory);
  std::int32_t* const windows = sums + (pixels + 1) * bank_channels;
  auto* const corner = bytes_as<std::int8_t>(job.memory + (pixels + 1) * pixel_sum_bytes);

  list_windows(windows, {rows.count, columns.count},
               {stride_between(rows.count, sliding.height.stride, row_bytes),
                stride_between(columns.count, sliding.width.stride, staged_pixel_bytes)});

  const inner_taps ys = taps_inside(staged.height, rows.first, job.input.height);
  const inner_taps xs = taps_inside(staged.width, columns.first, job.input.width);
  if (ys.count != staged.height.kernel || xs.count != staged.width.kernel)
    fill_staged(corner, staged.height.kernel * row_bytes, job.input_zero_point);
  // Where only one column of windows is staged, their taps are one run.
  const size2d taps = columns.count == 1 ? size2d{1, sliding.height.kernel * sliding.width.kernel}
                                         : size2d{sliding.height.kernel, sliding.width.kernel};

  const bool is_padding = ys.count == 0 || xs.count == 0;
  const image<const std::int8_t>& input = job.input;
  small_target out{part_of(job.output, 0, rows.first, columns.first).data,
                   {rows.count, columns.count},
                   {stride_between(rows.count, staged.height.dilation, job.output.row_stride),
                    stride_between(columns.count, staged.width.dilation, job.output.column_stride)},
                   job.output.channel_stride};
  if (columns.count == 1 || out.strides.height == wrapping_product(columns.count, out.strides.width))
    out = {out.data, {1, pixels}, {0, columns.count == 1 ? out.strides.height : out.strides.width}, out.channel_stride};
  kernel.depthwise(job.filters, {{is_padding ? nullptr : part_of(input, 0, ys.position, xs.position).data,
                                  {is_padding ? 0 : ys.count, xs.count},
                                  {stride_between(ys.count, staged.height.dilation, input.row_stride),
                                   stride_between(xs.count, staged.width.dilation, input.column_stride)},
                                  input.channel_stride,
                                  job.inputs,
                                  job.skipped,
                                  corner + ys.first * row_bytes + xs.first * staged_pixel_bytes},
                                 out,
                                 corner,
                                 row_bytes,
                                 taps,
                                 windows,
                                 sums});
}

TENLAY_ONE_COPY inline void run_depthwise(const small_conv_kernel& kernel, const small_job& job) noexcept {
  const window& sliding = job.sliding;
  const size2d outputs{job.output.height, job.output.width};
  const size2d tile = depthwise_tile(sliding, outputs, job.bytes);
  for (spaced_run rows{0, tile.height}; rows.count != 0;
       rows = rows.next(sliding.height, outputs.height, tile.height)) {
    for (spaced_run columns{0, tile.width}; columns.count != 0;
         columns = columns.next(sliding.width, outputs.width, tile.width))
      run_depthwise_tile(kernel, job, rows, columns);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

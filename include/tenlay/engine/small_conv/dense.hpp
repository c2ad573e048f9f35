// A dense convolution on a small core: as many windows as scratch holds, and then every filter on those.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/small_conv/job.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Unless each window is one pixel of adjacent channels, and they are evenly spaced.
constexpr bool gathers_windows(const window& sliding, const image<const std::int8_t>& input) noexcept {
  return !is_unit(sliding.height) || !is_unit(sliding.width) || input.channel_stride != 1 || !rows_adjoin(input);
}

/// How many outputs from this one on have the same taps.
inline index_t outputs_alike(const window_axis& axis, const inner_taps& taps, index_t size, index_t most) noexcept {
  if (taps.count != axis.kernel) return 1;
  return smaller((size - taps.position - span_of(axis)) / axis.stride + 1, most);
}

/// Copies the taps of windows that lie in one row and that the padding cuts alike.
inline void gather_alike(const small_conv_kernel& kernel, const small_job& job, const inner_taps& ys,
                         const inner_taps& xs, index_t count, std::int8_t* to) noexcept {
  const window& sliding = job.sliding;
  const image<const std::int8_t>& input = job.input;
  const index_t row = sliding.width.kernel * job.inputs;
  const index_t depth = sliding.height.kernel * row;
  if (ys.count * xs.count * job.inputs != depth) fill_bytes(to, job.input_zero_point, count * depth);
  if (ys.count == 0 || xs.count == 0) return;

  const index_t tap_stride = stride_between(xs.count, sliding.width.dilation, input.column_stride);
  const index_t channels = input.channel_stride == 1 ? job.inputs : 1;
  const index_t taps = channels == job.inputs && tap_stride == channels ? xs.count : 1;
  const run_list runs{count,
                      ys.count,
                      taps * channels,
                      {stride_between(ys.count, sliding.height.dilation, input.row_stride),
                       stride_between(count, sliding.width.stride, input.column_stride)},
                      {row, depth}};
  const std::int8_t* const from = part_of(input, 0, ys.position, xs.position).data;
  to += ys.first * row + xs.first * job.inputs;
  for (index_t x = 0; x < xs.count; x += taps) {
    for (index_t c = 0; c < job.inputs; c += channels)
      kernel.gather(runs, from + x * tap_stride + c * input.channel_stride, to + x * job.inputs + c);
  }
}

/// The windows of some outputs, counted in rows.
TENLAY_NOINLINE inline void gather_windows(const small_conv_kernel& kernel, const small_job& job, index_t first,
                                           const window_list& windows) noexcept {
  const window& sliding = job.sliding;
  auto* to = const_cast<std::int8_t*>(windows.first);
  index_t x = first % job.output.width;
  for (index_t y = first / job.output.width, left = windows.count; left != 0; ++y, x = 0) {
    const inner_taps ys = taps_inside(sliding.height, y, job.input.height);
    while (left != 0 && x != job.output.width) {
      const inner_taps xs = taps_inside(sliding.width, x, job.input.width);
      const index_t count = outputs_alike(sliding.width, xs, job.input.width, smaller(left, job.output.width - x));
      gather_alike(kernel, job, ys, xs, count, to);
      to += count * windows.depth;
      x += count;
      left -= count;
    }
  }
}

TENLAY_COMPACT inline void run_dense(const small_conv_kernel& kernel, const small_job& job) noexcept {
  const index_t depth = job.sliding.height.kernel * job.sliding.width.kernel * job.inputs;
  const window_room room{kernel.widens, gathers_windows(job.sliding, job.input), depth};
  const index_t most = room.count_within(job.bytes);
  const image<std::int8_t>& output = job.output;
  const index_t pixels = output.height * output.width;
  const index_t line = rows_adjoin(output) ? pixels : output.width;

  auto* const sums = bytes_as<std::int32_t>(job.memory);
  auto* const memory = bytes_as<std::int8_t>(job.memory);
  dense_block block{{nullptr, 0, room.gathers ? depth : pixel_stride(job.input), depth},
                    {nullptr, {1, 0}, {0, pixel_stride(output)}, output.channel_stride},
                    sums,
                    sums + most * bank_channels,
                    memory + most * pixel_sum_bytes};
  for (index_t first = 0; first < pixels; first += block.windows.count) {
    block.windows.count = block.out.pixels.width = smaller(most, line - first % line);
    block.windows.first =
        room.gathers ? memory + room.bytes(most).value() - most * depth : job.input.data + first * block.windows.pitch;
    if (room.gathers) gather_windows(kernel, job, first, block.windows);
    block.out.data = part_of(output, 0, first / output.width, first % output.width).data;
    kernel.dense(job.filters, block);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

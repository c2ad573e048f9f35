// Runs a convolution on a small core, from weights that stay where they are.
#pragma once

#include "tenlay/engine/conv/constants.hpp"
#include "tenlay/engine/image.hpp"

#if TENLAY_SMALL_CORE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Copies `channels` of each pixel. They end up adjacent, as do the pixels of a row.
TENLAY_NOINLINE inline void gather_pixels(const image<const std::int8_t>& from, index_t channels, std::int8_t* to,
                                          index_t to_row_stride) noexcept {
  const index_t run = from.width * channels;
  const bool one_run =
      (channels == 1 || from.channel_stride == 1) && (from.width == 1 || from.column_stride == channels);
  const image<const std::int8_t> source = from;  // Stores of bytes could alias the original.
  if (one_run && run >= 4 && run <= 8) {
    for (index_t y = 0; y < source.height; ++y)
      copy_ends<4>(to + y * to_row_stride, source.data + y * source.row_stride, run);
    return;
  }
  for (index_t y = 0; y < source.height; ++y) {
    for (index_t x = 0; x < (one_run ? 1 : source.width); ++x) {
      const std::int8_t* const pixel = source.data + y * source.row_stride + x * source.column_stride;
      std::int8_t* const out = to + y * to_row_stride + x * channels;
      if (one_run || source.channel_stride == 1) {
        copy_bytes(out, pixel, one_run ? run : channels);
      } else {
        for (index_t c = 0; c < channels; ++c) out[c] = pixel[c * source.channel_stride];
      }
    }
  }
}

/// One output channel's weights, as an image of its taps. A depthwise one has the next outputs as its channels.
inline image<const std::int8_t> filter_of(const conv_shape& shape, const conv_constants& constants,
                                          index_t channel) noexcept {
  const index_t* const strides = constants.strides;
  return {constants.weights + channel * strides[0],
          shape.sliding.height.kernel,
          shape.sliding.width.kernel,
          strides[shape.depthwise ? 0 : 1],
          strides[2],
          strides[3]};
}

/// The taps [first, first + count) of one output's window that miss the padding, and the input under the first.
struct inner_taps {
  index_t first, count, position;
};

inline inner_taps taps_inside(const window_axis& axis, index_t output, index_t size) noexcept {
  const index_t start = output * axis.stride - axis.pad_before;
  const index_t first = start < 0 ? ceil_div(-start, axis.dilation) : 0;
  const index_t end = start < size ? smaller(ceil_div(size - start, axis.dilation), axis.kernel) : 0;
  return first < end ? inner_taps{first, end - first, start + first * axis.dilation} : inner_taps{};
}

/// Computes some output channels of one image.
class small_convolver {
 public:
  small_convolver(const conv_state& conv, const conv_constants& constants, const conv_tiling& tiling,
                  const image<const std::int8_t>& input, const image<std::int8_t>& output, std::byte* memory) noexcept
      : shape_(conv.packed),
        constants_(constants),
        tiling_(tiling),
        input_(input),
        output_(output),
        scaling_{conv.rule,      conv.all_narrow, conv.input_zero_point,         conv.output_zero_point,
                 conv.clamp.low, conv.clamp.high, conv.packed.weight_zero_point, conv.reach},
        kernel_(conv.packed.kernel),
        memory_(static_cast<std::int8_t*>(static_cast<void*>(memory))) {}

  void run(index_t first, index_t end) const noexcept {
    while (first < end) first += shape_.depthwise ? run_depthwise(first, end - first) : run_group(first, end - first);
  }

 private:
  /// The input under these taps, from this channel on.
  image<const std::int8_t> under(const inner_taps& ys, const inner_taps& xs, index_t channel) const noexcept {
    if (ys.count == 0 || xs.count == 0) return {input_.data, 0, 0, 0, 0, 0};
    const window& sliding = shape_.sliding;
    return {part_of(input_, channel, ys.position, xs.position).data,
            ys.count,
            xs.count,
            input_.channel_stride,
            ys.count == 1 ? 0 : sliding.height.dilation * input_.row_stride,
            xs.count == 1 ? 0 : sliding.width.dilation * input_.column_stride};
  }

  /// Outputs that share a group. @return How many were done.
  TENLAY_NOINLINE index_t run_group(index_t first, index_t most) const noexcept {
    const index_t count = smaller(most, shape_.group_outputs - first % shape_.group_outputs);
    const index_t input_channel = first / shape_.group_outputs * shape_.group_inputs;
    const index_t pixels = output_.height * output_.width;
    const bool rows_adjoin =
        output_.width == 1 || output_.row_stride == wrapping_product(output_.width, output_.column_stride);
    const index_t line = rows_adjoin ? pixels : output_.width;
    const index_t chunk = reads_in_place() && kernel_->widen == nullptr ? line : tiling_.chunk_pixels;

    filter_block block{};
    block.out_stride = output_.width == 1 ? output_.row_stride : output_.column_stride;
    for (index_t pixel = 0; pixel < pixels; pixel += block.windows.count) {
      block.windows = prepare_windows(pixel, smaller(chunk, line - pixel % line), input_channel);
      run_filters(block, first, count, part_of(output_, 0, pixel / output_.width, pixel % output_.width).data);
    }
    return count;
  }

  TENLAY_NOINLINE void run_filters(filter_block& block, index_t first, index_t count, std::int8_t* out) const noexcept {
    image<const std::int8_t> filter = filter_of(shape_, constants_, 0);
    const index_t inputs = shape_.group_inputs;
    const bool in_order = (inputs == 1 || filter.channel_stride == 1) &&
                          (filter.width == 1 || filter.column_stride == inputs) &&
                          (filter.height == 1 || filter.row_stride == filter.width * inputs);
    const index_t depth = block.windows.depth;
    for (index_t c = first; c < first + count; c += kernel_->channels) {
      const index_t others = smaller(kernel_->channels, first + count - c) - 1;
      for (index_t i = 0; !in_order && i <= others; ++i) {
        filter.data = constants_.weights + (c + i) * constants_.strides[0];
        gather_pixels(filter, inputs, memory_ + i * depth, filter.width * inputs);
      }
      block.weights = in_order ? constants_.weights + c * constants_.strides[0] : memory_;
      block.weight_stride = others * (in_order ? constants_.strides[0] : depth);
      for (index_t i = 0; i < kernel_->channels; ++i) block.factors[i] = factors_of(constants_, c + i * others);
      block.out = out + c * output_.channel_stride;
      block.out_channel_stride = others * output_.channel_stride;
      kernel_->filter(block, scaling_);
    }
  }

  /// Whether each window is one pixel of the input, and they are evenly spaced.
  bool reads_in_place() const noexcept {
    const auto is_identity = [](const window_axis& axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
    };
    return is_identity(shape_.sliding.height) && is_identity(shape_.sliding.width) && input_.channel_stride == 1 &&
           (input_.height == 1 || input_.row_stride == wrapping_product(input_.width, input_.column_stride));
  }

  window_list prepare_windows(index_t first, index_t count, index_t channel) const noexcept {
    if (kernel_->widen == nullptr) return windows(first, count, channel);
    const index_t pitch = widened_bytes(depth_of(shape_)).value();
    std::int8_t* const widened = memory_ + tiling_.widened_offset;
    for (index_t p = 0; p < count; p += small_tile_pixels) {
      kernel_->widen(windows(first + p, smaller(small_tile_pixels, count - p), channel), scaling_.input_zero_point,
                     widened + p * pitch);
    }
    return {widened, count, pitch, depth_of(shape_)};
  }

  /// Those of some pixels, each as one run.
  TENLAY_NOINLINE window_list windows(index_t first, index_t count, index_t channel) const noexcept {
    const index_t depth = depth_of(shape_);
    if (reads_in_place()) return {part_of(input_, channel, 0, first).data, count, input_.column_stride, depth};

    const window& sliding = shape_.sliding;
    const index_t inputs = shape_.group_inputs;
    std::int8_t* const gathered = memory_ + tiling_.gathered_offset;
    fill_bytes(gathered, scaling_.input_zero_point, count * depth);
    inner_taps ys{};
    for (index_t p = 0; p < count; ++p) {
      const index_t x = (first + p) % output_.width;
      if (p == 0 || x == 0) ys = taps_inside(sliding.height, (first + p) / output_.width, input_.height);
      const inner_taps xs = taps_inside(sliding.width, x, input_.width);
      gather_pixels(under(ys, xs, channel), inputs,
                    gathered + p * depth + (ys.first * sliding.width.kernel + xs.first) * inputs,
                    sliding.width.kernel * inputs);
    }
    return {gathered, count, depth, depth};
  }

  /// How many outputs from this one on have the same taps.
  static index_t alike(const window_axis& axis, const inner_taps& taps, index_t size, index_t outputs_left) noexcept {
    if (taps.count != axis.kernel) return 1;
    return smaller((size - taps.position - span_of(axis)) / axis.stride + 1, outputs_left);
  }

  /// As many channels as the widest kernel that suits them takes. @return How many that was.
  TENLAY_NOINLINE index_t run_depthwise(index_t first, index_t most) const noexcept {
    const index_t multiplier = depth_multiplier(shape_);
    const bool adjacent = multiplier == 1 && input_.channel_stride == 1 && output_.channel_stride == 1;
    const small_conv_kernel* kernel = kernel_;
    while (kernel->channels > (adjacent ? most : 1)) kernel = kernel->simpler;

    const window& sliding = shape_.sliding;
    const index_t weights = depth_of(shape_) * kernel->channels;
    const index_t weight_row = 2 * sliding.width.kernel * kernel->channels;
    gather_pixels(filter_of(shape_, constants_, first), kernel->channels, memory_ + weights, weight_row / 2);
    kernel->widen_taps(memory_, weights, shape_.weight_zero_point);
    channel_factors factors[most_depthwise_channels];
    for (index_t c = 0; c < kernel->channels; ++c) factors[c] = factors_of(constants_, first + c);

    size2d pixels{};
    for (index_t y = 0; y < output_.height; y += pixels.height) {
      const inner_taps ys = taps_inside(sliding.height, y, input_.height);
      pixels.height = alike(sliding.height, ys, input_.height, output_.height - y);
      for (index_t x = 0; x < output_.width; x += pixels.width) {
        const inner_taps xs = taps_inside(sliding.width, x, input_.width);
        pixels.width = alike(sliding.width, xs, input_.width, output_.width - x);
        const image<const std::int8_t> taps = under(ys, xs, first / multiplier);
        const size2d advances{taps.height == 0 || pixels.height == 1 ? 0 : sliding.height.stride * input_.row_stride,
                              taps.width == 0 || pixels.width == 1 ? 0 : sliding.width.stride * input_.column_stride};
        kernel->depthwise({taps.data,
                           {taps.height, taps.width},
                           {taps.row_stride, taps.column_stride},
                           memory_ + ys.first * weight_row + 2 * xs.first * kernel->channels,
                           weight_row,
                           pixels,
                           advances,
                           factors,
                           part_of(output_, first, y, x).data,
                           {output_.row_stride, output_.column_stride}},
                          scaling_);
      }
    }
    return kernel->channels;
  }

  const conv_shape& shape_;
  const conv_constants& constants_;
  const conv_tiling& tiling_;
  image<const std::int8_t> input_;
  image<std::int8_t> output_;
  small_scaling scaling_;
  const small_conv_kernel* kernel_;
  std::int8_t* memory_;
};

inline conv_constants stored_constants(const conv_shape& shape, const std::byte* packed) noexcept {
  constexpr index_t pitch = sizeof(channel_factors);
  return {static_cast<const std::int8_t*>(static_cast<const void*>(packed + pitch * shape.outputs)),
          {depth_of(shape), 1, shape.sliding.width.kernel * shape.group_inputs, shape.group_inputs},
          {packed + offsetof(channel_factors, bias), pitch},
          {packed + offsetof(channel_factors, multiplier), pitch},
          {packed + offsetof(channel_factors, shift), pitch},
          {}};
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_conv(const conv_state& conv, std::byte* packed) noexcept {
  const conv_shape& shape = conv.packed;
  constexpr index_t pitch = sizeof(channel_factors);
  auto* const weights = static_cast<std::int8_t*>(static_cast<void*>(packed + pitch * shape.outputs));
  for (index_t c = 0; c < shape.outputs; ++c) {
    write(packed + c * pitch, factors_of(conv.constants, c));
    gather_pixels(filter_of(shape, conv.constants, c), shape.group_inputs, weights + c * depth_of(shape),
                  shape.sliding.width.kernel * shape.group_inputs);
  }
}

TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           int workers) noexcept {
  TENLAY_TRY(check_conv_views(conv.packed, input, output));
  return tile_conv(conv.packed, output.sizes(), workers);
}

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept {
  const conv_shape& shape = conv.packed;
  const conv_constants constants =
      shape.home == weights_home::in_place ? conv.constants : stored_constants(shape, packed);
  const index_t share = round_up(ceil_div(shape.outputs, threads.concurrency()), conv.packed.kernel->channels);
  const index_t shares = ceil_div(shape.outputs, share);
  threads.run(output.size(0) * shares, [&](int worker, index_t index) {
    const index_t first = take_digit(index, shares) * share;
    small_convolver(conv, constants, tiling, image_of<const std::int8_t>(input, index),
                    image_of<std::int8_t>(output, index), scratch_memory + worker * tiling.worker_bytes)
        .run(first, smaller(first + share, shape.outputs));
  });
}

}  // namespace tenlay::detail

#endif

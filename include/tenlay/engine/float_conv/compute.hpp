// Computes one tile of a float convolution, by the method that its weights were packed for.
#pragma once

#include "tenlay/engine/conv_tiles/walk.hpp"
#include "tenlay/engine/float_conv/pack.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The packed constants of a tile's channels.
struct float_tile_constants {
  const float* biases;
  const std::byte *panels, *winograd_panels;
};

class float_tile_computer {
 public:
  /// @param input From the first channel of the whole image.
  float_tile_computer(const float_conv_weights& packed, const float_conv_tiling& tiling, const conv_tile& tile,
                      const any_image& input, const float_tile_constants& constants, const float_target& target,
                      std::byte* memory) noexcept
      : packed_(packed),
        kernel_(*packed.kernel),
        tiling_(tiling),
        tile_(tile),
        input_(input),
        constants_(constants),
        target_(target),
        memory_(memory) {}

  void run() const noexcept {
    if (packed_.depthwise) return by_sliding();
    const any_image own = part_of(input_, tile_.group * packed_.group_inputs, 0, 0);
    if (!tiling_.route.detours.input) return by_windows_in(own);
    const conv_stager stager(packed_, tile_, 4 * packed_.group_inputs);
    if (!tile_.is_staged) stage(stager, own);
    packed_.method == conv_method::winograd ? by_patches(stager) : by_windows(staged(), stager.steps());
  }

 private:
  static constexpr index_t most_listed_pixels = small_core ? 12 : 240;

  std::byte* staged() const noexcept { return memory_ + tiling_.staged_offset; }
  float_values values() const noexcept { return {kernel_.casts}; }

  void stage(const conv_stager& stager, const any_image& input) const noexcept {
    stager.stage(
        input, staged(), [&](std::byte* to, index_t pixels) { fill_bytes(to, 0, pixels * stager.pixel_bytes()); },
        [&](const any_image& part, std::byte* to, index_t row_bytes) {
          gather_pixels(values(), part, {part.height, part.width}, packed_.group_inputs, bytes_as<float>(to),
                        row_bytes / 4);
        });
    fill_bytes(staged() + stager.staged_bytes(), 0, float_staged_slack);
  }

  const index_t* list_taps(window_steps apart) const noexcept {
    auto* const taps = bytes_as<index_t>(memory_ + tiling_.taps_offset);
    const index_t width = packed_.joins_columns ? 1 : packed_.sliding.width.kernel;
    for (index_t y = 0; y < packed_.sliding.height.kernel; ++y) {
      for (index_t x = 0; x < width; ++x) taps[y * width + x] = y * apart.tap_row + x * apart.tap_column;
    }
    return taps;
  }

  /// @pre no window has padding.
  void by_windows_in(const any_image& input) const noexcept {
    const window_axis& height = packed_.sliding.height;
    const window_axis& width = packed_.sliding.width;
    const auto apart = [](index_t count, index_t positions, index_t stride) {
      return count == 1 ? 0 : positions * stride;
    };
    by_windows(
        part_of(input, 0, tile_.row * height.stride - height.pad_before, tile_.column * width.stride - width.pad_before)
            .data,
        {apart(tile_.rows, height.stride, input.row_stride), apart(tile_.columns, width.stride, input.column_stride),
         apart(height.kernel, height.dilation, input.row_stride),
         apart(width.kernel, width.dilation, input.column_stride)});
  }

  /// Rows go through the kernel as one, if they adjoin in the output and in the residual.
  void by_windows(const std::byte* first, window_steps steps) const noexcept {
    const index_t* const taps = list_taps(steps);
    const auto adjoin = [&](const auto& side) {
      return side.row_stride == wrapping_product(tile_.columns, side.pixel_stride);
    };
    const index_t rows = adjoin(target_.output) && adjoin(target_.residual) ? tile_.rows : 1;
    const index_t total = rows * tile_.columns;
    const index_t chunk = even_part(total, most_listed_pixels, small_core ? 12 : 24);
    window_lister lister(first, steps, tile_.columns);
    for (index_t y = 0; y < tile_.rows; y += rows) {
      for (index_t done = 0; done < total; done += chunk) {
        const index_t count = smaller(chunk, total - done);
        const std::byte* windows[most_listed_pixels];
        lister.list_next(count, windows);
        float_target own = target_;
        own.output.data += y * own.output.row_stride + done * own.output.pixel_stride;
        own.residual.data += y * own.residual.row_stride + done * own.residual.pixel_stride;
        kernel_.multiply({windows, count, taps, packed_.taps, packed_.steps, constants_.panels}, own);
      }
    }
  }

  void by_patches(const conv_stager& stager) const noexcept {
    const index_t side = packed_.patch;
    const float_winograd& steps = kernel_.winograd[side / 4];
    const index_t patches = ceil_div(tile_.rows, side) * ceil_div(tile_.columns, side);
    const float_patches block{bytes_as<float>(staged()),
                              stager.steps().row / 4,
                              packed_.group_inputs,
                              tile_.rows,
                              tile_.columns,
                              bytes_as<float>(memory_ + tiling_.transformed_offset),
                              winograd_run_floats(packed_),
                              winograd_position_floats(packed_, patches).value(),
                              bytes_as<float>(memory_ + tiling_.products_offset),
                              bytes_as<const float>(constants_.winograd_panels),
                              bytes_as<const float>(constants_.panels)};
    if (!tile_.is_staged) steps.transform(block);
    steps.multiply(block, target_);
  }

  /// The tile's channels of a part of the input, side by side. @param gathered Moves past those that it takes.
  any_image channels_last(const any_image& part, float*& gathered) const noexcept {
    if (!tiling_.route.detours.input) return part_of(part, tile_.channel, 0, 0);
    const index_t channels = tile_.channels;
    gather_channels(part, {tile_.channel, channels}, depth_multiplier(packed_),
                    [&](const auto& axes, const void* from, index_t place) {
                      values().gather(axes, part.type, from, gathered + place);
                    });
    const any_image made = buffer_image(gathered, part.height, part.width, channels);
    gathered += part.height * part.width * channels;
    fill_bytes(gathered, 0, float_staged_slack);
    return made;
  }

  /// What is staged is a pointer to each pixel.
  void by_sliding() const noexcept {
    constexpr index_t pointer_bytes = sizeof(void*);
    auto* const zeros = bytes_as<float>(memory_ + tiling_.zeros_offset);
    fill_bytes(zeros, 0, 4 * round_up(tile_.channels, kernel_.lanes));
    const auto point = [](std::byte* to, index_t count, const void* first, index_t step) {
      TENLAY_UNROLL_BY(4)
      for (index_t i = 0; i < count; ++i)
        bytes_as<const float*>(to)[i] = bytes_as<const float>(static_cast<const std::byte*>(first) + i * step);
    };
    auto* gathered = bytes_as<float>(staged());
    const conv_stager stager(packed_, tile_, pointer_bytes);
    std::byte* const pointers = memory_ + tiling_.pointers_offset;
    stager.stage(
        input_, pointers, [&](std::byte* to, index_t pixels) { point(to, pixels, zeros, 0); },
        [&](const any_image& part, std::byte* to, index_t row_bytes) {
          const any_image from = channels_last(part, gathered);
          for (index_t y = 0; y < part.height; ++y)
            point(to + y * row_bytes, part.width, from.data + y * from.row_stride, from.column_stride);
        });
    const window_steps steps = stager.steps();
    kernel_.slide({bytes_as<const float*>(pointers), tile_.rows, tile_.columns, steps.row / pointer_bytes,
                   steps.column / pointer_bytes, list_taps(steps), packed_.taps, packed_.steps,
                   bytes_as<const float>(constants_.panels)},
                  target_);
  }

  const float_conv_weights& packed_;
  const float_conv_kernel& kernel_;
  const float_conv_tiling& tiling_;
  const conv_tile& tile_;
  const any_image& input_;
  const float_tile_constants& constants_;
  const float_target& target_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

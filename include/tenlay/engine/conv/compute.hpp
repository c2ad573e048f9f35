// Computes one staged tile of a convolution, by the method that its weights were packed for.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/stage.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

using tile_constants = packed_channels<const std::byte>;

/// Where a tile's results go. Channels are adjacent.
struct tile_output {
  std::int8_t* corner;
  index_t row_stride, pixel_stride;
};

class conv_computer {
 public:
  conv_computer(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile, const int8_stager& stager,
                tile_constants constants, std::byte* memory, tile_output output) noexcept
      : conv_(conv),
        packed_(conv.packed),
        kernel_(*conv.packed.kernel),
        tiling_(tiling),
        tile_(tile),
        stager_(stager),
        steps_(stager.steps()),
        constants_(constants),
        memory_(memory),
        staged_(memory + tiling.staged_offset),
        output_(output) {
    if (tile.columns == 1) output_.pixel_stride = output.row_stride;
  }

  void run() const noexcept {
    if (packed_.method == conv_method::winograd) return by_patches();
    if (packed_.method == conv_method::sliding && stager_.columns_adjoin()) return by_sliding();
    stager_.list_taps(taps());
    if (output_.row_stride == wrapping_product(tile_.columns, output_.pixel_stride)) return by_windows(0, tile_.rows);
    for (index_t y = 0; y < tile_.rows; ++y) by_windows(y, 1);
  }

 private:
  index_t* taps() const noexcept { return bytes_as<index_t>(memory_ + tiling_.taps_offset); }

  std::int32_t* sums() const noexcept { return bytes_as<std::int32_t>(memory_ + tiling_.sums_offset); }

  /// Calls compute(first channel, panel, target, the kernel's loop for that) for each panel of some outputs. Sums, and
  /// a panel that is wider than its channels, go through scratch. @param offset Of the first of those outputs, from the
  /// tile's corner.
  template <class Compute>
  void for_each_panel(index_t offset, size2d pixels, Compute compute) const noexcept {
    const index_t width = kernel_.panel_channels;
    for (index_t first = 0; first < tile_.channels; first += width) {
      const index_t channels = smaller(width, tile_.channels - first);
      const conv_target target{output_.corner + offset + first,
                               output_.row_stride,
                               output_.pixel_stride,
                               channels,
                               conv_.rule,
                               constants_.row(factor_row::biases) + first,
                               constants_.row(factor_row::multipliers) + first,
                               constants_.row(factor_row::shifts) + first,
                               conv_.output_zero_point,
                               conv_.clamp.low,
                               conv_.clamp.high};
      const bool fits = kernel_.masks_stores || channels == panel_width(packed_, channels);
      conv_target spare = target;
      spare.data = memory_ + tiling_.spare_offset;
      spare.row_stride = pixels.width * width;
      spare.pixel_stride = width;
      const std::byte* const panel = constants_.panels + first * packed_.channel_bytes;
      const std::int32_t finish = constants_.row(factor_row::finishes)[first];
      if (finish != 0 && kernel_.accumulate[finish] != nullptr) {
        compute(first, panel, fits ? target : spare, kernel_.accumulate[finish]);
      } else {
        compute(first, panel, {sums(), spare.row_stride, width, channels}, kernel_.accumulate[0]);
        if (kernel_.scale[finish] == nullptr) {
          requantize(pixels, target);
          continue;
        }
        scale(kernel_.scale[finish], merged(pixels), fits ? target : spare);
      }
      if (!fits) copy_channels(spare, pixels, target);
    }
  }

  /// As one row, if they adjoin in the output.
  size2d merged(size2d pixels) const noexcept {
    const bool adjoin = output_.row_stride == wrapping_product(pixels.width, output_.pixel_stride);
    return adjoin ? size2d{1, pixels.height * pixels.width} : pixels;
  }

  /// It reads pixels in groups of up to four, so those past the last get sums that any scaler takes.
  void scale(scale_fn* by, size2d pixels, const conv_target& to) const noexcept {
    const index_t width = kernel_.panel_channels;
    if (pixels.width % 4 != 0) fill_bytes(sums() + pixels.height * pixels.width * width, 0, width * 3 * 4);
    by(sums(), pixels, to);
  }

  TENLAY_NOINLINE void requantize(size2d pixels, conv_target to) const noexcept {
    std::int8_t* const corner = bytes_as<std::int8_t>(to.data);
    for (index_t y = 0; y < pixels.height; ++y) {
      to.data = corner + y * to.row_stride;
      kernel_.requantize(sums() + y * pixels.width * kernel_.panel_channels, kernel_.panel_channels, pixels.width, to);
    }
  }

  TENLAY_NOINLINE static void copy_channels(const conv_target& from, size2d pixels, const conv_target& to) noexcept {
    const index_t stride = from.pixel_stride;
    for (index_t y = 0; y < pixels.height; ++y) {
      std::int8_t* const out = bytes_as<std::int8_t>(to.data) + y * to.row_stride;
      const std::int8_t* const bytes = bytes_as<std::int8_t>(from.data) + y * from.row_stride;
      for (index_t p = 0; p < pixels.width; ++p)
        copy_few_bytes<32>(out + p * to.pixel_stride, bytes + p * stride, to.channels);
    }
  }

  /// Each pixel's window is walked in place. @pre the rows adjoin in the output.
  void by_windows(index_t first_row, index_t rows) const noexcept {
    const index_t total = rows * tile_.columns;
    window_lister windows(staged_ + first_row * steps_.row, steps_, tile_.columns);
    const bool is_split = packed_.method == conv_method::split;
    const index_t chunk = even_part(total, chunk_pixels(packed_), is_split ? gathered_pixels : 6);
    for (index_t done = 0; done < total; done += chunk) {
      const index_t count = smaller(chunk, total - done);
      const std::byte* pixels[most_chunk_pixels];
      windows.list_next(count, pixels);
      const index_t out = first_row * output_.row_stride + done * output_.pixel_stride;
      std::byte* const gathered = memory_ + tiling_.transformed_offset;
      const bool is_gathered = tile_.is_staged && count == tile_.rows * tile_.columns;
      if (is_split && !is_gathered)
        kernel_.gather_windows({pixels, count, taps(), packed_.taps, packed_.steps, 0, nullptr}, gathered);
      for_each_panel(
          out, {1, count},
          [&](index_t first, const std::byte* panel, const conv_target& target, accumulate_fn* accumulate) {
            if (is_split) {
              const index_t next_panel = kernel_.panel_channels * packed_.channel_bytes;
              return kernel_.multiply_split(
                  {gathered, count, packed_.taps * packed_.steps, panel, next_panel, target.channels, sums()});
            }
            accumulate({pixels, count, taps(), packed_.taps, packed_.steps, first * value_bytes(kernel_.format), panel},
                       target);
          });
    }
  }

  /// With dilation, the outputs that are that far apart share their taps.
  void by_sliding() const noexcept {
    const window_axis& width = packed_.sliding.width;
    const index_t apart = width.dilation;
    const index_t chunk_rows = even_part(tile_.rows, chunk_pixels(packed_) / tile_.columns);
    for (index_t y = 0; y < tile_.rows; y += chunk_rows) {
      const index_t rows = smaller(chunk_rows, tile_.rows - y);
      const index_t out = y * output_.row_stride;
      for_each_panel(
          out, {rows, tile_.columns},
          [&](index_t first, const std::byte* panel, const conv_target& target, accumulate_fn* /*plain*/) {
            const std::byte* const corner = staged_ + y * steps_.row + first * value_bytes(kernel_.format);
            for (index_t x = 0; x < smaller(apart, tile_.columns); ++x) {
              kernel_.slide({corner + x * stager_.pixel_bytes(), rows,
                             apart == 1 ? tile_.columns : ceil_div(tile_.columns - x, apart), steps_.row,
                             steps_.tap_row, apart * stager_.pixel_bytes(), width.kernel, width.stride, panel,
                             sums() + x * target.pixel_stride, target.row_stride, apart * target.pixel_stride});
            }
          });
    }
  }

  /// Winograd's method: the input is transformed once, and each panel then makes a product of matrices for each
  /// position.
  void by_patches() const noexcept {
    const index_t side = packed_.patch;
    const winograd_steps& steps = kernel_.winograd[side / 4];
    const index_t across = ceil_div(tile_.columns, side);
    const index_t patches = ceil_div(tile_.rows, side) * across;
    const index_t run_bytes = winograd_run_bytes(packed_);
    const index_t position_bytes = winograd_position_bytes(packed_, patches);
    std::byte* const transformed = memory_ + tiling_.transformed_offset;
    for (index_t y = 0; y < tile_.rows && !tile_.is_staged; y += side) {
      steps.transform({staged_ + y * steps_.row, steps_.row, stager_.pixel_bytes(), across,
                       transformed + y / side * across * run_bytes, run_bytes, position_bytes});
    }

    const std::byte* runs[winograd_tile_patches];
    for (index_t p = 0; p < patches; ++p) runs[p] = transformed + p * run_bytes;
    const index_t batch = even_part(patches, winograd_batch(kernel_.panel_channels), 6);
    const size2d pixels{tile_.rows, tile_.columns};
    for_each_panel(
        0, pixels,
        [&](index_t /*first*/, const std::byte* panel, const conv_target& target, accumulate_fn* accumulate) {
          for (index_t done = 0; done < patches; done += batch) {
            const index_t count = smaller(batch, patches - done);
            multiply_patches(accumulate, runs + done, count, position_bytes, panel, target.channels);
            steps.gather({products(), done, count, tile_.rows, tile_.columns, panel, target.channels, sums()});
          }
        });
  }

  std::int32_t* products() const noexcept { return bytes_as<std::int32_t>(memory_ + tiling_.products_offset); }

  void multiply_patches(accumulate_fn* accumulate, const std::byte* const* runs, index_t count, index_t position_bytes,
                        const std::byte* panel, index_t channels) const noexcept {
    const index_t row_bytes = 4 * panel_width(packed_, channels);
    const index_t position_sums = winograd_position_sums(kernel_.panel_channels);
    index_t tap = 0;
    conv_block block{runs, count, &tap, 1, packed_.steps, 0, panel + row_bytes};
    conv_target target{products(), 0, kernel_.panel_channels, channels};
    for (index_t position = 0; position < winograd_positions(packed_.patch); ++position) {
      target.data = products() + position * position_sums;
      accumulate(block, target);
      tap += position_bytes;
      block.panel += (packed_.steps + 1) * row_bytes;
    }
  }

  const conv_state& conv_;
  const conv_weights& packed_;
  const conv_kernel& kernel_;
  const conv_tiling& tiling_;
  const conv_tile& tile_;
  const int8_stager& stager_;
  window_steps steps_;
  tile_constants constants_;
  std::byte* memory_;
  const std::byte* staged_;
  tile_output output_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

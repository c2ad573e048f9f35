// Computes one staged tile of a convolution, by the method that its weights were packed for.
#pragma once

#include <cstdint>

#include "tenlay/kernels/scalar/requantize.hpp"
#include "tenlay/ops/impl/conv_stage.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
T* typed(void* memory) noexcept {
  return static_cast<T*>(memory);
}

/// The packed constants of a tile's channels.
struct tile_constants {
  const std::byte* panels;
  const std::int32_t* multipliers;
  const std::int32_t* shifts;
};

/// Where a tile's results go. Channels are adjacent.
struct tile_output {
  std::int8_t* corner;
  index_t row_stride, pixel_stride;
};

class conv_computer {
 public:
  conv_computer(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile, const conv_stager& stager,
                tile_constants constants, std::byte* memory, tile_output output) noexcept
      : conv_(conv),
        packed_(conv.packed),
        kernel_(*conv.packed.kernel),
        tiling_(tiling),
        tile_(tile),
        stager_(stager),
        constants_(constants),
        memory_(memory),
        staged_(memory + tiling.staged_offset),
        sums_(typed<std::int32_t>(memory + tiling.sums_offset)),
        output_(output) {
    if (tile.columns == 1) output_.pixel_stride = output.row_stride;
    rows_adjoin_ = output_.row_stride == wrapping_product(tile.columns, output_.pixel_stride);
  }

  void run() const noexcept {
    if (packed_.method == conv_method::winograd) return by_patches();
    if (packed_.method == conv_method::sliding) return by_sliding();
    stager_.list_taps(taps());
    if (rows_adjoin_) return by_windows(0, tile_.rows);
    for (index_t y = 0; y < tile_.rows; ++y) by_windows(y, 1);
  }

 private:
  index_t* taps() const noexcept { return typed<index_t>(memory_ + tiling_.taps_offset); }

  /// Calls visit(first channel, channels, panel).
  template <class Visit>
  void for_each_panel(Visit visit) const noexcept {
    for (index_t first = 0; first < tile_.channels; first += kernel_.panel_channels) {
      visit(first, smaller(kernel_.panel_channels, tile_.channels - first),
            constants_.panels + first * packed_.channel_bytes);
    }
  }

  void requantize(index_t first, index_t channels, const std::int32_t* sums, index_t pixels,
                  std::int8_t* out) const noexcept {
    requantize_fn* const scale = conv_.fits_simd_requantize ? kernel_.requantize : scalar::requantize;
    for (index_t c = 0; c < channels; c += requantize_width) {
      scale({sums + c, kernel_.panel_channels, pixels, smaller(requantize_width, channels - c), conv_.rule,
             constants_.multipliers + first + c, constants_.shifts + first + c, conv_.output_zero_point,
             conv_.clamp.low, conv_.clamp.high, out + first + c, output_.pixel_stride});
    }
  }

  /// Whole rows of the tile, whose sums are `row_pixels` apart.
  void requantize_rows(index_t first, index_t channels, index_t row, index_t rows, index_t row_pixels) const noexcept {
    const index_t together = rows_adjoin_ && row_pixels == tile_.columns ? rows : 1;
    for (index_t y = 0; y < rows; y += together) {
      requantize(first, channels, sums_ + y * row_pixels * kernel_.panel_channels, together * tile_.columns,
                 output_.corner + (row + y) * output_.row_stride);
    }
  }

  /// Each pixel's window is walked in place. @pre the rows adjoin in the output.
  void by_windows(index_t first_row, index_t rows) const noexcept {
    const index_t total = rows * tile_.columns;
    const index_t column_advance = stager_.column_advance();
    index_t y = first_row;
    index_t x = 0;
    for (index_t done = 0; done < total; done += conv_chunk_pixels) {
      const index_t count = smaller(conv_chunk_pixels, total - done);
      const std::byte* pixels[conv_chunk_pixels + conv_pixel_step];
      for (index_t p = 0; p < count;) {
        const std::byte* const row = staged_ + y * stager_.row_advance();
        for (const index_t end = smaller(tile_.columns, x + count - p); x < end; ++x)
          pixels[p++] = row + x * column_advance;
        if (x == tile_.columns) x = 0, ++y;
      }
      for (index_t p = 0; p < conv_pixel_step; ++p) pixels[count + p] = staged_;

      std::int8_t* const out = output_.corner + first_row * output_.row_stride + done * output_.pixel_stride;
      for_each_panel([&](index_t first, index_t channels, const std::byte* panel) {
        kernel_.accumulate({pixels, count, taps(), packed_.taps, packed_.steps, first * value_bytes(kernel_.format),
                            panel, channels, sums_});
        requantize(first, channels, sums_, count, out);
      });
    }
  }

  void by_sliding() const noexcept {
    const window_axis& width = packed_.sliding.width;
    const index_t chunk_rows = sliding_chunk_pixels / tile_.columns;
    for (index_t y = 0; y < tile_.rows; y += chunk_rows) {
      const index_t rows = smaller(chunk_rows, tile_.rows - y);
      for_each_panel([&](index_t first, index_t channels, const std::byte* panel) {
        kernel_.slide({staged_ + y * stager_.row_advance() + 2 * first, rows, tile_.columns, stager_.row_advance(),
                       stager_.tap_row_bytes(), stager_.pixel_bytes(), width.kernel, width.stride, panel, sums_});
        requantize_rows(first, channels, y, rows, tile_.columns);
      });
    }
  }

  /// Winograd's method: the input is transformed once, and each panel then makes 16 products of matrices.
  void by_patches() const noexcept {
    const index_t across = ceil_div(tile_.columns, 2);
    const index_t patches = ceil_div(tile_.rows, 2) * across;
    const index_t run_bytes = winograd_run_bytes(packed_);
    const index_t position_bytes = winograd_position_bytes(packed_, patches);
    std::byte* const transformed = memory_ + tiling_.transformed_offset;
    for (index_t y = 0; y < tile_.rows; y += 2) {
      kernel_.winograd.transform({staged_ + y * stager_.row_advance(), stager_.row_advance(), stager_.pixel_bytes(),
                                  across, transformed + y / 2 * across * run_bytes, run_bytes, position_bytes});
    }

    const std::byte* runs[winograd_tile_patches + conv_pixel_step];
    for (index_t p = 0; p < patches + conv_pixel_step; ++p) runs[p] = transformed + (p < patches ? p : 0) * run_bytes;
    for_each_panel([&](index_t first, index_t channels, const std::byte* panel) {
      for (index_t done = 0; done < patches; done += winograd_batch) {
        const index_t count = smaller(winograd_batch, patches - done);
        multiply_patches(runs + done, count, position_bytes, panel, channels);
        finish_patches(done, count, across, panel, channels);
      }
      requantize_rows(first, channels, 0, tile_.rows, 2 * across);
    });
  }

  std::int32_t* products() const noexcept { return typed<std::int32_t>(memory_ + tiling_.products_offset); }

  void multiply_patches(const std::byte* const* runs, index_t count, index_t position_bytes, const std::byte* panel,
                        index_t channels) const noexcept {
    const index_t row_bytes = 4 * panel_width(packed_, channels);
    for (index_t position = 0; position < winograd_positions; ++position) {
      const index_t tap = position * position_bytes;
      kernel_.accumulate({runs, count, &tap, 1, packed_.steps, 0,
                          panel + (1 + position * (packed_.steps + 1)) * row_bytes, channels,
                          products() + position * winograd_batch * kernel_.panel_channels});
    }
  }

  void finish_patches(index_t first, index_t count, index_t across, const std::byte* panel,
                      index_t channels) const noexcept {
    for (index_t done = 0; done < count;) {
      const index_t y = (first + done) / across;
      const index_t x = (first + done) % across;
      const index_t in_row = smaller(across - x, count - done);
      kernel_.winograd.finish({products() + done * kernel_.panel_channels, in_row, channels, panel,
                               sums_ + (4 * y * across + 2 * x) * kernel_.panel_channels, 2 * across});
      done += in_row;
    }
  }

  const conv_state& conv_;
  const conv_weights& packed_;
  const conv_kernel& kernel_;
  const conv_tiling& tiling_;
  const conv_tile& tile_;
  const conv_stager& stager_;
  tile_constants constants_;
  std::byte* memory_;
  const std::byte* staged_;
  std::int32_t* sums_;
  tile_output output_;
  bool rows_adjoin_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

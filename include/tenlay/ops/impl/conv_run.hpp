// Runs a convolution tile by tile.
#pragma once

#include <cstdint>

#include "tenlay/kernels/scalar/requantize.hpp"
#include "tenlay/ops/detail/conv.hpp"
#include "tenlay/ops/impl/conv_stage.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline conv_detours detours_for(const conv_weights& packed, const any_const_view& input,
                                const any_view& output) noexcept {
  const bool input_is_adjacent = input.stride(1) == 1 || (!is_depthwise(packed) && packed.group_inputs == 1);
  return {!input_is_adjacent || depth_multiplier(packed) > 1, output.stride(1) != 1 && packed.group_outputs > 1};
}

/// Computes one tile in one worker's scratch.
class conv_tile_runner {
 public:
  conv_tile_runner(const conv_state& conv, const conv_tiling& tiling, const conv_tile& tile, const std::byte* packed,
                   std::byte* memory) noexcept
      : conv_(conv), tiling_(tiling), tile_(tile), stager_(conv, tile), packed_(packed), memory_(memory) {}

  void run(const image<const std::int8_t>& input, const image<std::int8_t>& output,
           conv_detours detours) const noexcept {
    stager_.stage(input, detours.input ? part<std::int8_t>(tiling_.gathered_offset) : nullptr,
                  memory_ + tiling_.staged_offset);
    stager_.list_taps(part<index_t>(tiling_.taps_offset));

    std::int8_t* const corner = output.data + first_output() * output.channel_stride + tile_.row * output.row_stride +
                                tile_.column * output.column_stride;
    if (detours.output) {
      auto* const results = part<std::int8_t>(tiling_.results_offset);
      compute_rows(0, tile_.rows, results, tile_.channels);
      copy_strided({{tile_.rows, tile_.columns * tile_.channels, output.row_stride},
                    {tile_.columns, tile_.channels, output.column_stride},
                    {tile_.channels, 1, output.channel_stride}},
                   1, results, corner);
    } else if (tile_.columns == 1) {
      compute_rows(0, tile_.rows, corner, output.row_stride);
    } else if (output.row_stride == wrapping_product(tile_.columns, output.column_stride)) {
      compute_rows(0, tile_.rows, corner, output.column_stride);
    } else {
      for (index_t y = 0; y < tile_.rows; ++y) compute_rows(y, 1, corner + y * output.row_stride, output.column_stride);
    }
  }

 private:
  template <class T>
  T* part(index_t offset) const noexcept {
    return static_cast<T*>(static_cast<void*>(memory_ + offset));
  }

  const std::int32_t* factors(index_t offset) const noexcept {
    return static_cast<const std::int32_t*>(static_cast<const void*>(packed_ + offset)) + first_output();
  }

  index_t first_output() const noexcept { return tile_.group * conv_.packed.group_outputs + tile_.channel; }

  /// Computes rows of the tile whose pixels are all `pixel_stride` apart in `out`.
  void compute_rows(index_t first_row, index_t rows, std::int8_t* out, index_t pixel_stride) const noexcept {
    const std::byte* const staged = memory_ + tiling_.staged_offset;
    const index_t total = rows * tile_.columns;
    const index_t column_advance = stager_.column_advance();
    index_t y = first_row;
    index_t x = 0;
    for (index_t done = 0; done < total; done += conv_chunk_pixels) {
      const index_t count = smaller(conv_chunk_pixels, total - done);
      const std::byte* pixels[conv_chunk_pixels + conv_pixel_step];
      for (index_t p = 0; p < count;) {
        const std::byte* const row = staged + y * stager_.row_advance();
        for (const index_t end = smaller(tile_.columns, x + count - p); x < end; ++x)
          pixels[p++] = row + x * column_advance;
        if (x == tile_.columns) x = 0, ++y;
      }
      for (index_t p = 0; p < conv_pixel_step; ++p) pixels[count + p] = staged;
      compute_chunk(pixels, count, out + done * pixel_stride, pixel_stride);
    }
  }

  void compute_chunk(const std::byte* const* pixels, index_t count, std::int8_t* out,
                     index_t pixel_stride) const noexcept {
    const conv_weights& packed = conv_.packed;
    const conv_kernel& kernel = *packed.kernel;
    requantize_fn* const requantize = conv_.fits_simd_requantize ? kernel.requantize : scalar::requantize;
    const std::byte* const panels = packed_ + tile_.group * packed.group_bytes + tile_.channel * packed.channel_bytes;
    auto* const sums = part<std::int32_t>(tiling_.sums_offset);

    for (index_t first = 0; first < tile_.channels; first += kernel.panel_channels) {
      const index_t channels = smaller(kernel.panel_channels, tile_.channels - first);
      kernel.accumulate({pixels, count, part<index_t>(tiling_.taps_offset), packed.taps, packed.steps,
                         first * value_bytes(kernel.format), panels + first * packed.channel_bytes, channels, sums});
      for (index_t c = 0; c < channels; c += requantize_width) {
        requantize({sums + c, kernel.panel_channels, count, smaller(requantize_width, channels - c), conv_.rule,
                    factors(packed.multipliers_offset) + first + c, factors(packed.shifts_offset) + first + c,
                    conv_.output_zero_point, conv_.clamp.low, conv_.clamp.high, out + first + c, pixel_stride});
      }
    }
  }

  const conv_state& conv_;
  const conv_tiling& tiling_;
  const conv_tile& tile_;
  conv_stager stager_;
  const std::byte* packed_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           int workers) noexcept {
  TENLAY_TRY(check_tensor(input, dtype::i8, 4).about("input"));
  TENLAY_TRY(check_tensor(output, dtype::i8, 4).about("output"));
  const result<dims> sizes = conv_output_sizes(conv.packed, input.sizes());
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(check_shape(output.sizes(), *sizes).about("output"));
  return tile_conv(conv.packed, *sizes, detours_for(conv.packed, input, output), workers);
}

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept {
  if (output.size(0) == 0) return;
  const conv_detours detours = detours_for(conv.packed, input, output);
  const index_t channel_tiles = ceil_div(conv.packed.group_outputs, tiling.channels);
  const index_t column_tiles = ceil_div(output.size(3), tiling.columns);
  const index_t row_tiles = ceil_div(output.size(2), tiling.rows);

  const auto run_tile = [&](int worker, index_t index) {
    const auto next_digit = [&index](index_t base) {
      const index_t digit = index % base;
      index /= base;
      return digit;
    };
    conv_tile tile{};
    tile.channel = next_digit(channel_tiles) * tiling.channels;
    tile.group = next_digit(conv.packed.groups);
    tile.column = next_digit(column_tiles) * tiling.columns;
    tile.row = next_digit(row_tiles) * tiling.rows;
    tile.channels = smaller(tiling.channels, conv.packed.group_outputs - tile.channel);
    tile.columns = smaller(tiling.columns, output.size(3) - tile.column);
    tile.rows = smaller(tiling.rows, output.size(2) - tile.row);
    conv_tile_runner(conv, tiling, tile, packed, scratch_memory + worker * tiling.worker_bytes)
        .run(image_of<const std::int8_t>(input, index), image_of<std::int8_t>(output, index), detours);
  };
  threads.run(output.size(0) * row_tiles * column_tiles * conv.packed.groups * channel_tiles, run_tile);
}

}  // namespace tenlay::detail

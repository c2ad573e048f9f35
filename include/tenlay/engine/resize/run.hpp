// Resizes an image in upright strips. Each input row of a strip is blended along itself once, for all the output rows
// that read it.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/image.hpp"
#include "tenlay/engine/resize/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Some columns of some channels, in every row.
class resize_strip {
 public:
  static constexpr index_t most_values = small_core ? 32 : 1024;  // In a row.
  static constexpr index_t most_columns = small_core ? 8 : 256;

  /// @param output Starts at the strip.
  resize_strip(const resize_kernel& kernel, const resize_params& params, const image<const std::int8_t>& input,
               const image<std::int8_t>& output, index_t first_column, index_t columns, index_t channels) noexcept
      : kernel_(kernel), params_(params), input_(input), output_(output), columns_(columns), channels_(channels) {
    const resize_axis across(params, input.width, params.output.width, params.column_step);
    for (index_t x = 0; x < columns; ++x) {
      const resize_taps taps = across[first_column + x];
      offsets_[0][x] = taps.before * input.column_stride;
      offsets_[1][x] = taps.after * input.column_stride;
      for (index_t c = 0; c < channels; ++c) weights_[x * channels + c] = taps.weight;
    }
  }

  void run(band place, index_t first_input_row) noexcept {
    const resize_axis down(params_, place.input_height, params_.output.height, params_.row_step);
    const bool is_run =
        (channels_ == 1 || output_.channel_stride == 1) && (columns_ == 1 || output_.column_stride == channels_);
    const index_t count = columns_ * channels_;
    for (index_t y = 0; y < output_.height; ++y) {
      resize_taps taps = down[place.first_row + y];
      taps.before -= first_input_row;
      taps.after -= first_input_row;
      std::int8_t* const out = output_.data + y * output_.row_stride;
      if (params_.mode == interpolation::nearest) {
        if (held_[0] != taps.before) gather(held_[0] = taps.before, 0);
        if (is_run) copy_bytes(out, bytes_[0], count);
      } else {
        const std::int32_t* const above = blended(taps.before);
        const std::int32_t* const below = blended(taps.after);
        kernel_.blend_rows(above, below, taps.weight, params_.rule, count, is_run ? out : bytes_[0]);
      }
      if (!is_run)
        copy_strided_bytes({{columns_, channels_, output_.column_stride}, {channels_, 1, output_.channel_stride}},
                           bytes_[0], out);
    }
  }

 private:
  /// The pixels on one side of each output's position.
  void gather(index_t row, int side) noexcept {
    const std::int8_t* const from = input_.data + row * input_.row_stride;
    const index_t channels = channels_;
    const index_t stride = input_.channel_stride;
    for (index_t x = 0, columns = columns_; x < columns; ++x) {
      const std::int8_t* const pixel = from + offsets_[side][x];
      std::int8_t* const to = bytes_[side] + x * channels;
      if (stride != 1 || channels == 1) {
        for (index_t c = 0; c < channels; ++c) to[c] = pixel[c * stride];
      } else {
        channels <= 32 ? copy_few_bytes<16>(to, pixel, channels) : copy_bytes(to, pixel, channels);
      }
    }
  }

  /// Neighbouring rows have a place each.
  const std::int32_t* blended(index_t row) noexcept {
    std::int32_t* const values = rows_[row % 2];
    if (held_[row % 2] == row) return values;
    held_[row % 2] = row;
    for (const int side : {0, 1}) gather(row, side);
    kernel_.blend_columns(bytes_[0], bytes_[1], weights_, columns_ * channels_, values);
    return values;
  }

  std::int32_t weights_[most_values];
  std::int32_t rows_[2][most_values];
  std::int8_t bytes_[2][most_values];
  index_t offsets_[2][most_columns];
  index_t held_[2] = {-1, -1};
  const resize_kernel& kernel_;
  const resize_params& params_;
  image<const std::int8_t> input_;
  image<std::int8_t> output_;
  index_t columns_, channels_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_resize(const resize_kernel& kernel, const resize_params& params, const any_const_view& input,
                             const any_view& output, band place, index_t first_input_row,
                             const executor& threads) noexcept {
  const index_t all_channels = output.size(1);
  const bool is_planar =
      all_channels > 1 && output.size(3) > 1 && magnitude(output.stride(3)) < magnitude(output.stride(1));
  const index_t channels = is_planar ? 1 : smaller(all_channels, resize_strip::most_values);
  const index_t columns = smaller(resize_strip::most_values / channels, resize_strip::most_columns);
  const index_t across = ceil_div(output.size(3), columns);
  const index_t deep = ceil_div(all_channels, channels);
  share_copy(threads, output.size(0) * deep * across, output.element_count(), [&](index_t first, index_t count) {
    for (index_t strip = first; strip < first + count; ++strip) {
      index_t n = strip;
      const index_t x = take_digit(n, across) * columns;
      const index_t c = take_digit(n, deep) * channels;
      resize_strip(kernel, params, part_of(image_of<const std::int8_t>(input, n), c, 0, 0),
                   part_of(image_of<std::int8_t>(output, n), c, 0, x), x, smaller(columns, output.size(3) - x),
                   smaller(channels, all_channels - c))
          .run(place, first_input_row);
    }
  });
}

}  // namespace tenlay::detail

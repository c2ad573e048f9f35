// Resizes an image in upright strips. Each input row of a strip is blended along itself once, for all the output rows
// that read it.
#pragma once

#include "tenlay/core/spec/resize.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Some columns of some channels, in every row. `Work` is `byte_values` or `float_values`, with the type of a `blend`
/// and of its weight, and the steps that make one.
template <class Work>
class resize_strip {
  using value = typename Work::value;
  using blend = typename Work::blend;

 public:
  static constexpr index_t most_values = small_core ? 32 : 1024;  // In a row.
  static constexpr index_t most_columns = small_core ? 8 : 256;

  /// @param output Starts at the strip.
  resize_strip(const Work& work, const resize_params& params, const any_image& input, const any_image& output,
               index_t first_column, index_t columns, index_t channels) noexcept
      : work_(work), params_(params), input_(input), output_(output), columns_(columns), channels_(channels) {
    const resize_axis across(params, input.width, params.output.width, params.column_step);
    for (index_t x = 0; x < columns; ++x) {
      const auto taps = Work::taps_of(across, first_column + x);
      offsets_[0][x] = taps.before * input.column_stride;
      offsets_[1][x] = taps.after * input.column_stride;
      for (index_t c = 0; c < channels; ++c) weights_[x * channels + c] = taps.weight;
    }
  }

  void run(band place, index_t first_input_row) noexcept {
    const resize_axis down(params_, place.input_height, params_.output.height, params_.row_step);
    const bool is_run = Work::suits(output_.type, channels_ == 1 ? bytes : output_.channel_stride) &&
                        (columns_ == 1 || output_.column_stride == channels_ * bytes);
    const index_t count = columns_ * channels_;
    for (index_t y = 0; y < output_.height; ++y) {
      auto taps = Work::taps_of(down, place.first_row + y);
      taps.before -= first_input_row;
      taps.after -= first_input_row;
      std::byte* const out = output_.data + y * output_.row_stride;
      if (params_.mode == interpolation::nearest) {
        if (held_[0] != taps.before) gather(held_[0] = taps.before, 0);
        copy_bytes(is_run ? static_cast<void*>(out) : values_[1], values_[0], count * bytes);
      } else {
        const blend* const above = blended(taps.before);
        const blend* const below = blended(taps.after);
        work_.blend_rows(above, below, taps.weight, count, is_run ? bytes_as<value>(out) : values_[1]);
      }
      if (!is_run)
        work_.scatter({{columns_, channels_, output_.column_stride}, {channels_, 1, output_.channel_stride}},
                      values_[1], output_.type, out);
    }
  }

 private:
  static constexpr index_t bytes = sizeof(value);

  /// The pixels on one side of each output's position.
  void gather(index_t row, int side) noexcept {
    const std::byte* const from = input_.data + row * input_.row_stride;
    const index_t channels = channels_;
    const index_t stride = input_.channel_stride;
    const dtype type = input_.type;
    for (index_t x = 0, columns = columns_; x < columns; ++x)
      work_.gather_pixel(type, from + offsets_[side][x], stride, channels, values_[side] + x * channels);
  }

  /// Neighbouring rows have a place each.
  const blend* blended(index_t row) noexcept {
    blend* const values = rows_[row % 2];
    if (held_[row % 2] == row) return values;
    held_[row % 2] = row;
    for (const int side : {0, 1}) gather(row, side);
    work_.blend_columns(values_[0], values_[1], weights_, columns_ * channels_, values);
    return values;
  }

  blend weights_[most_values];
  blend rows_[2][most_values];
  value values_[2][most_values];
  index_t offsets_[2][most_columns];
  index_t held_[2] = {-1, -1};
  const Work& work_;
  const resize_params& params_;
  any_image input_, output_;
  index_t columns_, channels_;
};

/// @pre the views passed their checks, and are not empty.
template <class Work>
void resize_all(const Work& work, const resize_params& params, const any_const_view& input, const any_view& output,
                band place, index_t first_input_row, const executor& threads) noexcept {
  const index_t all_channels = output.size(1);
  const bool is_planar =
      all_channels > 1 && output.size(3) > 1 && magnitude(output.stride(3)) < magnitude(output.stride(1));
  const index_t channels = is_planar ? 1 : smaller(all_channels, resize_strip<Work>::most_values);
  const index_t columns = smaller(resize_strip<Work>::most_values / channels, resize_strip<Work>::most_columns);
  const index_t across = ceil_div(output.size(3), columns);
  const index_t deep = ceil_div(all_channels, channels);
  share_copy(threads, output.size(0) * deep * across, output.element_count() * Work::bytes_of(output.dtype()),
             [&](index_t first, index_t count) {
               for (index_t strip = first; strip < first + count; ++strip) {
                 index_t n = strip;
                 const index_t x = take_digit(n, across) * columns;
                 const index_t c = take_digit(n, deep) * channels;
                 resize_strip<Work>(work, params, part_of(any_image_of<Work>(input, n), c, 0, 0),
                                    part_of(any_image_of<Work>(output, n), c, 0, x), x,
                                    smaller(columns, output.size(3) - x), smaller(channels, all_channels - c))
                     .run(place, first_input_row);
               }
             });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

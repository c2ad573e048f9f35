// Brings the input under one tile of a convolution into scratch: padded, channels-last and in the kernel's format.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/conv/entry.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/image.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The output positions and channels of one tile.
struct conv_tile {
  index_t row, rows, column, columns;
  index_t group, channel, channels;  // `channel` counts within the group.
  bool is_staged;                    // By the tile before, which differs only in its channels.
};

class conv_stager {
 public:
  conv_stager(const conv_state& conv, const conv_tile& tile) noexcept
      : conv_(conv),
        tile_(tile),
        rows_(stage_axis(conv.packed, conv.packed.sliding.height, tile.rows)),
        columns_(stage_axis(conv.packed, conv.packed.sliding.width, tile.columns)),
        channels_(staged_channels(conv.packed, tile.channels)),
        pixel_bytes_(channels_ * value_bytes(conv.packed.kernel->format)),
        row_bytes_(staged_size(columns_) * pixel_bytes_) {}

  /// Bytes from one output's window to that of the next column, and of the next row.
  index_t column_advance() const noexcept { return columns_.advance * pixel_bytes_; }
  index_t row_advance() const noexcept { return rows_.advance * row_bytes_; }
  /// Bytes from a tap to the one below it.
  index_t tap_row_bytes() const noexcept { return rows_.tap_distance * row_bytes_; }
  index_t pixel_bytes() const noexcept { return pixel_bytes_; }
  /// Whether a staged row is a stretch of the input's.
  bool columns_adjoin() const noexcept { return columns_.stretches == 1; }

  void list_taps(index_t* taps) const noexcept {
    const conv_weights& packed = conv_.packed;
    const index_t height = packed.sliding.height.kernel;
    const index_t width = packed.joins_columns ? 1 : packed.sliding.width.kernel;
    for (index_t i = 0; i < packed.taps; ++i) taps[i] = 0;  // For the places between taps, whose weights are 0.
    for (index_t y = 0; y < height; ++y) {
      for (index_t x = 0; x < width; ++x) {
        taps[packed.depthwise ? depthwise_tap(y, x, {height, width}, packed.kernel->format) : y * width + x] =
            y * tap_row_bytes() + x * columns_.tap_distance * pixel_bytes_;
      }
    }
  }

  /// @param gathered Room for the same values as int8, or null if the input's channels are adjacent already.
  void stage(const image<const std::int8_t>& input, std::int8_t* gathered, std::byte* staged) const noexcept {
    const window& sliding = conv_.packed.sliding;
    for (index_t y = 0; y < rows_.stretches; ++y) {
      const stretch rows = clip(sliding.height, rows_, tile_.row, y, input.height);
      for (index_t x = 0; x < columns_.stretches; ++x) {
        const stretch columns = clip(sliding.width, columns_, tile_.column, x, input.width);
        stage_rectangle(input, rows, columns, gathered,
                        staged + y * rows_.length * row_bytes_ + x * columns_.length * pixel_bytes_);
      }
    }
    fill_bytes(staged + staged_size(rows_) * row_bytes_, 0, staged_slack(conv_.packed, tile_.channels));
  }

 private:
  /// After `padding` positions of padding, `count` come from the input, starting at `first`. Padding follows.
  struct stretch {
    index_t padding, count, first;
  };

  static stretch clip(const window_axis& axis, const staged_axis& staged, index_t output, index_t tap,
                      index_t size) noexcept {
    const index_t start = output * axis.stride + tap * axis.dilation - axis.pad_before;
    const auto positions_before = [&](index_t limit) {
      const index_t distance = larger<index_t>(limit - start, 0);
      return smaller(staged.step == 1 ? distance : ceil_div(distance, staged.step), staged.length);
    };
    const index_t padding = positions_before(0);
    const index_t count = positions_before(size) - padding;
    return {padding, count, count == 0 ? 0 : start + padding * staged.step};
  }

  void pad(std::byte* to, index_t pixels) const noexcept {
    const std::int32_t zero = staged_value(conv_.packed.kernel->format, conv_.input_zero_point, conv_.input_zero_point);
    if (pixels > 0) fill_bytes(to, zero, pixels * pixel_bytes_);
  }

  /// The part of the input that a rectangle reads, with adjacent channels.
  image<const std::int8_t> channels_last(const image<const std::int8_t>& input, stretch rows, stretch columns,
                                         std::int8_t* gathered) const noexcept {
    const std::int8_t* const corner = input.data + rows.first * input.row_stride + columns.first * input.column_stride;
    const index_t row_stride = rows.count == 1 ? 0 : rows_.step * input.row_stride;
    const index_t column_stride = columns.count == 1 ? 0 : columns_.step * input.column_stride;
    const index_t first = conv_.packed.depthwise ? tile_.channel : tile_.group * channels_;
    if (gathered == nullptr) {
      return {corner + first * input.channel_stride, rows.count, columns.count, 1, row_stride, column_stride};
    }

    // With a depth multiplier, every multiplier-th channel of the tile makes one plain copy.
    const index_t multiplier = depth_multiplier(conv_.packed);
    for (index_t phase = 0; phase < smaller(multiplier, channels_); ++phase) {
      copy_strided_bytes({{rows.count, row_stride, columns.count * channels_},
                          {columns.count, column_stride, channels_},
                          {ceil_div(channels_ - phase, multiplier), input.channel_stride, multiplier}},
                         corner + (first + phase) / multiplier * input.channel_stride, gathered + phase);
    }
    return {gathered, rows.count, columns.count, 1, columns.count * channels_, channels_};
  }

  void stage_rectangle(const image<const std::int8_t>& input, stretch rows, stretch columns, std::int8_t* gathered,
                       std::byte* staged) const noexcept {
    if (columns.count == 0) rows.count = 0;
    for (index_t y = 0; y < rows_.length; ++y) {
      if (y < rows.padding || y >= rows.padding + rows.count) pad(staged + y * row_bytes_, columns_.length);
    }
    if (rows.count == 0) return;

    const image<const std::int8_t> source = channels_last(input, rows, columns, gathered);
    const bool one_run = source.column_stride == channels_;
    for (index_t y = 0; y < rows.count; ++y) {
      std::byte* const row = staged + (rows.padding + y) * row_bytes_;
      pad(row, columns.padding);
      conv_.packed.kernel->stage(source.data + y * source.row_stride, source.column_stride, one_run ? 1 : columns.count,
                                 one_run ? columns.count * channels_ : channels_, conv_.input_zero_point,
                                 row + columns.padding * pixel_bytes_);
      pad(row + (columns.padding + columns.count) * pixel_bytes_, columns_.length - columns.padding - columns.count);
    }
  }

  const conv_state& conv_;
  const conv_tile& tile_;
  staged_axis rows_, columns_;
  index_t channels_, pixel_bytes_, row_bytes_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

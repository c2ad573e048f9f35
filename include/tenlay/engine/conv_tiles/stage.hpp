// Lays the input under one tile of a convolution out in scratch, pixel by pixel and with its padding.
#pragma once

#include "tenlay/engine/conv_tiles/cuts.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/image.hpp"
#include "tenlay/engine/stripe.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The output positions and channels of one tile.
struct conv_tile {
  index_t row, rows, column, columns;
  index_t group, channel, channels;  // `channel` counts within the group.
  bool is_staged;                    // By the tile before, which differs only in its channels.
  bool is_packed;                    // Likewise, for weights that stay in place.
};

/// Bytes from one output's window to that of the next row and column, and from a tap to the one below and beside it.
struct window_steps {
  index_t row, column, tap_row, tap_column;
};

class conv_stager {
 public:
  conv_stager(const conv_layout& conv, const conv_tile& tile, index_t pixel_bytes) noexcept
      : sliding_(conv.sliding),
        tile_(tile),
        rows_(stage_axis(conv, conv.sliding.height, tile.rows)),
        columns_(stage_axis(conv, conv.sliding.width, tile.columns)),
        pixel_bytes_(pixel_bytes),
        row_bytes_(staged_size(columns_) * pixel_bytes) {}

  window_steps steps() const noexcept {
    return {rows_.advance * row_bytes_, columns_.advance * pixel_bytes_, rows_.tap_distance * row_bytes_,
            columns_.tap_distance * pixel_bytes_};
  }
  index_t pixel_bytes() const noexcept { return pixel_bytes_; }
  index_t staged_bytes() const noexcept { return staged_size(rows_) * row_bytes_; }
  /// Whether a staged row is a stretch of the input's.
  bool columns_adjoin() const noexcept { return columns_.stretches == 1; }

  /// Calls pad(to, pixels) for each run of padding, and fill(part of the input, to, bytes between rows) for the rest.
  template <class Image, class Pad, class Fill>
  void stage(const Image& input, std::byte* staged, const Pad& pad, const Fill& fill) const noexcept {
    for (index_t y = 0; y < rows_.stretches; ++y) {
      const stretch rows = clip(sliding_.height, rows_, tile_.row, y, input.height);
      for (index_t x = 0; x < columns_.stretches; ++x) {
        const stretch columns = clip(sliding_.width, columns_, tile_.column, x, input.width);
        std::byte* const corner = staged + y * rows_.length * row_bytes_ + x * columns_.length * pixel_bytes_;
        pad_around(rows, columns, corner, pad);
        if (rows.count == 0 || columns.count == 0) continue;
        Image part = part_of(input, 0, rows.first, columns.first);
        part.height = rows.count;
        part.width = columns.count;
        part.row_stride *= rows.count == 1 ? 0 : rows_.step;
        part.column_stride *= columns.count == 1 ? 0 : columns_.step;
        fill(part, corner + rows.padding * row_bytes_ + columns.padding * pixel_bytes_, row_bytes_);
      }
    }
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

  template <class Pad>
  void pad_around(stretch rows, stretch columns, std::byte* corner, const Pad& pad) const noexcept {
    const index_t end = columns.padding + columns.count;
    for (index_t y = 0; y < rows_.length; ++y) {
      std::byte* const row = corner + y * row_bytes_;
      if (y < rows.padding || y >= rows.padding + rows.count) {
        pad(row, columns_.length);
        continue;
      }
      if (columns.padding > 0) pad(row, columns.padding);
      if (end < columns_.length) pad(row + end * pixel_bytes_, columns_.length - end);
    }
  }

  const window& sliding_;
  const conv_tile& tile_;
  staged_axis rows_, columns_;
  index_t pixel_bytes_, row_bytes_;
};

/// Calls gather(axes, its start in the image, that in the buffer) for each plain copy that puts some channels of an
/// image side by side. With a depth multiplier, every multiplier-th of them makes one.
template <class Image, class Gather>
void gather_channels(const Image& part, stripe channels, index_t multiplier, const Gather& gather) noexcept {
  for (index_t phase = 0; phase < smaller(multiplier, channels.count); ++phase) {
    const copy_axis axes[] = {{part.height, part.row_stride, part.width * channels.count},
                              {part.width, part.column_stride, channels.count},
                              {ceil_div(channels.count - phase, multiplier), part.channel_stride, multiplier}};
    gather(axes, part_of(part, (channels.first + phase) / multiplier, 0, 0).data, phase);
  }
}

/// Lists where the windows of a tile's pixels start, row after row.
class window_lister {
 public:
  window_lister(const std::byte* first, window_steps steps, index_t columns) noexcept
      : first_(first), steps_(steps), columns_(columns) {}

  void list_next(index_t count, const std::byte** windows) noexcept {
    const index_t advance = steps_.column;
    for (index_t p = 0; p < count;) {
      const index_t run = smaller(columns_ - x_, count - p);
      const std::byte* const first = first_ + y_ * steps_.row + x_ * advance;
      TENLAY_UNROLL_BY(4)
      for (index_t i = 0; i < run; ++i) windows[p + i] = first + i * advance;
      p += run, x_ += run;
      if (x_ == columns_) x_ = 0, ++y_;
    }
  }

 private:
  const std::byte* first_;
  window_steps steps_;
  index_t columns_, y_ = 0, x_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

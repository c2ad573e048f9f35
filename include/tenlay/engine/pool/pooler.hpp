// The pool driver. Kernels want adjacent channels, so other layouts pass through the stack a tile at a time.
#pragma once

#include "tenlay/core/spec/pool.hpp"
#include "tenlay/engine/stripe.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// What the windows of some outputs cover of the input.
constexpr stripe cover(const window_axis& axis, stripe outputs, index_t size) noexcept {
  const index_t first = larger<index_t>(outputs.first * axis.stride - axis.pad_before, 0);
  const index_t last_start = (outputs.first + outputs.count - 1) * axis.stride - axis.pad_before;
  return {first, smaller(last_start + axis.kernel, size) - first};
}

/// How many outputs' windows fit in this many positions.
constexpr index_t outputs_within(const window_axis& axis, index_t positions) noexcept {
  return larger<index_t>(positions - axis.kernel, 0) / axis.stride + 1;
}

/// Windows of one size, side by side. Each image starts at the first.
struct pool_run {
  any_image from, to;
  size2d taps;
  index_t windows, window_stride, channels;
  index_t divisor;
};

/// `Work` is `byte_values` or `float_values`. Its `pool` takes a run with adjacent channels, and its `pool_unsuited`
/// any. A tile has up to `tile_pixels` on each side, of `tile_channels`.
template <class Work>
class pooler {
  static constexpr index_t tile_pixels = Work::tile_pixels;
  static constexpr index_t tile_channels = Work::tile_channels;

 public:
  pooler(const Work& work, const pool2d_params& params, const any_image& input, const any_image& output) noexcept
      : work_(work), params_(params), sliding_(window_of(params)), input_(input), output_(output) {}

  void run(stripe rows, index_t channels) const noexcept {
    const stripe columns{0, output_.width};
    const index_t tall = cover(sliding_.height, rows, input_.height).count;
    if (suits(input_, output_) || smaller(sliding_.width.kernel, input_.width) > tile_pixels / tall)
      return pool(input_, {0, 0}, rows, columns, channels, part_of(output_, 0, rows.first, 0));
    if constexpr (tile_pixels > 0) pool_tiles(rows, columns, tall, channels);
  }

 private:
  static bool suits(const any_image& from, const any_image& to) noexcept {
    return Work::suits(from.type, from.channel_stride) && Work::suits(to.type, to.channel_stride);
  }

  void pool_tiles(stripe rows, stripe columns, index_t tall, index_t channels) const noexcept {
    const index_t wide = smaller(outputs_within(sliding_.width, tile_pixels / tall), tile_pixels / rows.count);
    for (index_t c = 0; c < channels; c += tile_channels) {
      for (index_t x = 0; x < columns.count; x += wide) {
        pool_tile(rows, {x, smaller(wide, columns.count - x)}, {c, smaller(tile_channels, channels - c)});
      }
    }
  }

  TENLAY_NOINLINE void pool_tile(stripe rows, stripe columns, stripe channels) const noexcept {
    typename Work::value gathered[tile_pixels * tile_channels];
    typename Work::value results[tile_pixels * tile_channels];
    const stripe ys = cover(sliding_.height, rows, input_.height);
    const stripe xs = cover(sliding_.width, columns, input_.width);
    const index_t depth = channels.count;
    gather_pixels(work_, part_of(input_, channels.first, ys.first, xs.first), {ys.count, xs.count}, depth, gathered,
                  xs.count * depth);
    pool(buffer_image(gathered, ys.count, xs.count, depth), {ys.first, xs.first}, rows, columns, depth,
         buffer_image(results, rows.count, columns.count, depth));
    scatter_pixels(work_, results, {rows.count, columns.count}, depth,
                   part_of(output_, channels.first, rows.first, columns.first));
  }

  /// `from` starts at `origin` of the input, and `to` at the first of these outputs.
  void pool(const any_image& from, size2d origin, stripe rows, stripe columns, index_t channels,
            const any_image& to) const noexcept {
    const window_axis& width = sliding_.width;
    const index_t unclipped_end = outputs_within(width, input_.width + width.pad_before);
    for (index_t y = 0; y < rows.count; ++y) {
      const stripe ys = cover(sliding_.height, {rows.first + y, 1}, input_.height);
      for (index_t x = 0; x < columns.count;) {
        const stripe xs = cover(width, {columns.first + x, 1}, input_.width);
        const index_t windows =
            xs.count == width.kernel ? smaller(unclipped_end - columns.first, columns.count) - x : 1;
        const index_t divisor =
            counted(sliding_.height, rows.first + y, input_.height) * counted(width, columns.first + x, input_.width);
        const pool_run run{part_of(from, 0, ys.first - origin.height, xs.first - origin.width),
                           part_of(to, 0, y, x),
                           {ys.count, xs.count},
                           windows,
                           windows == 1 ? 0 : width.stride * from.column_stride,
                           channels,
                           divisor};
        suits(from, to) ? work_.pool(run) : work_.pool_unsuited(run);
        x += windows;
      }
    }
  }

  /// How many positions a window counts along one axis.
  index_t counted(const window_axis& axis, index_t output, index_t size) const noexcept {
    if (!params_.count_padding) return cover(axis, {output, 1}, size).count;
    return smaller(axis.kernel, size + axis.pad_before + axis.pad_after - output * axis.stride);
  }

  const Work& work_;
  const pool2d_params& params_;
  window sliding_;
  any_image input_, output_;
};

/// @param params Only their geometry counts. @pre the views passed their checks.
template <class Work>
void pool_all(const Work& work, const pool2d_params& params, const any_const_view& input, const any_view& output,
              const executor& threads) noexcept {
  if (has_no_elements(output.sizes())) return;
  // Bands are low enough for a tile to be as wide as a register transpose wants.
  const index_t band = smaller<index_t>(outputs_within(window_of(params).height, 5), output.size(2));
  const index_t bands = ceil_div(output.size(2), band);
  share_copy(threads, output.size(0) * bands, input.element_count() * Work::bytes_of(input.dtype()),
             [&](index_t first, index_t count) {
               for (index_t i = first; i < first + count; ++i) {
                 const index_t y = i % bands * band;
                 pooler<Work>(work, params, any_image_of<Work>(input, i / bands), any_image_of<Work>(output, i / bands))
                     .run({y, smaller(band, output.size(2) - y)}, input.size(1));
               }
             });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

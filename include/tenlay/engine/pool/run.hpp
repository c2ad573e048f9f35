// Runs a pool. Kernels want adjacent channels, so other layouts pass through the stack a tile at a time.
// A small core takes them a channel at a time.
#pragma once

#include <cstdint>

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/image.hpp"
#include "tenlay/engine/pool/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The positions [first, first + count) along one axis.
struct covered {
  index_t first, count;
};

/// What the windows of some outputs cover of the input.
constexpr covered cover(const window_axis& axis, covered outputs, index_t size) noexcept {
  const index_t first = larger<index_t>(outputs.first * axis.stride - axis.pad_before, 0);
  const index_t last_start = (outputs.first + outputs.count - 1) * axis.stride - axis.pad_before;
  return {first, smaller(last_start + axis.kernel, size) - first};
}

class pooler {
 public:
  /// A tile of each side, in pixels of `tile_channels`.
  static constexpr index_t tile_pixels = 256;
  static constexpr index_t tile_channels = 32;

  pooler(const pool_kernel& kernel, const pool2d_params& params, const image<const std::int8_t>& input,
         const image<std::int8_t>& output) noexcept
      : kernel_(kernel), params_(params), sliding_(window_of(params)), input_(input), output_(output) {}

  /// How many outputs' windows fit in this many positions.
  static constexpr index_t outputs_within(const window_axis& axis, index_t positions) noexcept {
    return larger<index_t>(positions - axis.kernel, 0) / axis.stride + 1;
  }

  void run(covered rows, index_t channels) const noexcept {
    const covered columns{0, output_.width};
    const auto pool_in_place = [&](index_t first, index_t count) {
      pool(part_of(input_, first, 0, 0), {0, 0}, rows, columns, count, part_of(output_, first, rows.first, 0));
    };
    if (input_.channel_stride == 1 && output_.channel_stride == 1) return pool_in_place(0, channels);

    const index_t tall = cover(sliding_.height, rows, input_.height).count;
    if (smaller(sliding_.width.kernel, input_.width) > tile_pixels / tall || small_core) {
      for (index_t c = 0; c < channels; ++c) pool_in_place(c, 1);
      return;
    }
    const index_t wide = smaller(outputs_within(sliding_.width, tile_pixels / tall), tile_pixels / rows.count);
    for (index_t c = 0; c < channels; c += tile_channels) {
      for (index_t x = 0; x < columns.count; x += wide) {
        pool_tile(rows, {x, smaller(wide, columns.count - x)}, {c, smaller(tile_channels, channels - c)});
      }
    }
  }

 private:
  TENLAY_NOINLINE void pool_tile(covered rows, covered columns, covered channels) const noexcept {
    std::int8_t gathered[tile_pixels * tile_channels];
    std::int8_t results[tile_pixels * tile_channels];
    const covered ys = cover(sliding_.height, rows, input_.height);
    const covered xs = cover(sliding_.width, columns, input_.width);
    const index_t depth = channels.count;
    copy_strided_bytes({{ys.count, input_.row_stride, xs.count * depth},
                        {xs.count, input_.column_stride, depth},
                        {depth, input_.channel_stride, 1}},
                       part_of(input_, channels.first, ys.first, xs.first).data, gathered);
    pool({gathered, ys.count, xs.count, 1, xs.count * depth, depth}, {ys.first, xs.first}, rows, columns, depth,
         {results, rows.count, columns.count, 1, columns.count * depth, depth});
    copy_strided_bytes({{rows.count, columns.count * depth, output_.row_stride},
                        {columns.count, depth, output_.column_stride},
                        {depth, 1, output_.channel_stride}},
                       results, part_of(output_, channels.first, rows.first, columns.first).data);
  }

  /// `from` starts at `origin` of the input, and `to` at the first of these outputs.
  void pool(const image<const std::int8_t>& from, size2d origin, covered rows, covered columns, index_t channels,
            const image<std::int8_t>& to) const noexcept {
    const window_axis& width = sliding_.width;
    const index_t unclipped_end = outputs_within(width, input_.width + width.pad_before);
    for (index_t y = 0; y < rows.count; ++y) {
      const covered ys = cover(sliding_.height, {rows.first + y, 1}, input_.height);
      for (index_t x = 0; x < columns.count;) {
        const covered xs = cover(width, {columns.first + x, 1}, input_.width);
        const index_t windows =
            xs.count == width.kernel ? smaller(unclipped_end - columns.first, columns.count) - x : 1;
        const index_t divisor =
            counted(sliding_.height, rows.first + y, input_.height) * counted(width, columns.first + x, input_.width);
        kernel_.run({part_of(from, 0, ys.first - origin.height, xs.first - origin.width).data, ys.count, xs.count,
                     from.row_stride, from.column_stride, windows, windows == 1 ? 0 : width.stride * from.column_stride,
                     channels, static_cast<std::int32_t>(divisor - ys.count * xs.count) * params_.zero_point,
                     static_cast<std::int32_t>(divisor), params_.ties_upward && divisor % 2 == 0 ? 1 : 0,
                     params_.clamp.low, params_.clamp.high, part_of(to, 0, y, x).data, to.column_stride});
        x += windows;
      }
    }
  }

  /// How many positions a window counts along one axis.
  index_t counted(const window_axis& axis, index_t output, index_t size) const noexcept {
    if (!params_.count_padding) return cover(axis, {output, 1}, size).count;
    return smaller(axis.kernel, size + axis.pad_before + axis.pad_after - output * axis.stride);
  }

  const pool_kernel& kernel_;
  const pool2d_params& params_;
  window sliding_;
  image<const std::int8_t> input_;
  image<std::int8_t> output_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_pool(const pool_kernel& kernel, const pool2d_params& params, const any_const_view& input,
                           const any_view& output, const executor& threads) noexcept {
  if (has_no_elements(output.sizes())) return;
  // Bands are low enough for a tile to be as wide as a register transpose wants.
  const index_t band = smaller<index_t>(pooler::outputs_within(window_of(params).height, 5), output.size(2));
  const index_t bands = ceil_div(output.size(2), band);
  share_copy(threads, output.size(0) * bands, input.element_count(), [&](index_t first, index_t count) {
    for (index_t i = first; i < first + count; ++i) {
      const index_t y = i % bands * band;
      pooler(kernel, params, image_of<const std::int8_t>(input, i / bands), image_of<std::int8_t>(output, i / bands))
          .run({y, smaller(band, output.size(2) - y)}, input.size(1));
    }
  });
}

}  // namespace tenlay::detail

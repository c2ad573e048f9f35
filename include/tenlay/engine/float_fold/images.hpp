// Pools and resizes float images.
#pragma once

#include "tenlay/engine/float_fold/reduce.hpp"
#include "tenlay/engine/pool/pooler.hpp"
#include "tenlay/engine/resize/strips.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct float_pool : float_values {
  static constexpr index_t tile_pixels = small_core ? 16 : 160;
  static constexpr index_t tile_channels = small_core ? 4 : 16;

  void pool(const pool_run& run) const noexcept {
    kernel.pool[static_cast<int>(kind)]({run.from.data, run.taps.height, run.taps.width, run.from.row_stride,
                                         run.from.column_stride, run.windows, run.window_stride, run.channels,
                                         1 / static_cast<float>(run.divisor), bounds, run.to.data,
                                         run.to.column_stride});
  }

  /// A window that no tile holds is a reduction, whose results the kernel then only scales and clamps.
  void pool_unsuited(const pool_run& run) const noexcept {
    const index_t bytes = bytes_of(run.from.type);
    const reduce_params params{kind == pool_kind::average ? reduction::sum : reduction::maximum, {1, 2}, false};
    float totals[4 * tile_channels];
    for (index_t window = 0; window < run.windows; ++window) {
      for (index_t first = 0; first < run.channels; first += 4 * tile_channels) {
        const index_t count = smaller(4 * tile_channels, run.channels - first);
        const any_const_view taps(
            unchecked, part_of(run.from, first, 0, 0).data + window * run.window_stride, run.from.type,
            {count, run.taps.height, run.taps.width},
            {run.from.channel_stride / bytes, run.from.row_stride / bytes, run.from.column_stride / bytes});
        run_float_reduce(kernel, params, taps, {unchecked, totals, dtype::f32, {count}, {1}}, {}, {});
        const any_image pixel = buffer_image(totals, 1, 1, count);
        pool({pixel, pixel, {1, 1}, 1, 0, count, run.divisor});
        scatter_pixels(*this, totals, {1, 1}, count, part_of(run.to, first, 0, window));
      }
    }
  }

  const float_fold_kernel& kernel;
  pool_kind kind;
  float_bounds bounds;
};

struct float_resize : float_values {
  using blend = float;

  static real_taps taps_of(const resize_axis& axis, index_t output) noexcept { return axis.real(output); }

  void gather_pixel(dtype type, const std::byte* from, index_t stride, index_t channels, float* to) const noexcept {
    if (stride != bytes_of(type) || channels < 4) {
      for (index_t c = 0; c < channels; ++c) to[c] = read_float(type, from + c * stride);
    } else {
      type == dtype::f32 ? copy_bytes(to, from, 4 * channels) : casts.widen(bytes_as<const bf16>(from), channels, to);
    }
  }

  void blend_columns(const float* before, const float* after, const float* weights, index_t count,
                     float* out) const noexcept {
    kernel.blend(before, after, weights, 1, count, out);
  }

  void blend_rows(const float* above, const float* below, float weight, index_t count, float* out) const noexcept {
    kernel.blend(above, below, &weight, 0, count, out);
  }

  const float_fold_kernel& kernel;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_float_pool(const float_fold_kernel& kernel, pool_kind kind, const pool2d_params& geometry,
                                 float_range clamp, const any_const_view& input, const any_view& output,
                                 const executor& threads) noexcept {
  pool_all(float_pool{{kernel.casts}, kernel, kind, clamp}, geometry, input, output, threads);
}

TENLAY_ENTRY void run_float_resize(const float_fold_kernel& kernel, const resize_params& params,
                                   const any_const_view& input, const any_view& output, band place,
                                   index_t first_input_row, const executor& threads) noexcept {
  resize_all(float_resize{{kernel.casts}, kernel}, params, input, output, place, first_input_row, threads);
}

}  // namespace tenlay::detail

// Pools int8 images.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/pool/entry.hpp"
#include "tenlay/engine/pool/pooler.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct byte_pool : byte_values {
  static constexpr index_t tile_pixels = small_core ? 0 : 256;
  static constexpr index_t tile_channels = 32;

  void pool(const pool_run& run) const noexcept {
    kernel.run({bytes_as<const value>(run.from.data), run.taps.height, run.taps.width, run.from.row_stride,
                run.from.column_stride, run.windows, run.window_stride, run.channels,
                static_cast<std::int32_t>(run.divisor - run.taps.height * run.taps.width) * params.zero_point,
                static_cast<std::int32_t>(run.divisor), params.ties_upward && run.divisor % 2 == 0 ? 1 : 0,
                params.clamp.low, params.clamp.high, bytes_as<value>(run.to.data), run.to.column_stride});
  }

  /// A channel at a time.
  void pool_unsuited(const pool_run& run) const noexcept {
    pool_run one = run;
    one.channels = 1;
    for (index_t c = 0; c < run.channels; ++c) {
      one.from.data = part_of(run.from, c, 0, 0).data;
      one.to.data = part_of(run.to, c, 0, 0).data;
      pool(one);
    }
  }

  const pool_kernel& kernel;
  const pool2d_params& params;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_pool(const pool_kernel& kernel, const pool2d_params& params, const any_const_view& input,
                           const any_view& output, const executor& threads) noexcept {
  pool_all(byte_pool{{}, kernel, params}, params, input, output, threads);
}

}  // namespace tenlay::detail

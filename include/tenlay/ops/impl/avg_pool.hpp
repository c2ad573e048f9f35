#pragma once

#include <cstdint>

#include "tenlay/ops/detail/pool.hpp"
#include "tenlay/ops/impl/image.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The input positions [first, first + count) that a window covers.
struct covered {
  index_t first, count;
};

constexpr covered cover(const window_axis& axis, index_t output, index_t size) noexcept {
  const index_t start = output * axis.stride - axis.pad_before;
  const index_t first = larger<index_t>(start, 0);
  return {first, smaller(start + axis.kernel, size) - first};
}

/// Averages `Channels` adjacent channels of all of `area`. The constant count lets compilers vectorise it at -O2.
template <int Channels>
void average(const image<const std::int8_t>& area, int8_range clamp, std::int8_t* out, index_t out_stride) noexcept {
  std::int32_t sums[Channels] = {};
  for (index_t y = 0; y < area.height; ++y) {
    for (index_t x = 0; x < area.width; ++x) {
      const std::int8_t* const pixel = area.data + y * area.row_stride + x * area.column_stride;
      for (int c = 0; c < Channels; ++c) sums[c] += pixel[c];
    }
  }
  const auto count = static_cast<std::int32_t>(area.height * area.width);
  for (int c = 0; c < Channels; ++c) {
    const std::int32_t mean = (sums[c] + (sums[c] > 0 ? count / 2 : -(count / 2))) / count;
    out[c * out_stride] = static_cast<std::int8_t>(clamped(mean, clamp.low, clamp.high));
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_avg_pool(const window& sliding, int8_range clamp, const any_const_view& input,
                               const any_view& output, const executor& threads) noexcept {
  constexpr int together = 16;
  const index_t channels = input.size(1);
  if (channels == 0) return;
  threads.run(output.size(0) * output.size(2), [&](int /*worker*/, index_t index) {
    const auto from = image_of<const std::int8_t>(input, index / output.size(2));
    const auto to = image_of<std::int8_t>(output, index / output.size(2));
    const index_t y = index % to.height;
    const covered rows = cover(sliding.height, y, from.height);
    for (index_t x = 0; x < to.width; ++x) {
      const covered columns = cover(sliding.width, x, from.width);
      const std::int8_t* const corner = from.data + rows.first * from.row_stride + columns.first * from.column_stride;
      for (index_t c = 0; c < channels;) {
        const image<const std::int8_t> area{
            corner + c * from.channel_stride, rows.count, columns.count, 1, from.row_stride, from.column_stride};
        std::int8_t* const out = to.data + c * to.channel_stride + y * to.row_stride + x * to.column_stride;
        const bool wide = from.channel_stride == 1 && c + together <= channels;
        (wide ? average<together> : average<1>)(area, clamp, out, to.channel_stride);
        c += wide ? together : 1;
      }
    }
  });
}

}  // namespace tenlay::detail

// Brings the input under one tile of an int8 convolution into scratch: padded, channels-last and in the kernel's
// format.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/conv/entry.hpp"
#include "tenlay/engine/conv_tiles/stage.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class int8_stager : public conv_stager {
 public:
  int8_stager(const conv_state& conv, const conv_tile& tile) noexcept
      : conv_stager(conv.packed, tile,
                    staged_channels(conv.packed, tile.channels) * value_bytes(conv.packed.kernel->format)),
        conv_(conv),
        tile_(tile),
        channels_(staged_channels(conv.packed, tile.channels)) {}

  void list_taps(index_t* taps) const noexcept {
    const conv_weights& packed = conv_.packed;
    const index_t height = packed.sliding.height.kernel;
    const index_t width = packed.joins_columns ? 1 : packed.sliding.width.kernel;
    const window_steps apart = steps();
    for (index_t i = 0; i < packed.taps; ++i) taps[i] = 0;  // For the places between taps, whose weights are 0.
    for (index_t y = 0; y < height; ++y) {
      for (index_t x = 0; x < width; ++x) {
        taps[packed.depthwise ? depthwise_tap(y, x, {height, width}, packed.kernel->format) : y * width + x] =
            y * apart.tap_row + x * apart.tap_column;
      }
    }
  }

  /// @param gathered Room for the same values as int8, or null if the input's channels are adjacent already.
  void stage(const image<const std::int8_t>& input, std::int8_t* gathered, std::byte* staged) const noexcept {
    const std::int32_t zero = staged_value(conv_.packed.kernel->format, conv_.input_zero_point, conv_.input_zero_point);
    conv_stager::stage(
        input, staged, [&](std::byte* to, index_t pixels) { fill_bytes(to, zero, pixels * pixel_bytes()); },
        [&](const image<const std::int8_t>& part, std::byte* to, index_t row_bytes) {
          convert(channels_last(part, gathered), to, row_bytes);
        });
    fill_bytes(staged + staged_bytes(), 0, staged_slack(conv_.packed, tile_.channels));
  }

 private:
  /// The tile's channels of a part of the input, side by side.
  image<const std::int8_t> channels_last(const image<const std::int8_t>& part, std::int8_t* gathered) const noexcept {
    const index_t first = conv_.packed.depthwise ? tile_.channel : tile_.group * channels_;
    if (gathered == nullptr) return part_of(part, first, 0, 0);
    gather_channels(
        part, {first, channels_}, depth_multiplier(conv_.packed),
        [&](const auto& axes, const void* from, index_t place) { copy_strided_bytes(axes, from, gathered + place); });
    return {gathered, part.height, part.width, 1, part.width * channels_, channels_};
  }

  void convert(const image<const std::int8_t>& from, std::byte* to, index_t row_bytes) const noexcept {
    const bool one_run = from.column_stride == channels_;
    for (index_t y = 0; y < from.height; ++y) {
      conv_.packed.kernel->stage(from.data + y * from.row_stride, from.column_stride, one_run ? 1 : from.width,
                                 one_run ? from.width * channels_ : channels_, conv_.input_zero_point,
                                 to + y * row_bytes);
    }
  }

  const conv_state& conv_;
  const conv_tile& tile_;
  index_t channels_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

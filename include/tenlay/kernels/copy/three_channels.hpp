// Byte masks for moving three channels between planes and pixels, three 128-bit lanes at a time.
#pragma once

#include <cstdint>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct three_channel_masks {
  using lane = std::uint8_t[16];

  constexpr explicit three_channel_masks(int element_bytes) noexcept : side(16 / element_bytes) {
    for (int channel = 0; channel < 3; ++channel) {
      for (int byte = 0; byte < 16; ++byte) {
        const int pixel = byte / element_bytes;
        const int place = (3 * pixel + channel) % side * element_bytes + byte % element_bytes;
        to_plane[channel][byte] = static_cast<std::uint8_t>(place);
        from_plane[channel][place] = static_cast<std::uint8_t>(byte);
        every_third[channel][byte] = pixel % 3 == channel ? 0xFF : 0;
      }
    }
  }

  /// The bytes of this lane of pixels that belong to `channel`.
  constexpr const lane& holds(int pixel_lane, int channel) const noexcept {
    return every_third[(channel + 2 * pixel_lane * side) % 3];
  }

  int side;
  lane every_third[3] = {};
  lane to_plane[3] = {};  // Sorts a channel's elements, once they are blended into one lane.
  lane from_plane[3] = {};
};

template <int Bytes>
inline constexpr three_channel_masks three_channels(Bytes);

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

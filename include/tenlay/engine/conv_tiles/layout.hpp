// What staging, tiling and threading need to know of a convolution, whatever the type of its values.
#pragma once

#include "tenlay/engine/conv_tiles/shape.hpp"

namespace tenlay::detail {

enum class conv_method : std::uint8_t {
  windows,   ///< Any geometry: each pixel walks a list of taps.
  sliding,   ///< Depthwise, where neighbouring outputs share their taps.
  winograd,  ///< Dense 3x3 with a stride of 1.
  split,     ///< Dense, with weights that suit a split kernel.
};

struct conv_layout : conv_shape {
  conv_method method;
  index_t patch;  // The outputs along each side that it computes together: more than 1 for Winograd's.
  index_t lanes;  // Sums in a register.
  index_t panel_channels;
  index_t work;  // The multiplying steps that a register of outputs takes.
};

/// How large a tile may be.
struct tile_budget {
  index_t channels, columns;
  index_t patches;                     // For Winograd's method. The others go by the rest.
  index_t bytes;                       // Of its staged input, and of its results.
  index_t staged_bytes, result_bytes;  // Of one value.
};

}  // namespace tenlay::detail

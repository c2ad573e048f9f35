#pragma once

#include <cstdint>

#include "tenlay/core/config.hpp"

namespace tenlay {

/// The layout in which an operator reads and writes best.
enum class layout_need : std::uint8_t {
  either,  ///< But the same on both sides.
  planar,
  channels_last,
  converts,  ///< From any to any other, at no cost.
};

}  // namespace tenlay

#pragma once

#include <cstdint>

namespace tenlay {

/// The layout in which an operator reads and writes best.
enum class layout_need : std::uint8_t { either, planar, channels_last };

}  // namespace tenlay

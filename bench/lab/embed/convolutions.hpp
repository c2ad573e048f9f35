// The layers that run on a small core's convolution kernels, whose constants are made ahead of time.
#pragma once

#include <tenlay/net/schedule.hpp>

#include "bench/lab/embed/source_text.hpp"

namespace lab {

/// Whether it has weights to pack.
bool is_convolution(const tenlay::net::layer& layer);

/// What any layer needs on the board. @param widens Whether the core may be one whose kernels widen windows.
std::int64_t board_scratch_bytes(const tenlay::net::layer& layer, const tenlay::net::call& with, bool widens);

/// @param arena Where the call's views lie, unless they have `constant`.
/// @return The function that runs it, and its constants.
std::string define_convolution(definitions& out, const tenlay::net::layer& layer, const tenlay::net::call& with,
                               const std::byte* arena, const code& constant, bool in_bands);

}  // namespace lab

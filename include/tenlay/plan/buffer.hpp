#pragma once

#include <cstdint>

#include "tenlay/core/config.hpp"

namespace tenlay::plan {

/// A part of an arena that is in use from step `first` to step `last`, both included.
struct buffer {
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
  std::int64_t offset = 0;     ///< In bytes. `place_buffers` sets it.
  std::int64_t ring_rows = 0;  ///< In a streamed plan, how many rows of its tensor it holds, if not all.
};

/// By default, and so after a failure, it passes no budget.
struct arena_size {
  std::int64_t bytes = INT64_MAX;
  std::int64_t peak_live_bytes = INT64_MAX;  ///< No placement needs less.
};

}  // namespace tenlay::plan

#pragma once

#include <cstdint>

namespace tenlay::plan {

/// A part of an arena that is in use from step `first` to step `last`, both included.
struct buffer {
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
  std::int64_t offset = 0;  ///< In bytes. `place_buffers` sets it.
};

struct arena_size {
  std::int64_t bytes = 0;
  std::int64_t peak_live_bytes = 0;  ///< No placement needs less.
};

}  // namespace tenlay::plan

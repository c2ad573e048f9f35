#pragma once

#include <cstdint>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {

/// The values along one axis. The output may be the input.
struct byte_line {
  const std::int8_t* from;
  std::int8_t* to;
  index_t size, from_step, to_step;

  TENLAY_KEYED constexpr bool is_adjacent() const noexcept { return from_step == 1 && to_step == 1; }
  TENLAY_KEYED constexpr byte_line after(index_t count) const noexcept {
    return {from + count * from_step, to + count * to_step, size - count, from_step, to_step};
  }
};

}  // namespace tenlay::detail

// Notices bytes that were damaged by accident, at about the speed that memory gives them.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/read.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Every step can be undone, so a change within one 8-byte word always shows.
inline std::uint64_t checksum(const std::byte* bytes, std::size_t size, std::uint64_t seed = 0) noexcept {
  const auto mixed = [](std::uint64_t state, std::uint64_t next) {
    const std::uint64_t spread = (state ^ next) * 0x9E3779B97F4A7C15U;  // 2^64 over the golden ratio.
    return spread << 29U | spread >> 35U;
  };
  constexpr std::size_t lanes = 8;
  std::uint64_t states[lanes] = {seed + 1, 2, 3, 4, 5, 6, 7, 8};
  std::size_t at = 0;
  for (; size - at >= 8 * lanes; at += 8 * lanes) {
    TENLAY_UNROLL
    for (std::size_t i = 0; i < lanes; ++i) states[i] = mixed(states[i], read<std::uint64_t>(bytes + at + 8 * i));
  }
  std::uint64_t sum = size;
  for (const std::uint64_t state : states) sum = mixed(sum, state);
  for (; at < size; ++at) sum = mixed(sum, read<std::uint8_t>(bytes + at));
  return sum;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include "tenlay/kernels/requantize/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  const int16_lanes words = saturated_words(recast<vector::ints>(values), recast<vector::ints>(values));
  byte_packer::store_part<1>(to, saturated_bytes(words, words), 0);
}

TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return uint32_lanes{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

#include "tenlay/kernels/lanes/registers.inl"

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

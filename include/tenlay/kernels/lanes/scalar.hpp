#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/requantize/word_scaler.hpp"

/// The name of a row, and the tier that it needs.
#define TENLAY_ROW_NAMED(stem) stem "_" TENLAY_TEXT(TENLAY_TIER), isa::TENLAY_TIER

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

TENLAY_ALWAYS_INLINE int32_lanes widened(const std::int8_t* from) noexcept { return in_each_lane(*from); }
TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  *to = static_cast<std::int8_t>(values[0]);
}
TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return uint32_lanes{table[indices[0]]};
}
TENLAY_ALWAYS_INLINE int32_lanes load_words(const void* from) noexcept {
  return in_each_lane(read<std::int32_t>(from));
}
TENLAY_ALWAYS_INLINE void store_words(void* to, int32_lanes values) noexcept { write<std::int32_t>(to, values[0]); }

#include "tenlay/kernels/lanes/generic.inl"

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include "tenlay/kernels/requantize/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  write<std::int32_t>(to, vector::shuffle(values, vdupq_n_s32(0x0C080400))[0]);
}

TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return uint32_lanes{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

#include "tenlay/kernels/lanes/registers.inl"

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

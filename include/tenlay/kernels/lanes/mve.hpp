#pragma once

#include "tenlay/kernels/requantize/mve.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

TENLAY_ALWAYS_INLINE int32_lanes widened(const std::int8_t* from) noexcept { return as_signed(vldrbq_s32(from)); }
TENLAY_ALWAYS_INLINE void store_narrowed(std::int8_t* to, int32_lanes values) noexcept {
  vstrbq_s32(to, __builtin_bit_cast(int32x4_t, values));
}
TENLAY_ALWAYS_INLINE uint32_lanes looked_up(const std::uint32_t* table, int32_lanes indices) noexcept {
  return as_unsigned(vldrwq_gather_shifted_offset_u32(table, __builtin_bit_cast(uint32x4_t, indices)));
}
TENLAY_ALWAYS_INLINE int32_lanes load_words(const void* from) noexcept {
  return as_signed(vldrbq_s8(static_cast<const std::int8_t*>(from)));
}
TENLAY_ALWAYS_INLINE void store_words(void* to, int32_lanes values) noexcept {
  vstrbq_s8(static_cast<std::int8_t*>(to), __builtin_bit_cast(int8x16_t, values));
}

#include "tenlay/kernels/lanes/generic.inl"

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

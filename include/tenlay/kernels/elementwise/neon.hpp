#pragma once

#include "tenlay/kernels/elementwise/contract.hpp"
#include "tenlay/kernels/requantize/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/elementwise/registers.inl"

/// A quarter of the table leaves the lanes that it has no entry for as they are.
class table_reader {
 public:
  TENLAY_ALWAYS_INLINE explicit table_reader(const std::uint8_t* table) noexcept
      : quarters_{vld1q_u8_x4(table), vld1q_u8_x4(table + 64), vld1q_u8_x4(table + 128), vld1q_u8_x4(table + 192)} {}

  TENLAY_ALWAYS_INLINE byte_lanes operator()(byte_lanes indices) const noexcept {
    auto within = vector::as<uint8x16_t>(indices);
    uint8x16_t entries = vqtbl4q_u8(quarters_[0], within);
    TENLAY_UNROLL
    for (int i = 1; i < 4; ++i) entries = vqtbx4q_u8(entries, quarters_[i], within -= 64);
    return vector::as<byte_lanes>(entries);
  }

 private:
  uint8x16x4_t quarters_[4];
};

#define TENLAY_TIER neon
#include "tenlay/kernels/elementwise/operators.inl"
// This needs those.
#include "tenlay/kernels/elementwise/estimated_sum.inl"

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

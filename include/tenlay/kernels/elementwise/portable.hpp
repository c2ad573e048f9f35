#pragma once

#include "tenlay/kernels/elementwise/contract.hpp"
#include "tenlay/kernels/requantize/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/elementwise/registers.inl"

class table_reader {
 public:
  TENLAY_ALWAYS_INLINE explicit table_reader(const std::uint8_t* table) noexcept : table_(table) {}

  TENLAY_ALWAYS_INLINE byte_lanes operator()(byte_lanes indices) const noexcept {
#ifdef __wasm_simd128__  // Its shuffle reads 16 entries, and gives 0 for any other index.
    v128_t entries{};
    auto within = recast<batch<std::uint8_t>>(indices);
    TENLAY_UNROLL
    for (index_t first = 0; first < 256; first += 16, within -= 16)
      entries |= wasm_i8x16_swizzle(vector::load(table_ + first), within);
    return recast<byte_lanes>(entries);
#else  // SSE2 has no shuffle of bytes, and 32-bit NEON's is too narrow to repay.
    std::uint8_t entries[register_bytes];
    write(entries, indices);
    TENLAY_UNROLL
    for (std::uint8_t& entry : entries) entry = table_[entry];
    return read<byte_lanes>(entries);
#endif
  }

 private:
  const std::uint8_t* table_;
};

#define TENLAY_TIER portable
#include "tenlay/kernels/elementwise/operators.inl"
// This needs those.
#include "tenlay/kernels/elementwise/estimated_sum.inl"

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

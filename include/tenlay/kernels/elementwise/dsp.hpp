#pragma once

#include "tenlay/kernels/elementwise/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/kernels/elementwise/rows.inl"

using scalar::clamped_lanes;
using scalar::lane_scaler;
using scalar::map_lanes;
using scalar::upper_word;

inline constexpr index_t map_step = 4;

using byte_lanes = word;

TENLAY_ALWAYS_INLINE word load_bytes(const std::int8_t* from) noexcept { return read<word>(from); }
TENLAY_ALWAYS_INLINE void store_bytes(std::int8_t* to, word bytes) noexcept { write(to, bytes); }

struct table_reader {
  explicit table_reader(const std::uint8_t* entries) noexcept : table(entries) {}

  TENLAY_ALWAYS_INLINE word operator()(word indices) const noexcept {
    word entries = 0;
    TENLAY_UNROLL
    for (word bit = 0; bit < 32; bit += 8) entries |= word{table[indices >> bit & 0xFFU]} << bit;
    return entries;
  }

  const std::uint8_t* table;
};

template <class Operation>
TENLAY_LEAF void map_pairs(const map_factors& factors, const map_block& block) noexcept {
  const Operation operation(factors);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  map_rows<map_step>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    write(out, pack([&](int i) { return operation(a[i], b[i]); }));
  });
}

#define TENLAY_TIER dsp
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

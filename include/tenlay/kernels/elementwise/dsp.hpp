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

/// In the order that `add_row` loads it.
struct sum_walk {
  std::int32_t b_term, b_multiplier, b_sign_bits, b_half, b_right, a_term, multiplier, right, term;
  const std::int8_t* end;
};

/// Within int8. Twice a multiplier wraps to 2^32 less, so with the value itself as its addend, `smmlar` is the first
/// rounding. Before the second, a negative value that will be shifted loses 1.
TENLAY_NAKED void add_row(const std::int8_t* /*a*/, const std::int8_t* /*b*/, std::int8_t* /*out*/,
                          const sum_walk& /*walk*/) noexcept {
  __asm__(
      "  ldr r12, [r3, #36]\n push {r4-r11, lr}\n push {r12}\n ldm r3, {r3-r11}\n"
      "1: ldrsb r12, [r1], #1\n add r12, r3, r12, lsl #20\n smmlar r12, r12, r4, r12\n"
      "  and lr, r5, r12, asr #31\n add r12, lr\n add r12, r6\n asr r12, r7\n"
      "  ldrsb lr, [r0], #1\n add r12, r12, lr, lsl #19\n add r12, r8\n"
      "  smmlar r12, r12, r9, r12\n add r12, r12, r12, asr #31\n asr r12, r10\n add r12, r11\n"
      "  ssat r12, #8, r12, asr #1\n strb r12, [r2], #1\n"
      "  ldr lr, [sp]\n cmp r2, lr\n bne 1b\n"
      "  pop {r3-r11, pc}\n");
}
static_assert(add_headroom == 20);

TENLAY_LEAF inline bool add_usual(const map_factors& factors, const map_block& block) noexcept {
  usual_sum sum{};
  if (!is_usual(factors, sum)) return false;
  constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
  const int other = 1 - sum.halved;
  const auto twice = [](std::int32_t multiplier) {
    return static_cast<std::int32_t>(static_cast<word>(multiplier) << 1U);
  };
  const std::int32_t right = -sum.other.shift;
  const word low = in_each_byte(factors.low);
  const word high = in_each_byte(factors.high);
  for (index_t y = 0; y < block.rows; ++y) {
    std::int8_t* const out = block.out + y * block.out_stride;
    add_row(block.inputs[sum.halved] + y * block.input_strides[sum.halved],
            block.inputs[other] + y * block.input_strides[other], out,
            {-unit * factors.zero_points[other], twice(sum.other.multiplier), right == 0 ? 0 : -1,
             static_cast<std::int32_t>(word{1} << right >> 1U), right, -unit / 2 * factors.zero_points[sum.halved],
             twice(sum.output.multiplier), -sum.output.shift - 1, 2 * factors.zero_points[2] + 1, out + block.columns});
    if (factors.low == -128 && factors.high == 127) continue;
    map_rows<map_step>({{out, out}, {}, 1, block.columns, out, 0},
                       [&](const std::int8_t* from, const std::int8_t* /*same*/, std::int8_t* to) {
                         write(to, smaller_bytes(larger_bytes(read<word>(from), low), high));
                       });
  }
  return true;
}

#define TENLAY_TIER dsp
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

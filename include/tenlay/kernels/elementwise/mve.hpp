#pragma once

#include "tenlay/kernels/elementwise/scalar.hpp"
#include "tenlay/kernels/requantize/mve.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#include "tenlay/kernels/elementwise/rows.inl"
#include "tenlay/kernels/elementwise/vectors.inl"

inline constexpr index_t map_step = 4;

TENLAY_ALWAYS_INLINE byte_lanes load_bytes(const std::int8_t* from) noexcept {
  return __builtin_bit_cast(byte_lanes, vldrbq_s8(from));
}
TENLAY_ALWAYS_INLINE void store_bytes(std::int8_t* to, byte_lanes values) noexcept {
  vstrbq_s8(to, __builtin_bit_cast(int8x16_t, values));
}

struct table_reader {
  explicit table_reader(const std::uint8_t* entries) noexcept : table(entries) {}

  TENLAY_ALWAYS_INLINE byte_lanes operator()(byte_lanes indices) const noexcept {
    return __builtin_bit_cast(byte_lanes, vldrbq_gather_offset_u8(table, __builtin_bit_cast(uint8x16_t, indices)));
  }

  const std::uint8_t* table;
};

TENLAY_ALWAYS_INLINE int32x4_t as_ints(int32_lanes values) noexcept { return __builtin_bit_cast(int32x4_t, values); }

template <rounding Rule>
class lane_scaler {
 public:
  TENLAY_ALWAYS_INLINE lane_scaler(fixed_point_factor factor, rounding /*rule*/) noexcept
      : scale_(vdupq_n_s32(factor.multiplier), vdupq_n_s32(factor.shift), Rule) {}

  TENLAY_ALWAYS_INLINE map_lanes shuffled(map_lanes values) const noexcept { return (*this)(values); }
  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes values) const noexcept {
    return as_signed(scale_(as_ints(values), Rule));
  }

 private:
  scaler scale_;
};

#if !TENLAY_WITH_MVE_FLOATS
template <>
class lane_scaler<rounding::fp32> {
 public:
  lane_scaler(fixed_point_factor factor, rounding rule) noexcept : scale_(factor, rule) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes values) const noexcept {
    return map_lanes{scale_(values[0]), scale_(values[1]), scale_(values[2]), scale_(values[3])};
  }

 private:
  scalar::fp32_word scale_;
};
#endif

template <class Operation>
TENLAY_LEAF void map_pairs(const map_factors& factors, const map_block& block) noexcept {
  const Operation operation(factors);
  const int32x4_t low = vdupq_n_s32(factors.low);
  const int32x4_t high = vdupq_n_s32(factors.high);
  const std::int32_t zero_point = factors.zero_points[2];
  map_rows<map_step>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const int32x4_t values = as_ints(operation(as_signed(vldrbq_s32(a)), as_signed(vldrbq_s32(b))));
    vstrbq_s32(out, vminq_s32(vmaxq_s32(vqaddq_n_s32(values, zero_point), low), high));
  });
}

/// In the order that `add_row` loads it.
struct sum_walk {
  std::int32_t b_term, b_multiplier, b_shift, a_zero_point, multiplier, shift, zero_point, low, high;
  index_t count;
};

/// `vrshl` rounds ties upward, so a negative value that will be shifted first loses 1.
TENLAY_NAKED void add_row(const std::int8_t* /*a*/, const std::int8_t* /*b*/, std::int8_t* /*out*/,
                          const sum_walk& /*walk*/) noexcept {
  __asm__(
      "  push {r4-r11, lr}\n vpush {d8-d13}\n"
      "  ldm r3, {r3-r11, lr}\n vmov.i32 q3, #0x100000\n vdup.32 q4, r5\n vdup.32 q5, r10\n vdup.32 q6, r11\n"
      "  mov r5, #0x80000\n"
      "  dlstp.32 lr, lr\n"
      "1: vldrb.s32 q0, [r1], #4\n vmlas.s32 q0, q3, r3\n"
      "  vldrb.s32 q1, [r0], #4\n vqrdmulh.s32 q0, q0, r4\n"
      "  vand q2, q0, q4\n vshr.s32 q2, q2, #31\n vadd.i32 q0, q0, q2\n vrshl.s32 q0, q0, q4\n"
      "  vsub.i32 q1, q1, r6\n vmla.s32 q0, q1, r5\n"
      "  vqrdmulh.s32 q0, q0, r7\n vshr.s32 q2, q0, #31\n vadd.i32 q0, q0, q2\n vrshl.s32 q0, r8\n"
      "  vadd.i32 q0, q0, r9\n vmax.s32 q0, q0, q5\n vmin.s32 q0, q0, q6\n"
      "  vstrb.32 q0, [r2], #4\n"
      "  letp lr, 1b\n"
      "  vpop {d8-d13}\n pop {r4-r11, pc}\n");
}
static_assert(add_headroom == 20);

inline bool add_usual(const map_factors& factors, const map_block& block) noexcept {
  usual_sum sum{};
  if (!is_usual(factors, sum)) return false;
  const int other = 1 - sum.halved;
  const sum_walk walk{-(std::int32_t{1} << add_headroom) * factors.zero_points[other],
                      sum.other.multiplier,
                      sum.other.shift,
                      factors.zero_points[sum.halved],
                      sum.output.multiplier,
                      sum.output.shift,
                      factors.zero_points[2],
                      factors.low,
                      factors.high,
                      block.columns};
  for (index_t y = 0; y < block.rows; ++y)
    add_row(block.inputs[sum.halved] + y * block.input_strides[sum.halved],
            block.inputs[other] + y * block.input_strides[other], block.out + y * block.out_stride, walk);
  return true;
}

#define TENLAY_TIER mve
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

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

/// `vrshl` rounds ties upward, so a negative value that will be shifted first loses 1.
TENLAY_LEAF inline bool add_usual(const map_factors& factors, const map_block& block) noexcept {
  usual_sum sum{};
  if (!is_usual(factors, sum)) return false;
  constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
  const int other = 1 - sum.halved;
  const int32x4_t units = vdupq_n_s32(unit);
  const int32x4_t other_shift = vdupq_n_s32(sum.other.shift);
  const int32x4_t low = vdupq_n_s32(factors.low);
  const int32x4_t high = vdupq_n_s32(factors.high);
  for (index_t y = 0; y < block.rows; ++y) {
    const std::int8_t* a = block.inputs[sum.halved] + y * block.input_strides[sum.halved];
    const std::int8_t* b = block.inputs[other] + y * block.input_strides[other];
    std::int8_t* out = block.out + y * block.out_stride;
    __asm__ volatile(
        "  dlstp.32 lr, %[count]\n"
        "1: vldrb.s32 q0, [%[b]], #4\n vmlas.s32 q0, %q[units], %[b_term]\n"
        "  vldrb.s32 q1, [%[a]], #4\n vqrdmulh.s32 q0, q0, %[b_multiplier]\n"
        "  vand q2, q0, %q[b_shift]\n vshr.s32 q2, q2, #31\n vadd.i32 q0, q0, q2\n vrshl.s32 q0, q0, %q[b_shift]\n"
        "  vsub.i32 q1, q1, %[a_zero]\n vshl.i32 q1, q1, %[half_bits]\n vadd.i32 q0, q0, q1\n"
        "  vqrdmulh.s32 q0, q0, %[multiplier]\n vshr.s32 q2, q0, #31\n vadd.i32 q0, q0, q2\n vrshl.s32 q0, %[shift]\n"
        "  vadd.i32 q0, q0, %[zero]\n vmax.s32 q0, q0, %q[low]\n vmin.s32 q0, q0, %q[high]\n"
        "  vstrb.32 q0, [%[out]], #4\n"
        "  letp lr, 1b\n"
        : [a] "+&l"(a), [b] "+&l"(b), [out] "+&l"(out)
        : [count] "r"(block.columns), [b_term] "r"(-unit * factors.zero_points[other]),
          [b_multiplier] "r"(sum.other.multiplier), [a_zero] "r"(factors.zero_points[sum.halved]),
          [multiplier] "r"(sum.output.multiplier), [shift] "r"(sum.output.shift), [zero] "r"(factors.zero_points[2]),
          [half_bits] "i"(add_headroom - 1), [units] "w"(units), [b_shift] "w"(other_shift), [low] "w"(low),
          [high] "w"(high)
        : "q0", "q1", "q2", "lr", "memory");
  }
  return true;
}

#define TENLAY_TIER mve
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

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

#define TENLAY_TIER mve
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

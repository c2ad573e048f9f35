// For a tier that has no instruction to widen f16.

/// @param upper A value in the upper half of each lane, and zeros in the lower.
TENLAY_ALWAYS_INLINE fp32_lanes widened_f16(int32_lanes upper) noexcept {
  constexpr std::int32_t exponent_gap = (127 - 15) << 23;
  const int32_lanes rest = (upper & INT32_MAX) >> 3;
  const int32_lanes subnormal = as_signed(__builtin_convertvector(rest, fp32_lanes) * 0x1p-37F);
  const int32_lanes wide = rest >= 31 << 23 ? rest | infinity_bits : rest < 1 << 23 ? subnormal : rest + exponent_gap;
  return as_floats(wide | (upper & INT32_MIN));
}

// NaNs by their bits, for a compiler that was told that there are none. Included once in each tier's namespace and
// target region, after lanes.inl.

/// All ones where there is a NaN.
template <class Floats>
TENLAY_ALWAYS_INLINE int32_lanes nan_lanes(Floats values) noexcept {
  int32_lanes bits = as_signed(values);
  __asm__("" : "+m"(bits));  // Or the compiler sees that they came from floats.
  return (infinity_bits - (bits & INT32_MAX)) >> 31;
}

/// @param clamped `values` after steps that keep a NaN, unless the compiler may reorder their operands.
template <class Floats>
TENLAY_ALWAYS_INLINE Floats keeping_nans(Floats values, Floats clamped) noexcept {
  if (!TENLAY_FINITE_MATH) return clamped;
  const int32_lanes is_nan = nan_lanes(values);
  return __builtin_bit_cast(Floats, (as_signed(values) & is_nan) | (as_signed(clamped) & ~is_nan));
}

/// 0 where there is a NaN.
template <class Floats>
TENLAY_ALWAYS_INLINE Floats without_nans(Floats values) noexcept {
  return __builtin_bit_cast(Floats, as_signed(values) & ~nan_lanes(values));
}

// Registers as the compiler's own vectors, which have C++'s operators. Included once in each tier's namespace and
// target region, after `register_bytes`.

using int32_lanes = std::int32_t __attribute__((vector_size(register_bytes)));
using uint32_lanes = std::uint32_t __attribute__((vector_size(register_bytes)));
using fp32_lanes = float __attribute__((vector_size(register_bytes)));

template <class Register>
TENLAY_ALWAYS_INLINE int32_lanes as_signed(Register values) noexcept {
  return __builtin_bit_cast(int32_lanes, values);
}
template <class Register>
TENLAY_ALWAYS_INLINE uint32_lanes as_unsigned(Register values) noexcept {
  return __builtin_bit_cast(uint32_lanes, values);
}

TENLAY_ALWAYS_INLINE int32_lanes in_each_lane(std::int32_t value) noexcept { return int32_lanes{} + value; }
TENLAY_ALWAYS_INLINE int32_lanes smaller_lanes(int32_lanes a, int32_lanes b) noexcept { return b < a ? b : a; }
TENLAY_ALWAYS_INLINE int32_lanes larger_lanes(int32_lanes a, int32_lanes b) noexcept { return a < b ? b : a; }
TENLAY_ALWAYS_INLINE int32_lanes clamped_lanes(int32_lanes values, std::int32_t low, std::int32_t high) noexcept {
  return smaller_lanes(larger_lanes(values, in_each_lane(low)), in_each_lane(high));
}

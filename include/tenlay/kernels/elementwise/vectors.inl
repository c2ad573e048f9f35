// What every tier with vector registers gives operators.inl alike. Included after its lanes and its `upper_product`.

using map_lanes = int32_lanes;

TENLAY_ALWAYS_INLINE map_lanes upper_word(map_lanes a, map_lanes b) noexcept {
  return as_signed(upper_product(as_unsigned(a), as_unsigned(b)));
}

using byte_lanes = std::int8_t __attribute__((vector_size(register_bytes)));

TENLAY_ALWAYS_INLINE byte_lanes in_each_byte(std::int32_t value) noexcept {
  return byte_lanes{} + static_cast<std::int8_t>(value);
}
TENLAY_ALWAYS_INLINE byte_lanes larger_bytes(byte_lanes a, byte_lanes b) noexcept { return a < b ? b : a; }
TENLAY_ALWAYS_INLINE byte_lanes smaller_bytes(byte_lanes a, byte_lanes b) noexcept { return b < a ? b : a; }

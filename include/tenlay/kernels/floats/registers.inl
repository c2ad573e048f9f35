// For tiers whose `vector` has the intrinsics' own registers.

TENLAY_ALWAYS_INLINE vector::floats as_register(fp32_lanes values) noexcept {
  return __builtin_bit_cast(vector::floats, values);
}
TENLAY_ALWAYS_INLINE bool any_negative(int32_lanes words) noexcept {
  return vector::any_negative(__builtin_bit_cast(vector::ints, words));
}
TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const bf16* from) noexcept { return as_floats(vector::widen(from)); }
TENLAY_ALWAYS_INLINE void store_floats(bf16* to, fp32_lanes values) noexcept {
  vector::store_narrowed(to, as_register(values));
}

// For tiers that have a `vector`.

TENLAY_ALWAYS_INLINE int32_lanes widened(const std::int8_t* from) noexcept {
  return as_signed(vector::load_widened(from));
}
TENLAY_ALWAYS_INLINE int32_lanes load_words(const void* from) noexcept { return as_signed(vector::load(from)); }
TENLAY_ALWAYS_INLINE void store_words(void* to, int32_lanes values) noexcept {
  vector::store(to, __builtin_bit_cast(vector::ints, values));
}

#include "tenlay/kernels/lanes/generic.inl"

// The DSP extension, which treats a word as two halves or four bytes. <arm_acle.h> lacks the rotating forms.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

using word = std::uint32_t;

/// Bytes 0 and 2, and below 1 and 3, as signed halves. With `halves`, added to those.
TENLAY_ALWAYS_INLINE word even_bytes(word bytes) noexcept {
  __asm__("sxtb16 %0, %1" : "=r"(bytes) : "r"(bytes));
  return bytes;
}
TENLAY_ALWAYS_INLINE word odd_bytes(word bytes) noexcept {
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(bytes) : "r"(bytes));
  return bytes;
}
TENLAY_ALWAYS_INLINE word even_bytes(word bytes, word halves) noexcept {
  __asm__("sxtab16 %0, %1, %2" : "=r"(bytes) : "r"(halves), "r"(bytes));
  return bytes;
}
TENLAY_ALWAYS_INLINE word odd_bytes(word bytes, word halves) noexcept {
  __asm__("sxtab16 %0, %1, %2, ror #8" : "=r"(bytes) : "r"(halves), "r"(bytes));
  return bytes;
}

constexpr word in_each_byte(std::int32_t value) noexcept { return (static_cast<word>(value) & 0xFFU) * 0x1010101U; }
constexpr std::int32_t low_half(word halves) noexcept { return static_cast<std::int16_t>(halves); }
constexpr std::int32_t high_half(word halves) noexcept { return static_cast<std::int16_t>(halves >> 16U); }

/// For each signed byte, `if_so` where a >= b, and else `if_not`.
TENLAY_ALWAYS_INLINE word where_at_least(word a, word b, word if_so, word if_not) noexcept {
  word chosen;
  __asm__("ssub8 %0, %1, %2\n sel %0, %3, %4" : "=&r"(chosen) : "r"(a), "r"(b), "r"(if_so), "r"(if_not) : "cc");
  return chosen;
}
TENLAY_ALWAYS_INLINE word larger_bytes(word a, word b) noexcept { return where_at_least(a, b, a, b); }
TENLAY_ALWAYS_INLINE word smaller_bytes(word a, word b) noexcept { return where_at_least(a, b, b, a); }

TENLAY_ALWAYS_INLINE std::int32_t saturated_byte(std::int32_t value) noexcept {
  __asm__ volatile("ssat %0, #8, %1" : "=r"(value) : "r"(value));
  return value;
}

/// Four scaled values to a word of bytes: offset and clamped.
class byte_packer {
 public:
  byte_packer(std::int32_t zero_point, std::int32_t low, std::int32_t high) noexcept
      : zero_point_(zero_point), low_(in_each_byte(low)), high_(in_each_byte(high)) {}

  /// @param value value(i) gives the i-th.
  template <class Value>
  TENLAY_ALWAYS_INLINE word operator()(const Value& value) const noexcept {
    word bytes = 0;
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) bytes = bytes >> 8U | static_cast<word>(saturated_byte(value(i) + zero_point_)) << 24U;
    return smaller_bytes(larger_bytes(bytes, low_), high_);
  }

 private:
  std::int32_t zero_point_;
  word low_, high_;
};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

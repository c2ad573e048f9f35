// Scales and stores a bank's sums with the DSP extension.
#pragma once

#include "tenlay/kernels/small_conv/word_writer.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

/// In the order that `write_row` loads it.
struct row_walk {
  index_t pixel_stride;
  std::int32_t term;  // Twice the zero point, and 1 for rounding.
  const std::int32_t* multipliers;
  const std::int8_t* shifts;
  index_t pixels, channel_stride;
  const std::int8_t* shifts_end;
};

/// A shrinking bank's row, a channel at a time and within int8. Twice a multiplier wraps to 2^32 less, so with the sum
/// itself as its addend, `smmlar` is the first rounding.
TENLAY_NAKED void write_row(const row_walk& /*walk*/, const std::int32_t* /*sums*/, std::int8_t* /*out*/) noexcept {
  __asm__(
      ".macro tenlay_write place:vararg\n"
      "  ldr r0, [r3], #32\n smmlar r0, r0, r11, r0\n add r0, r0, r0, asr #31\n"
      "  asrs r0, r12\n add r0, r5\n ssat r0, #8, r0, asr #1\n strb r0, \\place\n"
      ".endm\n"
      "  push {r0, r4-r11, lr}\n"
      "  ldm r0, {r4-r10}\n str r10, [sp]\n"
      "1: ldr r11, [r6], #4\n lsl r11, #1\n ldrsb r12, [r7], #1\n mvn r12, r12\n"
      "  mov r3, r1\n mov lr, r2\n lsrs r10, r8, #1\n bcc 2f\n"
      "  tenlay_write [lr]\n add lr, r4\n cmp r10, #0\n beq 3f\n"
      "2: tenlay_write [lr]\n tenlay_write [lr, r4]\n add lr, lr, r4, lsl #1\n subs r10, #1\n bne 2b\n"
      "3: adds r1, #4\n add r2, r9\n ldr r0, [sp]\n cmp r0, r7\n bne 1b\n"
      "  pop {r0, r4-r11, pc}\n"
      ".purgem tenlay_write\n");
}

/// A whole bank's adjacent channels.
TENLAY_LEAF inline void clamp_row(const small_scaling& scaling, std::int8_t* out, index_t pixels,
                                  index_t stride) noexcept {
  const word low = in_each_byte(scaling.low);
  const word high = in_each_byte(scaling.high);
  for (index_t x = 0; x < pixels; ++x) {
    std::int8_t* const pixel = out + x * stride;
    write(pixel, smaller_bytes(larger_bytes(read<word>(pixel), low), high));
    write(pixel + 4, smaller_bytes(larger_bytes(read<word>(pixel + 4), low), high));
  }
}

TENLAY_ALWAYS_INLINE void write_bank(const small_filters& bank, const std::int32_t* sums,
                                     const small_target& out) noexcept {
  const bank_factors& factors = *bank.factors;
  const bool clamps = bank.scaling.low > -128 || bank.scaling.high < 127;
  if (factors.form != bank_form::shrinking || (clamps && (bank.count != bank_channels || out.channel_stride != 1)))
    return scalar::write_bank(bank, sums, out);
  const row_walk walk{
      out.strides.width,  2 * bank.scaling.zero_point + 1, factors.multipliers, factors.shifts, out.pixels.width,
      out.channel_stride, factors.shifts + bank.count};
  index_t row = 0;
  do {
    std::int8_t* const to = out.data + row * out.strides.height;
    write_row(walk, sums + row * walk.pixels * bank_channels, to);
    if (clamps) clamp_row(bank.scaling, to, walk.pixels, walk.pixel_stride);
  } while (++row != out.pixels.height);
}

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

// Scales and stores a bank's sums with Helium.
#pragma once

#include "tenlay/kernels/requantize/mve.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// A whole shrinking bank, to adjacent channels. Even channels and odd ones each have a register, so that narrowing
/// puts them back in order. `vrshl` rounds ties upward, so a negative value first loses 1, unless all such are clamped.
TENLAY_NAKED void write_shrinking(const std::int32_t* /*multipliers*/, const small_scaling& /*scaling*/,
                                  const std::int32_t* /*sums*/, const small_target& /*out*/) noexcept {
  __asm__(
      ".macro tenlay_write signed\n"
      "1: mov r1, r3\n dls lr, r5\n"
      "2: vld20.32 {q4, q5}, [r2]\n vld21.32 {q4, q5}, [r2]!\n vqrdmulh.s32 q4, q4, q0\n"
      "  .if \\signed\n vshr.s32 q7, q4, #31\n vadd.i32 q4, q4, q7\n .endif\n"
      "  vrshl.s32 q4, q4, q2\n vqrdmulh.s32 q5, q5, q1\n"
      "  .if \\signed\n vshr.s32 q7, q5, #31\n vadd.i32 q5, q5, q7\n vdup.16 q7, r12\n .endif\n"
      "  vqmovnb.s32 q4, q4\n vrshl.s32 q5, q5, q3\n vqmovnt.s32 q4, q5\n"
      "  vqadd.s16 q4, q4, r0\n vmax.s16 q4, q4, q6\n vmin.s16 q4, q4, q7\n"
      "  vstrb.16 q4, [r1]\n add r1, r7\n le lr, 2b\n"
      "  add r3, r6\n subs r4, #1\n bne 1b\n"
      "  vpop {d8-d15}\n pop {r4-r7, pc}\n"
      ".endm\n"
      "  push {r4-r7, lr}\n vpush {d8-d15}\n"
      "  vld20.32 {q0, q1}, [r0]\n vld21.32 {q0, q1}, [r0]\n"
      "  vldrb.s16 q2, [r0, #32]\n vrev32.16 q3, q2\n"  // A shift looks only at a lane's lowest byte.
      "  adds r1, #4\n ldm r1, {r0, r1, r12}\n"
      "  ldm r3, {r3-r7}\n vdup.16 q6, r1\n vdup.16 q7, r12\n cmp r1, r0\n blt 3f\n"
      "  tenlay_write 0\n"
      "3: tenlay_write 1\n"
      ".purgem tenlay_write\n");
}
static_assert(offsetof(bank_factors, shifts) - offsetof(bank_factors, multipliers) == 32 &&
              offsetof(small_scaling, zero_point) == 4);

/// Up to four channels from `first` on, at any stride.
template <class Scale>
TENLAY_ALWAYS_INLINE void write_lanes(const small_filters& bank, const std::int32_t* sums, const small_target& given,
                                      index_t first, const Scale& scale) noexcept {
  const small_target out = given;  // Stores of bytes could alias the original.
  const mve_pred16_t lanes = vctp32q(static_cast<std::uint32_t>(bank.count - first));
  const uint32x4_t places = uint32x4_t{0, 1, 2, 3} * static_cast<std::uint32_t>(out.channel_stride);
  const int32x4_t low = vdupq_n_s32(bank.scaling.low);
  const int32x4_t high = vdupq_n_s32(bank.scaling.high);
  const std::int32_t zero_point = bank.scaling.zero_point;
  sums += first;
  index_t row = 0;
  do {
    std::int8_t* const to = out.data + first * out.channel_stride + row * out.strides.height;
    index_t x = 0;
    do {
      const int32x4_t scaled = vqaddq_n_s32(scale(vldrwq_s32(sums)), zero_point);
      vstrbq_scatter_offset_p_s32(to + x * out.strides.width, places, vminq_s32(vmaxq_s32(scaled, low), high), lanes);
    } while (sums += bank_channels, ++x != out.pixels.width);
  } while (++row != out.pixels.height);
}

TENLAY_LEAF inline void write_narrow(const small_filters& bank, const std::int32_t* sums, const small_target& out,
                                     index_t first) noexcept {
  const rounding rule = bank.scaling.rule;
  const scaler scale(vldrwq_s32(bank.factors->multipliers + first), vldrbq_s32(bank.factors->shifts + first), rule);
  with_rule(rule, [&](rounding known) {
    write_lanes(bank, sums, out, first, [&](int32x4_t values) { return scale(values, known); });
  });
}

TENLAY_LEAF inline void write_wide(const small_filters& bank, const std::int32_t* sums, const small_target& out,
                                   index_t first) noexcept {
  const wide_scaler scale = wide_scaler_for(bank.biases == nullptr ? vdupq_n_s32(0) : vldrwq_s32(bank.biases + first),
                                            vldrwq_s32(bank.factors->multipliers + first),
                                            vldrbq_s32(bank.factors->shifts + first), bank.scaling.rule);
  write_lanes(bank, sums, out, first,
              [&](int32x4_t values) { return __builtin_bit_cast(int32x4_t, scale(as_signed(values))); });
}

TENLAY_ALWAYS_INLINE void write_bank(const small_filters& bank, const std::int32_t* sums,
                                     const small_target& out) noexcept {
  const bank_form form = bank.factors->form;
  if (form == bank_form::shrinking && bank.count == bank_channels && out.channel_stride == 1)
    return write_shrinking(bank.factors->multipliers, bank.scaling, sums, out);
  // Without floats, only the wide scaler has the fp32 rule.
  const bool is_wide = form == bank_form::wide || (bank.scaling.rule == rounding::fp32 && !TENLAY_WITH_MVE_FLOATS);
  for (index_t first = 0; first < bank.count; first += 4) (is_wide ? write_wide : write_narrow)(bank, sums, out, first);
}

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

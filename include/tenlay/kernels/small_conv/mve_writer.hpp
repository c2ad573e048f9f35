// Scales and stores a bank's sums with Helium.
#pragma once

#include "tenlay/kernels/requantize/mve.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

/// A whole shrinking bank, to adjacent channels. Even channels and odd ones each have a register, so that narrowing
/// puts them back in order. @tparam Signed Whether a negative sum can give more than the lowest output.
template <bool Signed>
TENLAY_ALWAYS_INLINE void write_row(const small_filters& bank, const std::int32_t*& sums, std::int8_t* out,
                                    index_t pixels, index_t stride) noexcept {
  const bank_factors& factors = *bank.factors;
  __asm__ volatile(
      "  vld20.32 {q0, q1}, [%[multipliers]]\n vld21.32 {q0, q1}, [%[multipliers]]\n"
      "  vldrb.s16 q2, [%[multipliers], #32]\n vrev32.16 q3, q2\n"  // A shift looks only at a lane's lowest byte.
      "  vdup.16 q6, %[low]\n vdup.16 q7, %[high]\n"
      "  dls lr, %[pixels]\n"
      "1: vld20.32 {q4, q5}, [%[sums]]\n vld21.32 {q4, q5}, [%[sums]]!\n"
      "  vqrdmulh.s32 q4, q4, q0\n"
      ".if %c[is_signed]\n vshr.s32 q7, q4, #31\n vadd.i32 q4, q4, q7\n .endif\n"  // vrshl rounds ties upward.
      "  vrshl.s32 q4, q4, q2\n vqrdmulh.s32 q5, q5, q1\n"
      ".if %c[is_signed]\n vshr.s32 q7, q5, #31\n vadd.i32 q5, q5, q7\n vdup.16 q7, %[high]\n .endif\n"
      "  vqmovnb.s32 q4, q4\n vrshl.s32 q5, q5, q3\n vqmovnt.s32 q4, q5\n"
      "  vqadd.s16 q4, q4, %[zero]\n vmax.s16 q4, q4, q6\n vmin.s16 q4, q4, q7\n"
      "  vstrb.16 q4, [%[out]]\n add %[out], %[stride]\n"
      "  le lr, 1b\n"
      : [sums] "+&r"(sums), [out] "+&l"(out)
      : [multipliers] "l"(factors.multipliers), [low] "r"(bank.scaling.low), [high] "r"(bank.scaling.high),
        [zero] "r"(bank.scaling.zero_point), [pixels] "r"(pixels), [stride] "r"(stride), [is_signed] "i"(Signed ? 1 : 0)
      : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "lr", "memory");
  static_assert(offsetof(bank_factors, shifts) - offsetof(bank_factors, multipliers) == 32);
}

template <bool Signed>
TENLAY_LEAF void write_shrinking(const small_filters& bank, const std::int32_t* sums,
                                 const small_target& out) noexcept {
  index_t row = 0;
  do {
    write_row<Signed>(bank, sums, out.data + row * out.strides.height, out.pixels.width, out.strides.width);
  } while (++row != out.pixels.height);
}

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
    return (bank.scaling.low < bank.scaling.zero_point ? write_shrinking<true> : write_shrinking<false>)(bank, sums,
                                                                                                         out);
  // Without floats, only the wide scaler has the fp32 rule.
  const bool is_wide = form == bank_form::wide || (bank.scaling.rule == rounding::fp32 && !TENLAY_WITH_MVE_FLOATS);
  for (index_t first = 0; first < bank.count; first += 4) (is_wide ? write_wide : write_narrow)(bank, sums, out, first);
}

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

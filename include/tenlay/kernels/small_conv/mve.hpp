#pragma once

#include "tenlay/kernels/requantize/mve.hpp"
#include "tenlay/kernels/small_conv/dsp.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

// The inner loops are in assembly, because g++ 12 neither predicates a loop's tail nor moves a pointer in a load.

/// What `sum_pairs` starts each pair from, in the order that it loads it.
struct pair_start {
  std::uint32_t sums[4];
  const std::int8_t* filters[2];
  index_t depth;
};

/// Two filters on each of some pairs of windows. A pair gives four sums: both filters on one window, then on the other.
/// It is not inlined, since it takes every register.
/// @param skip From where a window ends, rounded up to 16 bytes, to the one that follows it in the next pair.
TENLAY_NOINLINE inline void sum_pairs(const pair_start& start, const std::int8_t* first, const std::int8_t* second,
                                      index_t skip, int32x4_t* out,  // NOLINT(readability-non-const-parameter)
                                      const int32x4_t* end) noexcept {
  __asm__ volatile(
      "1: ldm %[start], {r0, r2, r4, r6, r8, r10, lr}\n"
      "  dlstp.8 lr, lr\n"
      "2: vldrb.8 q0, [r8], #16\n"
      "  vldrb.8 q2, [%[first]], #16\n vmlava.s8 r0, q0, q2\n"
      "  vldrb.8 q1, [r10], #16\n vmlava.s8 r2, q1, q2\n"
      "  vldrb.8 q2, [%[second]], #16\n vmlava.s8 r4, q0, q2\n vmlava.s8 r6, q1, q2\n"
      "  letp lr, 2b\n"
      "  stm %[out]!, {r0, r2, r4, r6}\n"
      "  add %[first], %[skip]\n add %[second], %[skip]\n"
      "  cmp %[end], %[out]\n bne 1b\n"
      : [first] "+&r"(first), [second] "+&r"(second), [out] "+&r"(out)
      : [start] "r"(&start), [skip] "r"(skip), [end] "r"(end)
      : "r0", "r2", "r4", "r6", "r8", "r10", "lr", "q0", "q1", "q2", "cc", "memory");
}

TENLAY_ALWAYS_INLINE std::uint32_t sum_of(const std::int8_t* weights, index_t depth) noexcept {
  std::uint32_t sum = 0;
  __asm__ volatile(
      "  dlstp.8 lr, %[depth]\n"
      "1: vldrb.8 q0, [%[weights]], #16\n vaddva.s8 %[sum], q0\n"
      "  letp lr, 1b\n"
      : [sum] "+&Te"(sum), [weights] "+&r"(weights)
      : [depth] "r"(depth)
      : "q0", "lr", "memory");
  return sum;
}

/// Without floats, only the wide scaler has the fp32 rule.
inline bool scales_wide(const channel_factors* factors, index_t count, const small_scaling& scaling) noexcept {
  if (scaling.rule == rounding::fp32 && !TENLAY_WITH_MVE_FLOATS) return true;
  return !scaling.all_narrow && has_wide(factors, count, scaling, 0);
}

inline constexpr uint32x4_t pair_channels{0, 1, 0, 1};

/// Scales and stores what `sum_pairs` gave. @param stride From a pair's first output to its second.
TENLAY_LEAF inline void write_pairs(const filter_block& block, const small_scaling& scaling, int32x4_t* sums,
                                    index_t pairs, std::int8_t* out, index_t stride) noexcept {
  const uint32x4_t factors = pair_channels * sizeof(channel_factors);
  const scaler scale(vldrwq_gather_offset_s32(&block.factors->multiplier, factors),
                     vldrwq_gather_offset_s32(&block.factors->shift, factors), scaling.rule);
  const uint32x4_t places = pair_channels * static_cast<std::uint32_t>(block.out_channel_stride) +
                            uint32x4_t{0, 0, 1, 1} * static_cast<std::uint32_t>(stride);
  const int32x4_t low = vdupq_n_s32(scaling.low);
  const int32x4_t high = vdupq_n_s32(scaling.high);
  const std::int32_t zero_point = scaling.output_zero_point;
  with_form(form_for(scaling.rule, larger(block.factors[0].shift, block.factors[1].shift)), [&](scaling_form form) {
    index_t pair = 0;
    do {
      const int32x4_t scaled = vaddq_n_s32(scale(sums[pair], form), zero_point);
      vstrbq_scatter_offset_s32(out + 2 * pair * stride, places, vminq_s32(vmaxq_s32(scaled, low), high));
    } while (++pair != pairs);
  });
}

/// Once they are scaled, the sums are written under a factor of 1.
TENLAY_NOINLINE inline void write_wide_pairs(const filter_block& block, const small_scaling& scaling, int32x4_t* sums,
                                             index_t pairs, std::int8_t* out, index_t stride) noexcept {
  scale_wide(sums, pairs, block.factors, pair_channels * sizeof(channel_factors), scaling.rule);
  filter_block unscaled = block;
  unscaled.factors[0] = unscaled.factors[1] = unit_factors;
  small_scaling in_integers = scaling;
  in_integers.rule = rounding::single_rounding;
  write_pairs(unscaled, in_integers, sums, pairs, out, stride);
}

/// Takes off what the sums gained from the weights' zero point.
TENLAY_NOINLINE inline void take_offsets(const std::int8_t* window, index_t pitch, index_t depth,
                                         const small_scaling& scaling, int32x4_t* sums, index_t pairs) noexcept {
  const auto zeros = static_cast<std::uint32_t>(depth * scaling.input_zero_point);
  for (index_t pair = 0; pair < pairs; ++pair, window += 2 * pitch) {
    const std::uint32_t first = sum_of(window, depth) - zeros;
    const std::uint32_t second = sum_of(window + pitch, depth) - zeros;
    const uint32x4_t excess =
        uint32x4_t{first, first, second, second} * static_cast<std::uint32_t>(scaling.weight_zero_point);
    sums[pair] = vsubq_s32(sums[pair], vreinterpretq_s32_u32(excess));
  }
}

/// An odd last window is paired with itself.
inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  constexpr index_t most_pairs = 32;
  const window_list& windows = block.windows;
  pair_start start;
  start.depth = windows.depth;
  for (int c = 0; c < 2; ++c) {
    start.filters[c] = block.weights + c * block.weight_stride;
    start.sums[c] = start.sums[c + 2] =
        static_cast<std::uint32_t>(block.factors[c].bias) -
        sum_of(start.filters[c], windows.depth) * static_cast<std::uint32_t>(scaling.input_zero_point);
  }

  const bool wide = scales_wide(block.factors, 2, scaling);
  int32x4_t sums[most_pairs];
  for (index_t p = 0; p < windows.count;) {
    const index_t others = p + 1 < windows.count ? 1 : 0;
    const index_t pairs = clamped<index_t>((windows.count - p) / 2, 1, most_pairs);
    const std::int8_t* const first = windows.first + p * windows.pitch;
    sum_pairs(start, first, first + others * windows.pitch, 2 * windows.pitch - ((windows.depth + 15) & ~15), sums,
              sums + pairs);
    if (scaling.weight_zero_point != 0)
      take_offsets(first, others * windows.pitch, windows.depth, scaling, sums, pairs);
    (wide ? write_wide_pairs : write_pairs)(block, scaling, sums, pairs, block.out + p * block.out_stride,
                                            others * block.out_stride);
    p += 2 * pairs;
  }
}

/// The sums are of channels 0 to 7, the even ones and the odd, and then likewise of 8 to 15.
TENLAY_ALWAYS_INLINE void add_window(int32x4_t (&sums)[4], const std::int8_t* tap, const std::int8_t* weights,
                                     scalar::tap_walk walk) noexcept {
  __asm__ volatile(
      "1: wls lr, %[columns], 3f\n"
      "2: vldrb.s16 q0, [%[tap]]\n vsub.i16 q0, q0, %[zero]\n vldrh.16 q1, [%[weights]], #16\n"
      "  vmullb.s16 q2, q0, q1\n vadd.i32 %q[a], %q[a], q2\n"
      "  vmullt.s16 q2, q0, q1\n vadd.i32 %q[b], %q[b], q2\n"
      "  vldrb.s16 q0, [%[tap], #8]\n vsub.i16 q0, q0, %[zero]\n vldrh.16 q1, [%[weights]], #16\n"
      "  vmullb.s16 q2, q0, q1\n vadd.i32 %q[c], %q[c], q2\n"
      "  vmullt.s16 q2, q0, q1\n vadd.i32 %q[d], %q[d], q2\n"
      "  add %[tap], %[step]\n"
      "  le lr, 2b\n"
      "  add %[tap], %[input_skip]\n add %[weights], %[weight_skip]\n"
      "  subs %[rows], #1\n bne 1b\n"
      "3:\n"
      : [a] "+w"(sums[0]), [b] "+w"(sums[1]), [c] "+w"(sums[2]), [d] "+w"(sums[3]), [tap] "+&l"(tap),
        [weights] "+&l"(weights), [rows] "+&r"(walk.rows)
      : [step] "r"(walk.step), [columns] "r"(walk.columns), [zero] "r"(walk.zero_point),
        [input_skip] "r"(walk.input_skip), [weight_skip] "r"(walk.weight_skip)
      : "q0", "q1", "q2", "lr", "cc", "memory");
}

/// The constants of 16 channels. They stay in memory, since the sums need the registers.
class depthwise_channels {
 public:
  depthwise_channels(const depthwise_block& block, const small_scaling& scaling) noexcept
      : low_(vdupq_n_s16(static_cast<std::int16_t>(scaling.low))),
        high_(vdupq_n_s16(static_cast<std::int16_t>(scaling.high))),
        walk_(scalar::walk_of(block, 16, scaling.input_zero_point)),
        weights_(block.weights),
        factors_(block.factors),
        zero_point_(static_cast<std::int16_t>(scaling.output_zero_point)),
        rule_(scaling.rule) {
    std::int32_t highest_shift = lowest_shift;
    for (int i = 0; i < 4; ++i) {
      const channel_factors& first = first_of(i);
      biases_[i] = vldrwq_gather_offset_s32(&first.bias, every_other);
      const int32x4_t shifts = vldrwq_gather_offset_s32(&first.shift, every_other);
      scalers_[i] = scaler(vldrwq_gather_offset_s32(&first.multiplier, every_other), shifts, scaling.rule);
      highest_shift = vmaxvq_s32(highest_shift, shifts);
    }
    form_ = form_for(scaling.rule, highest_shift);
  }

  TENLAY_LEAF void narrow(const std::int8_t* window, std::int8_t* out) const noexcept {
    int32x4_t sums[4] = {biases_[0], biases_[1], biases_[2], biases_[3]};
    add_window(sums, window, weights_, walk_);
    with_form(form_, [&](scaling_form form) {
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) sums[i] = scalers_[i](sums[i], form);
    });
    store(out, sums);
  }

  TENLAY_NOINLINE void wide(const std::int8_t* window, std::int8_t* out) const noexcept {
    int32x4_t sums[4] = {biases_[0], biases_[1], biases_[2], biases_[3]};
    add_window(sums, window, weights_, walk_);
    for (int i = 0; i < 4; ++i) scale_wide(sums + i, 1, &first_of(i), every_other, rule_);
    store(out, sums);
  }

 private:
  static constexpr uint32x4_t every_other = uint32x4_t{0, 2, 4, 6} * sizeof(channel_factors);

  const channel_factors& first_of(int sum) const noexcept { return factors_[sum / 2 * 8 + sum % 2]; }

  TENLAY_ALWAYS_INLINE void store(std::int8_t* out, const int32x4_t (&sums)[4]) const noexcept {
    TENLAY_UNROLL
    for (index_t half = 0; half < 2; ++half) {
      const int32x4_t even = sums[2 * half];
      const int16x8_t words = vqmovntq_s32(vqmovnbq_s32(vreinterpretq_s16_s32(even), even), sums[2 * half + 1]);
      vstrbq_s16(out + 8 * half, vminq_s16(vmaxq_s16(vqaddq_n_s16(words, zero_point_), low_), high_));
    }
  }

  int32x4_t biases_[4];
  scaler scalers_[4];
  int16x8_t low_, high_;
  scalar::tap_walk walk_;
  const std::int8_t* weights_;
  const channel_factors* factors_;
  std::int16_t zero_point_;
  rounding rule_;
  scaling_form form_;
};

inline void widen_taps(std::int8_t* weights, index_t count, std::int32_t zero_point) noexcept {
  for (index_t i = 0; i < count; i += 8)
    vstrbq_s8(weights + 2 * i, vreinterpretq_s8_s16(vsubq_n_s16(vldrbq_s16(weights + count + i),
                                                                static_cast<std::int16_t>(zero_point))));
}

inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  scalar::for_each_window(block, depthwise_channels(block, scaling), scales_wide(block.factors, 16, scaling));
}

inline constexpr small_conv_kernel small_dense{"conv_s8_mve", isa::mve, conv_kind::dense, 2,      nullptr,
                                               filter,        nullptr,  nullptr,          nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_mve", isa::mve, conv_kind::depthwise, 16, &dsp::small_depthwise, nullptr, nullptr,
    widen_taps,         depthwise};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

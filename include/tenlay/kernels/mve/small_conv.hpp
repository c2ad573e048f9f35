#pragma once

#include "tenlay/kernels/dsp/small_conv.hpp"
#include "tenlay/kernels/mve/requantize.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

// The inner loops are in assembly, because g++ 12 neither predicates a loop's tail nor moves a pointer in a load.

/// start + the dot product of the weights with each of four windows. The sums may wrap on the way; the true ones fit.
TENLAY_ALWAYS_INLINE int32x4_t four_dots(const std::int8_t* window, index_t pitch, const std::int8_t* weights,
                                         index_t depth, std::int32_t start) noexcept {
  std::int32_t sums[4] = {start, start, start, start};
  const std::int8_t* others[3] = {window + pitch, window + 2 * pitch, window + 3 * pitch};
  int32x4_t lanes;
  __asm__ volatile(
      "  dlstp.8 lr, %[depth]\n"
      "1: vldrb.8 q0, [%[weights]], #16\n"
      "  vldrb.8 q1, [%[a]], #16\n vmlava.s8 %[sa], q0, q1\n"
      "  vldrb.8 q1, [%[b]], #16\n vmlava.s8 %[sb], q0, q1\n"
      "  vldrb.8 q1, [%[c]], #16\n vmlava.s8 %[sc], q0, q1\n"
      "  vldrb.8 q1, [%[d]], #16\n vmlava.s8 %[sd], q0, q1\n"
      "  letp lr, 1b\n"
      "  vmov %q[lanes][2], %q[lanes][0], %[sa], %[sc]\n"
      "  vmov %q[lanes][3], %q[lanes][1], %[sb], %[sd]\n"
      : [lanes] "=w"(lanes), [sa] "+&Te"(sums[0]), [sb] "+&Te"(sums[1]), [sc] "+&Te"(sums[2]), [sd] "+&Te"(sums[3]),
        [a] "+&r"(window), [b] "+&r"(others[0]), [c] "+&r"(others[1]), [d] "+&r"(others[2]), [weights] "+&r"(weights)
      : [depth] "r"(depth)
      : "q0", "q1", "lr", "memory");
  return lanes;
}

/// The dot product of the weights with one window.
TENLAY_ALWAYS_INLINE std::uint32_t one_dot(const std::int8_t* window, const std::int8_t* weights,
                                           index_t depth) noexcept {
  std::uint32_t sum = 0;
  __asm__ volatile(
      "  dlstp.8 lr, %[depth]\n"
      "1: vldrb.8 q0, [%[weights]], #16\n"
      "  vldrb.8 q1, [%[window]], #16\n vmlava.s8 %[sum], q0, q1\n"
      "  letp lr, 1b\n"
      : [sum] "+&Te"(sum), [window] "+&r"(window), [weights] "+&r"(weights)
      : [depth] "r"(depth)
      : "q0", "q1", "lr", "memory");
  return sum;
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

/// The lanes of a register are four pixels.
template <rounding Rule>
TENLAY_NOINLINE void filter_with(const filter_block& block, const small_scaling& scaling) noexcept {
  const window_list windows = block.windows;
  const std::uint32_t start =
      static_cast<std::uint32_t>(block.factors.bias) -
      sum_of(block.weights, windows.depth) * static_cast<std::uint32_t>(scaling.input_zero_point);
  const scaler<Rule> scale(vdupq_n_s32(block.factors.multiplier), vdupq_n_s32(block.factors.shift));
  const int32x4_t low = vdupq_n_s32(scaling.low);
  const int32x4_t high = vdupq_n_s32(scaling.high);
  const auto finished = [&](int32x4_t sums) {
    return vminq_s32(vmaxq_s32(vaddq_n_s32(scale(sums), scaling.output_zero_point), low), high);
  };

  const index_t tiled = windows.count & ~(small_tile_pixels - 1);
  const auto stride = static_cast<std::uint32_t>(block.out_stride);
  uint32x4_t places = uint32x4_t{0, 1, 2, 3} * stride;
  for (index_t p = 0; p != tiled; p += small_tile_pixels, places = vaddq_n_u32(places, 4 * stride)) {
    const int32x4_t sums = four_dots(windows.first + p * windows.pitch, windows.pitch, block.weights, windows.depth,
                                     static_cast<std::int32_t>(start));
    vstrbq_scatter_offset_s32(block.out, places, finished(sums));
  }
  for (index_t p = tiled; p < windows.count; ++p) {
    const std::uint32_t sum = start + one_dot(windows.first + p * windows.pitch, block.weights, windows.depth);
    block.out[p * block.out_stride] =
        static_cast<std::int8_t>(finished(vdupq_n_s32(static_cast<std::int32_t>(sum)))[0]);
  }
}

/// Adds one row of taps. The sums are of channels 0 to 7, the even ones and the odd, and then likewise of 8 to 15.
TENLAY_ALWAYS_INLINE void add_taps(int32x4_t (&sums)[4], const std::int8_t* tap, index_t step,
                                   const std::int8_t* weights, index_t count, std::int32_t zero_point) noexcept {
  __asm__ volatile(
      "  dls lr, %[count]\n"
      "1: vldrb.s16 q0, [%[tap]]\n vsub.i16 q0, q0, %[zero]\n vldrb.s16 q1, [%[weights]], #8\n"
      "  vmullb.s16 q2, q0, q1\n vadd.i32 %q[a], %q[a], q2\n"
      "  vmullt.s16 q2, q0, q1\n vadd.i32 %q[b], %q[b], q2\n"
      "  vldrb.s16 q0, [%[tap], #8]\n vsub.i16 q0, q0, %[zero]\n vldrb.s16 q1, [%[weights]], #8\n"
      "  vmullb.s16 q2, q0, q1\n vadd.i32 %q[c], %q[c], q2\n"
      "  vmullt.s16 q2, q0, q1\n vadd.i32 %q[d], %q[d], q2\n"
      "  add %[tap], %[step]\n"
      "  le lr, 1b\n"
      : [a] "+w"(sums[0]), [b] "+w"(sums[1]), [c] "+w"(sums[2]), [d] "+w"(sums[3]), [tap] "+&l"(tap),
        [weights] "+&l"(weights)
      : [step] "r"(step), [count] "r"(count), [zero] "r"(zero_point)
      : "q0", "q1", "q2", "lr", "memory");
}

template <rounding Rule>
TENLAY_NOINLINE void depthwise_with(const depthwise_block& given, const small_scaling& scaling) noexcept {
  const depthwise_block block = given;  // Stores of bytes could alias the original.
  int32x4_t biases[4];
  scaler<Rule> scalers[4];
  const uint32x4_t every_other = uint32x4_t{0, 2, 4, 6} * sizeof(channel_factors);
  for (int i = 0; i < 4; ++i) {
    const channel_factors& first = block.factors[i / 2 * 8 + i % 2];
    biases[i] = vldrwq_gather_offset_s32(&first.bias, every_other);
    scalers[i] = scaler<Rule>(vldrwq_gather_offset_s32(&first.multiplier, every_other),
                              vldrwq_gather_offset_s32(&first.shift, every_other));
  }
  const int16x8_t offset = vdupq_n_s16(static_cast<std::int16_t>(scaling.output_zero_point));
  const int16x8_t low = vdupq_n_s16(static_cast<std::int16_t>(scaling.low));
  const int16x8_t high = vdupq_n_s16(static_cast<std::int16_t>(scaling.high));
  const std::int32_t zero_point = scaling.input_zero_point;

  scalar::for_each_window(block, [&](const std::int8_t* row, std::int8_t* out) {
    int32x4_t sums[4] = {biases[0], biases[1], biases[2], biases[3]};
    const std::int8_t* weights = block.weights;
    for (index_t y = block.taps.height; y > 0; --y, row += block.tap_strides.height, weights += block.weight_row_stride)
      add_taps(sums, row, block.tap_strides.width, weights, block.taps.width, zero_point);
    TENLAY_UNROLL
    for (index_t half = 0; half < 2; ++half) {
      const int32x4_t even = scalers[2 * half](sums[2 * half]);
      const int16x8_t words =
          vqmovntq_s32(vqmovnbq_s32(vreinterpretq_s16_s32(even), even), scalers[2 * half + 1](sums[2 * half + 1]));
      vstrbq_s16(out + 8 * half, vminq_s16(vmaxq_s16(vqaddq_s16(words, offset), low), high));
    }
  });
}

inline bool scales(const small_scaling& scaling) noexcept {
  return scaling.fits_words && (TENLAY_WITH_MVE_FLOATS || scaling.rule != rounding::fp32);
}

/// Calls body(the rule as a constant). @pre `scales`.
template <class Body>
TENLAY_ALWAYS_INLINE void with_rule(rounding rule, const Body& body) noexcept {
#if TENLAY_WITH_MVE_FLOATS
  if (rule == rounding::fp32) return body(std::integral_constant<rounding, rounding::fp32>());
#endif
  if (rule == rounding::single_rounding) return body(std::integral_constant<rounding, rounding::single_rounding>());
  body(std::integral_constant<rounding, rounding::double_rounding>());
}

inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  with_rule(scaling.rule, [&](auto rule) { filter_with<decltype(rule)::value>(block, scaling); });
}

inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  with_rule(scaling.rule, [&](auto rule) { depthwise_with<decltype(rule)::value>(block, scaling); });
}

inline constexpr small_conv_kernel small_dense{"conv_s8_mve",        isa::mve, conv_kind::dense, 1,      scales,
                                               &scalar::small_dense, filter,   nullptr,          nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_mve", isa::mve, conv_kind::depthwise, 16, scales, &dsp::small_depthwise, nullptr, nullptr, depthwise};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

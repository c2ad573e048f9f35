#pragma once

#include "tenlay/kernels/dsp/words.hpp"
#include "tenlay/kernels/scalar/small_conv.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

/// The last 1 to 3 bytes of a run, and zeros.
inline word partial_word(const std::int8_t* from, index_t count) noexcept {
  word bytes = 0;
  while (--count >= 0) bytes = bytes << 8U | static_cast<std::uint8_t>(from[count]);
  return bytes;
}

/// Each four values become two words, the even ones and the odd, less the zero point. The windows of a whole tile take
/// turns, so that one pointer reads them all.
TENLAY_LEAF inline void widen(const window_list& windows, std::int32_t zero_point, std::int8_t* out) noexcept {
  const word offsets = in_both_halves(-zero_point);
  const index_t depth = windows.depth;
  const bool whole = windows.count == small_tile_pixels;
  const index_t step = whole ? 8 * small_tile_pixels : 8;
  for (index_t p = 0; p < windows.count; ++p) {
    const std::int8_t* from = windows.first + p * windows.pitch;
    std::int8_t* const to = out + p * (whole ? 8 : widened_bytes(depth).value());
    index_t at = 0;
    const auto put = [&](word bytes) {
      write(to + at, even_bytes(bytes, offsets));
      write(to + at + 4, odd_bytes(bytes, offsets));
    };
    for (const std::int8_t* const end = from + (depth & ~3); from != end; from += 4, at += step) put(read<word>(from));
    if (depth % 4 != 0) put(partial_word(from, depth % 4));
  }
}

template <int Pixels>
TENLAY_ALWAYS_INLINE void add_four(std::int32_t (&sums)[Pixels], const std::int8_t*& widened, word weights) noexcept {
  const word even = even_bytes(weights);
  const word odd = odd_bytes(weights);
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) {
    word first;
    word second;
    __asm__ volatile("ldrd %0, %1, [%2], #8" : "=&r"(first), "=&r"(second), "+r"(widened) : : "memory");
    sums[p] = add_products(add_products(sums[p], first, even), second, odd);
  }
}

/// A function of its own, because the loop needs every register.
template <int Pixels>
TENLAY_LEAF const std::int8_t* sum_tile(const std::int8_t* widened, const filter_block& block,
                                        std::int32_t* out) noexcept {
  std::int32_t sums[Pixels];
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) sums[p] = block.factors->bias;
  const std::int8_t* weights = block.weights;
  const index_t depth = block.windows.depth;
  for (const std::int8_t* const end = weights + (depth & ~7); weights != end; weights += 8) {
    add_four(sums, widened, read<word>(weights));
    add_four(sums, widened, read<word>(weights + 4));
  }
  for (index_t left = depth & 7; left > 0; left -= 4, weights += 4)
    add_four(sums, widened, left >= 4 ? read<word>(weights) : partial_word(weights, left));
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) out[p] = sums[p];
  return widened;
}

template <class Scaler>
TENLAY_LEAF void filter_with(const filter_block& block, const small_scaling& scaling) noexcept {
  const Scaler scale({block.factors->multiplier, block.factors->shift}, scaling.rule);
  const byte_packer pack(scaling.output_zero_point, scaling.low, scaling.high);
  const index_t stride = block.out_stride;
  const std::int8_t* widened = block.windows.first;
  std::int32_t sums[small_tile_pixels] = {};
  for (index_t p = 0; p < block.windows.count;) {
    const bool whole = p + small_tile_pixels <= block.windows.count;
    widened = whole ? sum_tile<small_tile_pixels>(widened, block, sums) : sum_tile<1>(widened, block, sums);
    const word bytes = pack([&](int i) { return scale(sums[i]); });
    std::int8_t* const out = block.out + p * stride;
    TENLAY_UNROLL
    for (int i = 0; i < small_tile_pixels; ++i) {
      if (i == 0 || whole) out[i * stride] = static_cast<std::int8_t>(bytes >> (8 * i));
    }
    p += whole ? small_tile_pixels : 1;
  }
}

inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  if (scalar::scales_in_words(scaling)) return filter_with<scalar::word_scaler>(block, scaling);
  filter_with<scalar::exact_scaler>(block, scaling);
}

/// Four channels of one window.
TENLAY_LEAF inline void sum_window(const std::int8_t* window, const depthwise_block& block, word offsets,
                                   std::int32_t* out) noexcept {
  std::int32_t sums[4] = {block.factors[0].bias, block.factors[1].bias, block.factors[2].bias, block.factors[3].bias};
  const auto add_pair = [&sums](int first, word inputs, word weights) {
    __asm__ volatile("smlabb %0, %2, %3, %0\n smlatt %1, %2, %3, %1"
                     : "+&r"(sums[first]), "+r"(sums[first + 2])
                     : "r"(inputs), "r"(weights));
  };
  const index_t step = block.tap_strides.width;
  for (index_t y = 0; y < block.taps.height; ++y) {
    const std::int8_t* tap = window + y * block.tap_strides.height;
    const std::int8_t* weights = block.weights + y * block.weight_row_stride;
    const std::int8_t* const end = weights + 4 * block.taps.width;
    do {
      const word inputs = read<word>(tap);
      const word factors = read<word>(weights);
      add_pair(0, even_bytes(inputs, offsets), even_bytes(factors));
      add_pair(1, odd_bytes(inputs, offsets), odd_bytes(factors));
      tap += step;
    } while ((weights += 4) != end);
  }
  TENLAY_UNROLL
  for (int c = 0; c < 4; ++c) out[c] = sums[c];
}

TENLAY_LEAF inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  scalar::word_scaler scalers[4];
  for (int c = 0; c < 4; ++c) scalers[c] = {{block.factors[c].multiplier, block.factors[c].shift}, scaling.rule};
  const byte_packer pack(scaling.output_zero_point, scaling.low, scaling.high);
  const word offsets = in_both_halves(-scaling.input_zero_point);
  scalar::for_each_window(block, [&](const std::int8_t* window, std::int8_t* out) {
    std::int32_t sums[4];
    sum_window(window, block, offsets, sums);
    write(out, pack([&](int c) { return scalers[c](sums[c]); }));
  });
}

inline constexpr small_conv_kernel small_dense{"conv_s8_dsp", isa::dsp, conv_kind::dense, 1, nullptr, nullptr,
                                               filter,        widen,    nullptr};
inline constexpr small_conv_kernel small_depthwise{"depthwise_s8_dsp",
                                                   isa::dsp,
                                                   conv_kind::depthwise,
                                                   4,
                                                   scalar::scales_in_words,
                                                   &scalar::small_depthwise,
                                                   nullptr,
                                                   nullptr,
                                                   depthwise};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

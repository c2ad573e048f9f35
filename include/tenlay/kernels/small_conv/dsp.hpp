#pragma once

#include "tenlay/kernels/small_conv/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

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

/// The sums of [out, end), from tiles of this many windows. A function of its own, because it needs every register.
/// @return Where the next windows start.
template <int Pixels>
TENLAY_LEAF const std::int8_t* sum_tiles(const std::int8_t* widened, const filter_block& block, std::int32_t* out,
                                         const std::int32_t* end) noexcept {
  const index_t depth = block.windows.depth;
  for (; out != end; out += Pixels) {
    std::int32_t sums[Pixels];
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) sums[p] = block.factors->bias;
    const std::int8_t* weights = block.weights;
    for (const std::int8_t* const last = weights + (depth & ~7); weights != last; weights += 8) {
      add_four(sums, widened, read<word>(weights));
      add_four(sums, widened, read<word>(weights + 4));
    }
    for (index_t left = depth & 7; left > 0; left -= 4, weights += 4)
      add_four(sums, widened, left >= 4 ? read<word>(weights) : partial_word(weights, left));
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) out[p] = sums[p];
  }
  return widened;
}

/// Takes off what the sums gained from the weights' zero point.
TENLAY_NOINLINE inline void take_offsets(const std::int8_t* widened, index_t depth, std::int32_t zero_point,
                                         std::int32_t* sums, index_t count) noexcept {
  const word weights = in_both_halves(-zero_point);
  const index_t pitch = widened_bytes(depth).value();
  for (index_t p = 0; p < count; ++p) {
    const index_t in_tile = p < (count & ~(small_tile_pixels - 1)) ? small_tile_pixels : 1;
    const std::int8_t* from = widened + (p - p % in_tile) * pitch + 8 * (p % in_tile);
    for (index_t left = depth; left > 0; left -= 4, from += 8 * in_tile) {
      // Values 0 and 2 are in the first word. Those past the depth are not zeros.
      sums[p] = add_products(sums[p], read<word>(from), left > 2 ? weights : weights & 0xFFFFU);
      if (left > 1) sums[p] = add_products(sums[p], read<word>(from + 4), left > 3 ? weights : weights & 0xFFFFU);
    }
  }
}

/// With no clamp but that of int8, one instruction does it.
template <class Scaler, bool Clamps>
TENLAY_LEAF void write_sums(const filter_block& block, const small_scaling& given, const std::int32_t* sums,
                            index_t count, std::int8_t* out) noexcept {
  const small_scaling scaling = given;  // Stores of bytes could alias the original.
  const Scaler scale(*block.factors, scaling.rule);
  const index_t stride = block.out_stride;
  for (index_t p = 0; p != count; ++p) {
    const std::int32_t value = scale(sums[p]) + scaling.output_zero_point;
    out[p * stride] =
        static_cast<std::int8_t>(Clamps ? clamped(value, scaling.low, scaling.high) : saturated_byte(value));
  }
}

inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  constexpr index_t most_pixels = 32;
  const bool clamps = scaling.low > -128 || scaling.high < 127;
  const auto write_with = !scalar::scales_in_words(block.factors, 1, scaling)
                              ? write_sums<scalar::wide_word_scaler, true>
                          : clamps ? write_sums<scalar::word_scaler, true>
                                   : write_sums<scalar::word_scaler, false>;
  std::int32_t sums[most_pixels];
  const std::int8_t* widened = block.windows.first;
  for (index_t p = 0; p < block.windows.count; p += most_pixels) {
    const index_t count = smaller(most_pixels, block.windows.count - p);
    const index_t tiled = count & ~(small_tile_pixels - 1);
    const std::int8_t* const first = widened;
    widened = sum_tiles<small_tile_pixels>(widened, block, sums, sums + tiled);
    if (tiled < count) sum_tiles<1>(widened, block, sums + tiled, sums + count);
    if (scaling.weight_zero_point != 0)
      take_offsets(first, block.windows.depth, scaling.weight_zero_point, sums, count);
    write_with(block, scaling, sums, count, block.out + p * block.out_stride);
  }
}

/// The constants of four channels.
class depthwise_channels {
 public:
  depthwise_channels(const depthwise_block& block, const small_scaling& scaling, bool is_wide) noexcept
      : pack_(scaling.output_zero_point, scaling.low, scaling.high),
        walk_(scalar::walk_of(block, 4, scaling.input_zero_point)),
        weights_(block.weights),
        weights_end_(block.weights + block.taps.height * block.weight_row_stride),
        offsets_(in_both_halves(-scaling.input_zero_point)) {
    for (int c = 0; c < 4; ++c) {
      biases_[c] = block.factors[c].bias;
      scalers_[c] = {block.factors[c], scaling.rule};
    }
    for (int c = 0; is_wide && c < 4; ++c) wide_scalers_[c] = {block.factors[c], scaling.rule};
  }

  TENLAY_LEAF void narrow(const std::int8_t* window, std::int8_t* out) const noexcept {
    std::int32_t sums[4] = {biases_[0], biases_[1], biases_[2], biases_[3]};
    add_window(sums, window);
    write(out, pack_([&](int c) { return scalers_[c](sums[c]); }));
  }

  TENLAY_NOINLINE void wide(const std::int8_t* window, std::int8_t* out) const noexcept {
    std::int32_t sums[4] = {biases_[0], biases_[1], biases_[2], biases_[3]};
    add_window(sums, window);
    write(out, pack_([&](int c) { return wide_scalers_[c](sums[c]); }));
  }

 private:
  TENLAY_ALWAYS_INLINE void add_window(std::int32_t (&sums)[4], const std::int8_t* tap) const noexcept {
    const auto add_pair = [&sums](int first, word inputs, word weights) {
      __asm__ volatile("smlabb %0, %2, %3, %0\n smlatt %1, %2, %3, %1"
                       : "+&r"(sums[first]), "+r"(sums[first + 2])
                       : "r"(inputs), "r"(weights));
    };
    const word offsets = offsets_;
    const index_t step = walk_.step;
    for (const std::int8_t* weights = weights_; weights != weights_end_;
         weights += walk_.weight_skip, tap += walk_.input_skip) {
      const std::int8_t* const end = weights + 8 * walk_.columns;
      do {
        const word inputs = read<word>(tap);
        add_pair(0, even_bytes(inputs, offsets), read<word>(weights));
        add_pair(1, odd_bytes(inputs, offsets), read<word>(weights + 4));
        tap += step;
      } while ((weights += 8) != end);
      __asm__("" ::: "memory");  // No register is free, so reading the members again is cheaper than spilling them.
    }
  }

  std::int32_t biases_[4];
  scalar::word_scaler scalers_[4];
  byte_packer pack_;
  scalar::tap_walk walk_;
  const std::int8_t *weights_, *weights_end_;
  word offsets_;
  scalar::wide_word_scaler wide_scalers_[4];
};

/// The even channels of a tap, and then the odd ones.
inline void widen_taps(std::int8_t* weights, index_t count, std::int32_t zero_point) noexcept {
  for (index_t i = 0; i < count; i += 4) {
    const word bytes = read<word>(weights + count + i);
    write(weights + 2 * i, even_bytes(bytes, in_both_halves(-zero_point)));
    write(weights + 2 * i + 4, odd_bytes(bytes, in_both_halves(-zero_point)));
  }
}

inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  const bool wide = !scalar::scales_in_words(block.factors, 4, scaling);
  scalar::for_each_window(block, depthwise_channels(block, scaling, wide), wide);
}

inline constexpr small_conv_kernel small_dense{"conv_s8_dsp", isa::dsp, conv_kind::dense, 1,      nullptr,
                                               filter,        widen,    nullptr,          nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_dsp", isa::dsp, conv_kind::depthwise, 4, &scalar::small_depthwise, nullptr, nullptr,
    widen_taps,         depthwise};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

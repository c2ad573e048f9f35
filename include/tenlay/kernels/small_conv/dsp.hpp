#pragma once

#include "tenlay/kernels/small_conv/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/kernels/small_conv/word_writer.inl"

using scalar::take_excesses;

inline std::uint32_t total(const std::int8_t* values, index_t count) noexcept {
  const index_t whole = count & ~3;
  word sum = scalar::total(values + whole, count - whole) - 128 * static_cast<word>(whole);
  for (const std::int8_t* const end = values + whole; values != end; values += 4)
    __asm__("usada8 %0, %1, %2, %0" : "+r"(sum) : "r"(read<word>(values) ^ 0x80808080U), "r"(0));
  return sum;
}

inline void gather(const run_list& runs, const std::int8_t* from, std::int8_t* to) noexcept {
  const index_t bytes = runs.bytes;
  if (bytes < 4) return scalar::gather(runs, from, to);
  scalar::for_each_run(runs, from, to, [last = bytes - 4](const std::int8_t* source, std::int8_t* destination) {
    for (index_t at = last; at > 0; at -= 4) write(destination + at, read<word>(source + at));
    write(destination, read<word>(source));
  });
}

/// Four values become two words: the even ones, and then the odd.
TENLAY_ALWAYS_INLINE void put_widened(std::int8_t* to, word bytes) noexcept {
  write_pair(to, {even_bytes(bytes), odd_bytes(bytes)});
}

/// @param step From where four values go to where the next four do.
TENLAY_LEAF inline void widen(const std::int8_t* from, index_t depth, std::int8_t* to, index_t step) noexcept {
  for (const std::int8_t* const end = from + (depth & ~7); from != end; from += 8, to += 2 * step) {
    put_widened(to, read<word>(from));
    put_widened(to + step, read<word>(from + 4));
  }
  if ((depth & 4) != 0) put_widened(to, read<word>(from)), from += 4, to += step;
  if ((depth & 3) == 0) return;
  word rest = 0;
  for (index_t i = depth & 3; --i >= 0;) rest = rest << 8U | static_cast<std::uint8_t>(from[i]);
  put_widened(to, rest);
}

constexpr index_t tiled_windows(index_t count) noexcept {
  return (count + widened_tile - 1 - most_single_windows) / widened_tile * widened_tile;
}

/// The windows of a tile take turns, so that one pointer reads them all.
inline window_list prepared(const dense_block& block) noexcept {
  const window_list windows = block.windows;
  const index_t pitch = 2 * padded_depth(windows.depth);
  const index_t tiled = tiled_windows(windows.count);
  for (index_t p = 0; p < windows.count; ++p) {
    const index_t turn = p < tiled ? p % widened_tile : 0;
    widen(windows.first + p * windows.pitch, windows.depth, block.widened + (p - turn) * pitch + 8 * turn,
          p < tiled ? 8 * widened_tile : 8);
  }
  return {block.widened, windows.count, pitch, pitch / 2};
}

/// In the order that `sum_tiles` loads it.
struct tile_walk {
  const std::int8_t* widened;
  index_t depth;
  std::int32_t* sums_end;
};

/// One filter on tiles of six windows. It takes every register. A tile's loop has eight steps of 72 bytes of code, and
/// is entered at the one that leaves whole turns.
__attribute__((naked, noinline)) inline void sum_tiles(std::int32_t /*start*/, const std::int8_t* /*weights*/,
                                                       std::int32_t* /*sums*/, const tile_walk& /*walk*/) noexcept {
  __asm__(
      "  push {r4-r11, lr}\n"
      "  mov r7, r1\n mov r9, r2\n ldr r12, [r3]\n ldrd r8, r10, [r3, #4]\n"
      "  rsb r6, r8, #0\n and r6, #28\n add r6, r6, r6, lsl #3\n adr.w r1, 2f\n add r6, r1, r6, lsl #1\n"
      "  add r8, r7\n mov r1, r0\n mov r2, r0\n mov r3, r0\n mov r4, r0\n mov r5, r0\n"
      "  push {r0-r10}\n"  // Six starts, the entry, the weights and their end, the sums and their end.
      "1: ldm sp, {r0-r6, lr}\n mov pc, r6\n"
      "2: .rept 8\n"
      "  ldr r11, [lr], #4\n sxtb16 r10, r11\n sxtb16 r11, r11, ror #8\n"
      "  ldm r12!, {r6-r9}\n"
      "  smlad r0, r6, r10, r0\n smlad r1, r8, r10, r1\n smlad r0, r7, r11, r0\n smlad r1, r9, r11, r1\n"
      "  ldm r12!, {r6-r9}\n"
      "  smlad r2, r6, r10, r2\n smlad r3, r8, r10, r3\n smlad r2, r7, r11, r2\n smlad r3, r9, r11, r3\n"
      "  ldm r12!, {r6-r9}\n"
      "  smlad r4, r6, r10, r4\n smlad r5, r8, r10, r5\n smlad r4, r7, r11, r4\n smlad r5, r9, r11, r5\n"
      "  .endr\n"
      "  ldr r6, [sp, #32]\n cmp r6, lr\n bne 2b\n"
      "  ldrd r6, r7, [sp, #36]\n"
      "  str r1, [r6, #32]\n str r2, [r6, #64]\n str r3, [r6, #96]\n str r4, [r6, #128]\n str r5, [r6, #160]\n"
      "  str r0, [r6], #192\n str r6, [sp, #36]\n cmp r6, r7\n blo 1b\n"
      "  add sp, #44\n pop {r4-r11, pc}\n");
}

TENLAY_ALWAYS_INLINE std::int32_t add_four(std::int32_t sum, word_pair widened, word weights) noexcept {
  return add_products(add_products(sum, widened.first, even_bytes(weights)), widened.second, odd_bytes(weights));
}

/// Two filters at a time on one window. An odd last one is paired with itself.
TENLAY_LEAF inline void sum_single(const small_filters& bank, const std::int8_t* window, index_t depth,
                                   std::int32_t* sums) noexcept {
  for (index_t c = 0; c < bank.count; c += 2) {
    const std::int8_t* from = window;
    const std::int8_t* first = bank.weights + c * bank.pitch;
    const std::int8_t* second = c + 1 < bank.count ? first + bank.pitch : first;
    std::int32_t a = bank.factors->starts[c];
    std::int32_t b = bank.factors->starts[c + 1];
    const auto add_eight = [&](std::int32_t sum, word_pair low, word_pair high, word_pair weights) {
      return add_four(add_four(sum, low, weights.first), high, weights.second);
    };
    for (const std::int8_t* const end = first + (depth & ~31); first != end;) {
      TENLAY_UNROLL
      for (int step = 0; step < 4; ++step) {
        const word_pair low = next_pair(from);
        const word_pair high = next_pair(from);
        a = add_eight(a, low, high, next_pair(first));
        b = add_eight(b, low, high, next_pair(second));
      }
    }
    for (const std::int8_t* const end = first + (depth & 31); first != end; first += 4, second += 4) {
      const word_pair values = next_pair(from);
      a = add_four(a, values, read<word>(first));
      b = add_four(b, values, read<word>(second));
    }
    sums[c] = a;
    sums[c + 1] = b;
  }
}

inline void sum_windows(const small_filters& bank, const window_list& windows, std::int32_t* sums) noexcept {
  const index_t tiled = tiled_windows(windows.count);
  const tile_walk walk{windows.first, windows.depth, sums + tiled * bank_channels};
  for (index_t c = 0; tiled != 0 && c < bank.count; ++c)
    sum_tiles(bank.factors->starts[c], bank.weights + c * bank.pitch, sums + c, walk);
  for (index_t p = tiled; p < windows.count; ++p)
    sum_single(bank, windows.first + p * windows.pitch, windows.depth, sums + p * bank_channels);
}

/// Staged channels are in the order of `put_widened`.
inline void stage_apart(const depthwise_source& source, const std::int32_t* offsets, index_t row_bytes) noexcept {
  const std::int32_t even_first[] = {offsets[0], offsets[2], offsets[1], offsets[3],
                                     offsets[4], offsets[6], offsets[5], offsets[7]};
  scalar::stage_apart(source, even_first, row_bytes);
}

TENLAY_LEAF inline void stage_adjacent(const depthwise_source& source, index_t first, index_t row_bytes) noexcept {
  depthwise_source bank = source;
  bank.data += first;
  scalar::for_each_staged(bank, row_bytes, [](const std::int8_t* from, std::int8_t* to) {
    put_widened(to, read<word>(from));
    put_widened(to + 8, read<word>(from + 4));
  });
}

/// Four channels of one tap. Both pointers move to the next.
TENLAY_ALWAYS_INLINE void add_tap(std::int32_t (&sums)[4], const std::int8_t*& staged,
                                  const std::int8_t*& weights) noexcept {
  const word_pair values = next_pair<staged_pixel_bytes>(staged);
  const word_pair factors = next_pair<staged_pixel_bytes>(weights);
  __asm__ volatile("smlabb %0, %4, %6, %0\n smlabt %1, %5, %6, %1\n smlatb %2, %4, %7, %2\n smlatt %3, %5, %7, %3"
                   : "+&r"(sums[0]), "+&r"(sums[1]), "+&r"(sums[2]), "+r"(sums[3])
                   : "r"(values.first), "r"(values.second), "r"(factors.first), "r"(factors.second));
}

/// Four channels from `first` on. @tparam Side That of a square window, or 0 for any window.
template <int Side>
TENLAY_LEAF void sum_four_channels(const small_filters& bank, const depthwise_block& block, index_t first) noexcept {
  const index_t skip = block.staged_row_bytes - block.taps.width * staged_pixel_bytes;
  const std::int8_t* const staged = block.staged + 2 * first;
  const std::int8_t* const filters = bank.weights + 2 * first;
  const auto* const starts = static_cast<const std::int8_t*>(static_cast<const void*>(bank.factors->starts + first));
  auto* out = static_cast<std::int8_t*>(static_cast<void*>(block.sums + first));
  const std::int32_t* window = block.windows;
  const std::int32_t* const end = window + block.out.pixels.height * block.out.pixels.width;
  do {
    const std::int8_t* next = starts;
    const word_pair low = next_pair(next);
    const word_pair high = next_pair(next);
    std::int32_t sums[4] = {bit_cast<std::int32_t>(low.first), bit_cast<std::int32_t>(low.second),
                            bit_cast<std::int32_t>(high.first), bit_cast<std::int32_t>(high.second)};
    const std::int8_t* tap = staged + *window;
    const std::int8_t* weights = filters;
    if constexpr (Side != 0) {
      TENLAY_UNROLL
      for (int i = 0; i < Side * Side; ++i) {
        if (i != 0 && i % Side == 0) tap += skip;
        add_tap(sums, tap, weights);
      }
    } else {
      for (index_t rows = block.taps.height; rows != 0; --rows, tap += skip) {
        const std::int8_t* const row_end = weights + block.taps.width * staged_pixel_bytes;
        do {
          add_tap(sums, tap, weights);
        } while (weights != row_end);
      }
    }
    write_pair(out, {bit_cast<word>(sums[0]), bit_cast<word>(sums[1])});
    write_pair(out + 8, {bit_cast<word>(sums[2]), bit_cast<word>(sums[3])});
    out += 4 * bank_channels;
  } while (++window != end);
}

inline void sum_taps(const small_filters& bank, const depthwise_block& block) noexcept {
  const auto sum = block.taps.height == 3 && block.taps.width == 3 ? sum_four_channels<3> : sum_four_channels<0>;
  for (index_t first = 0; first < bank.count; first += 4) sum(bank, block, first);
}

#include "tenlay/kernels/small_conv/banks.inl"

inline constexpr small_conv_kernel small_dense{"conv_s8_dsp", isa::dsp, conv_kind::dense, true, dense,
                                               gather,        total,    nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_dsp", isa::dsp, conv_kind::depthwise, false, nullptr, nullptr, nullptr, depthwise};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

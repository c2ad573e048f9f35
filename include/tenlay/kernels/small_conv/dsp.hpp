#pragma once

#include "tenlay/kernels/small_conv/dsp_writer.hpp"
#include "tenlay/kernels/small_conv/scalar.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

// The inner loops are in assembly, because compilers spill in them and never load several words at once.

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

/// Four values become two words: the even ones, and then the odd. @pre `to` is on a boundary of 4.
TENLAY_ALWAYS_INLINE void put_widened(std::int8_t* to, word bytes) noexcept {
  write(__builtin_assume_aligned(to, 4), even_bytes(bytes));
  write(__builtin_assume_aligned(to + 4, 4), odd_bytes(bytes));
}

/// @tparam Step From where four values go to where the next four do.
template <int Step>
TENLAY_ALWAYS_INLINE void widen(const std::int8_t* from, index_t depth, std::int8_t* to) noexcept {
  if (index_t eights = depth / 8; eights != 0) {
    __asm__ volatile(
        "1: ldr r2, [%[from], #4]\n ldr r0, [%[from]], #8\n"
        "  sxtb16 r1, r0, ror #8\n sxtb16 r0, r0\n strd r0, r1, [%[to]], %[step]\n"
        "  sxtb16 r1, r2, ror #8\n sxtb16 r0, r2\n strd r0, r1, [%[to]], %[step]\n"
        "  subs %[eights], #1\n bne 1b\n"
        : [from] "+&r"(from), [to] "+&r"(to), [eights] "+&r"(eights)
        : [step] "i"(Step)
        : "r0", "r1", "r2", "cc", "memory");
  }
  if ((depth & 4) != 0) put_widened(to, read<word>(from)), from += 4, to += Step;
  if ((depth & 3) == 0) return;
  word rest = 0;
  for (index_t i = depth & 3; --i >= 0;) rest = rest << 8U | static_cast<std::uint8_t>(from[i]);
  put_widened(to, rest);
}

constexpr index_t tiled_windows(index_t count) noexcept {
  return (count + widened_tile - 1 - most_single_windows) / widened_tile * widened_tile;
}

/// The windows of a tile take turns, so that one pointer reads them all.
TENLAY_LEAF inline window_list prepared(const dense_block& block) noexcept {
  const window_list windows = block.windows;
  const index_t pitch = 2 * padded_depth(windows.depth);
  const index_t tiled = smaller(tiled_windows(windows.count), windows.count);
  for (index_t first = 0; first < tiled; first += widened_tile) {
    std::int8_t* to = block.widened + first * pitch;
    for (index_t p = first, end = smaller(first + widened_tile, tiled); p < end; ++p, to += 8)
      widen<8 * widened_tile>(windows.first + p * windows.pitch, windows.depth, to);
  }
  for (index_t p = tiled; p < windows.count; ++p)
    widen<8>(windows.first + p * windows.pitch, windows.depth, block.widened + p * pitch);
  return {block.widened, windows.count, pitch, pitch / 2};
}

/// In the order that `sum_tiles` loads it.
struct tile_walk {
  const std::int8_t* widened;
  index_t depth;
  std::int32_t* sums_end;
};

/// One filter on tiles of six windows. A tile's loop has eight steps of 72 bytes of code, and
/// is entered at the one that leaves whole turns.
TENLAY_NAKED void sum_tiles(std::int32_t /*start*/, const std::int8_t* /*weights*/, std::int32_t* /*sums*/,
                            const tile_walk& /*walk*/) noexcept {
  __asm__(
      "  push {r4-r11, lr}\n"
      "  mov r7, r1\n mov r9, r2\n ldr r12, [r3]\n ldrd r8, r10, [r3, #4]\n"
      "  rsb r6, r8, #0\n and r6, #28\n add r6, r6, r6, lsl #3\n adr.w r1, 2f\n add r6, r1, r6, lsl #1\n"
      "  add r8, r7\n mov r1, r0\n mov r2, r0\n mov r3, r0\n mov r4, r0\n mov r5, r0\n"
      "  push {r0-r10}\n"  // Six starts, the entry, the weights and their end, the sums and their end.
      "1: ldm sp, {r0-r6, lr}\n mov pc, r6\n"
      "  .balign 4\n"  // `adr` counts from a boundary of 4, so the section must start on one.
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

/// In the order that `sum_single` loads it.
struct single_walk {
  const std::int8_t* widened;
  index_t depth;
  const std::int8_t* weights;
  index_t pitch, filters;
};

/// Two filters at a time on one window. An odd last one is paired with itself.
TENLAY_NAKED void sum_single(const single_walk& /*walk*/, const std::int32_t* /*starts*/,
                             std::int32_t* /*sums*/) noexcept {
  __asm__(
      ".macro tenlay_add_four sum, weights, even, odd\n"
      "  sxtb16 r12, \\weights\n sxtb16 \\weights, \\weights, ror #8\n"
      "  smlad \\sum, \\even, r12, \\sum\n smlad \\sum, \\odd, \\weights, \\sum\n"
      ".endm\n"
      ".macro tenlay_add_eight\n"
      "  ldm r4!, {r8-r11}\n"
      "  ldrd r2, r3, [r6], #8\n tenlay_add_four r0, r2, r8, r9\n tenlay_add_four r0, r3, r10, r11\n"
      "  ldrd r2, r3, [r7], #8\n tenlay_add_four r1, r2, r8, r9\n tenlay_add_four r1, r3, r10, r11\n"
      ".endm\n"
      "  push {r4-r11, lr}\n"
      "  ldm r0, {r4-r8}\n push {r1, r2, r4-r8}\n"  // The starts, the sums, and the walk.
      "1: ldm sp, {r1, r2, r4-r8}\n"
      "  add r3, r6, r7, lsl #1\n str r3, [sp, #16]\n subs lr, r8, #2\n ite ge\n addge r7, r6\n movlt r7, r6\n"
      "  add r3, r1, #8\n str r3, [sp]\n ldrd r0, r1, [r1]\n"
      "  lsls r3, r5, #29\n bpl 2f\n"
      "  ldm r4!, {r8, r9}\n ldr r2, [r6], #4\n ldr r3, [r7], #4\n"
      "  tenlay_add_four r0, r2, r8, r9\n tenlay_add_four r1, r3, r8, r9\n"
      "2: adds r5, #8\n lsrs r5, #4\n beq 5f\n bcc 4f\n"  // An odd count of eights starts halfway.
      "3: tenlay_add_eight\n"
      "4: tenlay_add_eight\n subs r5, #1\n bne 3b\n"
      "5: ldr r2, [sp, #4]\n strd r0, r1, [r2], #8\n str r2, [sp, #4]\n str lr, [sp, #24]\n cmp lr, #0\n bgt 1b\n"
      "  add sp, #28\n pop {r4-r11, pc}\n"
      ".purgem tenlay_add_eight\n .purgem tenlay_add_four\n");
}

TENLAY_ALWAYS_INLINE void sum_windows(const small_filters& bank, const window_list& windows,
                                      std::int32_t* sums) noexcept {
  const index_t tiled = tiled_windows(windows.count);
  const tile_walk walk{windows.first, windows.depth, sums + tiled * bank_channels};
  for (index_t c = 0; tiled != 0 && c < bank.count; ++c)
    sum_tiles(bank.factors->starts[c], bank.weights + c * bank.pitch, sums + c, walk);
  for (index_t p = tiled; p < windows.count; ++p)
    sum_single({windows.first + p * windows.pitch, windows.depth, bank.weights, bank.pitch, bank.count},
               bank.factors->starts, sums + p * bank_channels);
}

/// Staged channels are in the order of `put_widened`.
inline void stage_apart(const depthwise_source& source, const std::int32_t* offsets, index_t row_bytes) noexcept {
  const std::int32_t even_first[] = {offsets[0], offsets[2], offsets[1], offsets[3],
                                     offsets[4], offsets[6], offsets[5], offsets[7]};
  scalar::stage_apart(source, even_first, row_bytes);
}

TENLAY_LEAF inline void stage_adjacent(const depthwise_source& source, index_t first, index_t row_bytes) noexcept {
  const std::int8_t* from = source.data + first;
  std::int8_t* to = source.staged;
  const index_t run = source.pixels.width * staged_pixel_bytes;
  const index_t skip = source.strides.height - wrapping_product(source.pixels.width, source.strides.width);
  for (index_t rows = source.pixels.height; rows != 0; --rows, from += skip, to += row_bytes - run) {
    __asm__ volatile(
        "1: ldr r1, [%[from]]\n ldr r3, [%[from], #4]\n add %[from], %[step]\n"
        "  sxtb16 r0, r1\n sxtb16 r1, r1, ror #8\n sxtb16 r2, r3\n sxtb16 r3, r3, ror #8\n"
        "  stm %[to]!, {r0-r3}\n cmp %[to], %[end]\n bne 1b\n"
        : [from] "+&r"(from), [to] "+&r"(to)
        : [step] "r"(source.strides.width), [end] "r"(to + run)
        : "r0", "r1", "r2", "r3", "cc", "memory");
  }
}

/// In the order that `sum_four_channels` loads it.
struct tap_walk {
  const std::int32_t* starts;
  const std::int8_t *weights, *staged;
  const std::int32_t *windows, *windows_end;
  std::int32_t* sums;
  index_t row_bytes;
  size2d taps;
};

/// On each window. One of 3x3 needs no loop.
TENLAY_NAKED void sum_four_channels(const tap_walk& /*walk*/) noexcept {
  __asm__(
      ".macro tenlay_add_tap\n"
      "  smlabb r0, r4, r6, r0\n smlabt r1, r5, r6, r1\n smlatb r2, r4, r7, r2\n smlatt r3, r5, r7, r3\n"
      ".endm\n"
      "  push {r4-r11, lr}\n"
      "  ldm r0, {r4, r8, r9, r10, r11, r12, lr}\n ldrd r1, r2, [r0, #28]\n"
      "  ldm r4, {r4-r7}\n push {r1, r2, r8, r9, r11, lr}\n push {r4-r7}\n"  // The starts, and the rest of the walk.
      "  cmp r1, #3\n it eq\n cmpeq r2, #3\n bne 2f\n"
      "1: ldm sp, {r0-r3}\n ldr r4, [r10], #4\n ldr r9, [sp, #28]\n add r9, r4\n"
      "  .irp row, 0, 1, 2\n .if \\row\n add r9, lr\n .endif\n .irp column, 0, 1, 2\n"
      "  ldrd r4, r5, [r9, #16 * \\column]\n ldrd r6, r7, [r8, #48 * \\row + 16 * \\column]\n tenlay_add_tap\n"
      "  .endr\n .endr\n"
      "  strd r2, r3, [r12, #8]\n strd r0, r1, [r12], #32\n cmp r10, r11\n bne 1b\n b 6f\n"
      "2: sub lr, lr, r2, lsl #4\n str lr, [sp, #36]\n"
      "3: ldm sp, {r0-r4, r5, r8, r9}\n mov lr, r4\n ldr r4, [r10], #4\n add r9, r4\n"
      "4: ldr r11, [sp, #20]\n"
      "5: ldrd r4, r5, [r9], #16\n ldrd r6, r7, [r8], #16\n tenlay_add_tap\n subs r11, #1\n bne 5b\n"
      "  ldrd r4, r5, [sp, #32]\n add r9, r5\n subs lr, #1\n bne 4b\n"
      "  strd r2, r3, [r12, #8]\n strd r0, r1, [r12], #32\n cmp r10, r4\n bne 3b\n"
      "6: add sp, #40\n pop {r4-r11, pc}\n"
      ".purgem tenlay_add_tap\n");
}

inline void sum_taps(const small_filters& bank, const depthwise_block& block) noexcept {
  const std::int32_t* const end = block.windows + block.out.pixels.height * block.out.pixels.width;
  for (index_t first = 0; first < bank.count; first += 4)
    sum_four_channels({bank.factors->starts + first, bank.weights + 2 * first, block.staged + 2 * first, block.windows,
                       end, block.sums + first, block.staged_row_bytes, block.taps});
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

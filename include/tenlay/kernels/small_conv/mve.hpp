#pragma once

#include "tenlay/kernels/small_conv/mve_writer.hpp"
#include "tenlay/kernels/small_conv/scalar.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

// The inner loops are in assembly, because g++ 12 neither predicates a loop's tail nor moves a pointer in a load.

using scalar::prepared;

inline std::uint32_t total(const std::int8_t* values, index_t count) noexcept {
  std::uint32_t sum = 0;
  __asm__ volatile(
      "  dlstp.8 lr, %[count]\n"
      "1: vldrb.8 q0, [%[values]], #16\n vaddva.s8 %[sum], q0\n"
      "  letp lr, 1b\n"
      : [sum] "+&Te"(sum), [values] "+&r"(values)
      : [count] "r"(count)
      : "q0", "lr", "memory");
  return sum;
}

inline void gather(const run_list& runs, const std::int8_t* from, std::int8_t* to) noexcept {
  if (runs.bytes == 1) return scalar::gather(runs, from, to);
  const index_t passed = (runs.bytes + 15) & ~15;
  for (index_t row = 0; row < runs.rows; ++row) {
    const std::int8_t* source = from + row * runs.from_strides.height;
    std::int8_t* destination = to + row * runs.to_strides.height;
    index_t windows = runs.windows;
    __asm__ volatile(
        "1: dlstp.8 lr, %[bytes]\n"
        "2: vldrb.8 q0, [%[from]], #16\n vstrb.8 q0, [%[to]], #16\n"
        "  letp lr, 2b\n"
        "  add %[from], %[from_skip]\n add %[to], %[to_skip]\n subs %[windows], #1\n bne 1b\n"
        : [from] "+&r"(source), [to] "+&r"(destination), [windows] "+&r"(windows)
        : [bytes] "r"(runs.bytes), [from_skip] "r"(runs.from_strides.width - passed),
          [to_skip] "r"(runs.to_strides.width - passed)
        : "q0", "lr", "cc", "memory");
  }
}

inline constexpr index_t tile_windows = widened_tile / 2;

/// In the order that `sum_tiles` loads it.
struct tile_walk {
  std::int32_t starts[2 * tile_windows];
  const std::int8_t* filters[2];
  index_t depth;
  index_t skip;  // From where a window ends, rounded up to 16 bytes, to the one in its place in the next tile.
  const std::int32_t* sums_end;
};

/// Two filters on tiles of three windows. Only the even registers can hold a sum.
TENLAY_NAKED void sum_tiles(const tile_walk& /*walk*/, const std::int8_t* /*window*/, index_t /*pitch*/,
                            std::int32_t* /*sums*/) noexcept {
  __asm__(
      "  push {r4-r11, lr}\n"
      "  mov r7, r3\n add r3, r1, r2\n add r5, r3, r2\n mov r9, r0\n"
      "1: ldm r9, {r0, r2, r4, r6, r8, r10, r11, r12, lr}\n"
      "  dlstp.8 lr, lr\n"
      "2: vldrb.8 q0, [r11], #16\n"
      "  vldrb.8 q2, [r1], #16\n vmlava.s8 r0, q0, q2\n"
      "  vldrb.8 q1, [r12], #16\n vmlava.s8 r2, q1, q2\n"
      "  vldrb.8 q3, [r3], #16\n vmlava.s8 r4, q0, q3\n"
      "  vldrb.8 q2, [r5], #16\n vmlava.s8 r6, q1, q3\n"
      "  vmlava.s8 r8, q0, q2\n vmlava.s8 r10, q1, q2\n"
      "  letp lr, 2b\n"
      "  strd r4, r6, [r7, #32]\n strd r8, r10, [r7, #64]\n strd r0, r2, [r7], #96\n"
      "  ldrd r0, r2, [r9, #36]\n add r1, r0\n add r3, r0\n add r5, r0\n"
      "  cmp r7, r2\n blo 1b\n"
      "  pop {r4-r11, pc}\n");
}

/// In the order that `sum_single` loads it.
struct single_walk {
  const std::int8_t *window, *weights, *last;  // Past the last filter, that is taken again.
  index_t pitch, depth;
};

/// Four filters at a time on one window.
TENLAY_NAKED void sum_single(const single_walk& /*walk*/, const std::int32_t* /*starts*/,
                             std::int32_t* /*sums*/) noexcept {
  __asm__(
      "  push {r4-r11, lr}\n"
      "  mov r10, r2\n mov r11, r0\n mov r12, r1\n ldr r9, [r0, #4]\n"
      "1: ldm r11, {r1, r2, r4, r6, lr}\n"
      "  mov r3, r9\n add r5, r3, r6\n add r7, r5, r6\n add r8, r7, r6\n add r9, r8, r6\n cmp r8, r4\n bls 2f\n"
      "  mov r7, r4\n mov r8, r4\n cmp r5, r4\n it hi\n movhi r5, r4\n"
      "2: ldm r12!, {r0, r2, r4, r6}\n"
      "  dlstp.8 lr, lr\n"
      "3: vldrb.8 q0, [r1], #16\n"
      "  vldrb.8 q1, [r3], #16\n vmlava.s8 r0, q0, q1\n"
      "  vldrb.8 q2, [r5], #16\n vmlava.s8 r2, q0, q2\n"
      "  vldrb.8 q1, [r7], #16\n vmlava.s8 r4, q0, q1\n"
      "  vldrb.8 q2, [r8], #16\n vmlava.s8 r6, q0, q2\n"
      "  letp lr, 3b\n"
      "  stm r10!, {r0, r2, r4, r6}\n ldr r4, [r11, #8]\n cmp r9, r4\n bls 1b\n"
      "  pop {r4-r11, pc}\n");
}

/// An odd last filter is paired with itself.
TENLAY_LEAF inline void sum_tiled(const small_filters& given, const window_list& windows, std::int32_t* sums,
                                  index_t tiled) noexcept {
  const std::int32_t* starts = given.factors->starts;
  const std::int8_t* weights = given.weights;
  const index_t pitch = given.pitch;
  tile_walk walk;
  walk.depth = windows.depth;
  walk.skip = tile_windows * windows.pitch - ((windows.depth + 15) & ~15);
  walk.sums_end = sums + tiled * bank_channels;
  for (index_t left = given.count;; weights += 2 * pitch, starts += 2, sums += 2) {
    __asm__("ldrd r0, r1, [%1]\n strd r0, r1, [%2]\n strd r0, r1, [%2, #8]\n strd r0, r1, [%2, #16]"
            : "=m"(walk.starts)
            : "r"(starts), "r"(&walk.starts[0])
            : "r0", "r1", "memory");
    walk.filters[0] = weights;
    walk.filters[1] = left == 1 ? weights : weights + pitch;
    sum_tiles(walk, windows.first, windows.pitch, sums);
    if ((left -= 2) <= 0) return;
  }
}

TENLAY_ALWAYS_INLINE void sum_windows(const small_filters& bank, const window_list& windows,
                                      std::int32_t* sums) noexcept {
  const index_t tiled = windows.count - windows.count % tile_windows;
  if (tiled != 0) sum_tiled(bank, windows, sums, tiled);
  for (index_t p = tiled; p < windows.count; ++p)
    sum_single({windows.first + p * windows.pitch, bank.weights, bank.weights + (bank.count - 1) * bank.pitch,
                bank.pitch, windows.depth},
               bank.factors->starts, sums + p * bank_channels);
}

TENLAY_NOINLINE inline void take_excesses(const std::int32_t* excesses, index_t count, std::int32_t* sums) noexcept {
  for (const std::int32_t* const end = excesses + count; excesses != end; ++excesses, sums += bank_channels) {
    vstrwq_s32(sums, vsubq_n_s32(vldrwq_s32(sums), *excesses));
    vstrwq_s32(sums + 4, vsubq_n_s32(vldrwq_s32(sums + 4), *excesses));
  }
}

inline void stage_apart(const depthwise_source& source, const std::int32_t* offsets, index_t row_bytes) noexcept {
  const uint32x4_t low = vreinterpretq_u32_s32(vldrwq_s32(offsets));
  const uint32x4_t high = vreinterpretq_u32_s32(vldrwq_s32(offsets + 4));
  scalar::for_each_staged(source, row_bytes, [&](const std::int8_t* from, std::int8_t* to) {
    auto* const halves = bytes_as<std::int16_t>(to);
    vstrhq_s32(halves, vldrbq_gather_offset_s32(from, low));
    vstrhq_s32(halves + 4, vldrbq_gather_offset_s32(from, high));
  });
}

TENLAY_ALWAYS_INLINE void stage_adjacent(const depthwise_source& source, index_t first, index_t row_bytes) noexcept {
  const std::int8_t* from = source.data + first;
  std::int8_t* to = source.staged;
  index_t rows = source.pixels.height;
  const index_t columns = source.pixels.width;
  __asm__ volatile(
      "1: dls lr, %[columns]\n"
      "2: vldrb.s16 q0, [%[from]]\n add %[from], %[step]\n vstrh.16 q0, [%[to]], #16\n"
      "  le lr, 2b\n"
      "  add %[from], %[from_skip]\n add %[to], %[to_skip]\n subs %[rows], #1\n bne 1b\n"
      : [from] "+&l"(from), [to] "+&r"(to), [rows] "+&r"(rows)
      : [columns] "r"(columns), [step] "r"(source.strides.width),
        [from_skip] "r"(source.strides.height - wrapping_product(columns, source.strides.width)),
        [to_skip] "r"(row_bytes - columns * staged_pixel_bytes)
      : "q0", "lr", "cc", "memory");
}

/// In the order that `sum_window_pairs` loads it.
struct tap_walk {
  const std::int32_t* starts;
  const std::int8_t *weights, *staged;
  const std::int32_t *windows, *windows_end;
  std::int32_t* sums;
  index_t skip;  // From the end of a row of taps to the start of the next.
  size2d taps;
};

/// Two windows at a time. Each has a register for the sums of even channels, and one for those of odd ones. A row of
/// three taps needs no loop.
TENLAY_NAKED void sum_window_pairs(const tap_walk& /*walk*/) noexcept {
  __asm__(
      ".macro tenlay_begin\n"
      "  ldrd r0, r1, [r6], #8\n vld20.32 {q0, q1}, [r3]\n add r0, r5\n vld21.32 {q0, q1}, [r3]\n add r1, r5\n"
      "  vmov q2, q0\n mov r2, r4\n vmov q3, q1\n"
      ".endm\n"
      ".macro tenlay_add_tap\n"
      "  vldrh.16 q4, [r2], #16\n vldrh.16 q5, [r0], #16\n"
      "  vmullb.s16 q6, q4, q5\n vadd.i32 q0, q0, q6\n vmullt.s16 q7, q4, q5\n"
      "  vldrh.16 q5, [r1], #16\n vadd.i32 q1, q1, q7\n"
      "  vmullb.s16 q6, q4, q5\n vadd.i32 q2, q2, q6\n vmullt.s16 q7, q4, q5\n vadd.i32 q3, q3, q7\n"
      ".endm\n"
      ".macro tenlay_end again\n"
      "  vst20.32 {q0, q1}, [r8]\n vst21.32 {q0, q1}, [r8]!\n vst20.32 {q2, q3}, [r8]\n vst21.32 {q2, q3}, [r8]!\n"
      "  cmp r6, r7\n blo \\again\n"
      "  vpop {d8-d15}\n pop {r3-r11, pc}\n"
      ".endm\n"
      "  push {r3-r11, lr}\n vpush {d8-d15}\n"
      "  ldm r0, {r3-r11}\n cmp r11, #3\n bne 3f\n"
      "1: tenlay_begin\n dls lr, r10\n"
      "2: tenlay_add_tap\n tenlay_add_tap\n tenlay_add_tap\n add r0, r9\n add r1, r9\n le lr, 2b\n"
      "  tenlay_end 1b\n"
      "3: tenlay_begin\n mov r12, r10\n"
      "4: dls lr, r11\n"
      "5: tenlay_add_tap\n le lr, 5b\n"
      "  add r0, r9\n add r1, r9\n subs r12, #1\n bne 4b\n"
      "  tenlay_end 3b\n"
      ".purgem tenlay_begin\n .purgem tenlay_add_tap\n .purgem tenlay_end\n");
}

TENLAY_ALWAYS_INLINE void sum_taps(const small_filters& bank, const depthwise_block& block) noexcept {
  sum_window_pairs({bank.factors->starts, bank.weights, block.staged, block.windows,
                    block.windows + block.out.pixels.height * block.out.pixels.width, block.sums,
                    block.staged_row_bytes - block.taps.width * staged_pixel_bytes, block.taps});
}

#include "tenlay/kernels/small_conv/banks.inl"

inline constexpr small_conv_kernel small_dense{"conv_s8_mve", isa::mve, conv_kind::dense, false, dense,
                                               gather,        total,    nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_mve", isa::mve, conv_kind::depthwise, false, nullptr, nullptr, nullptr, depthwise};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

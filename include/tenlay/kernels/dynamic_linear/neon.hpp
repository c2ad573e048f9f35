#pragma once

#include "tenlay/kernels/dynamic_linear/neon_rows.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/dynamic_linear/generic.inl"

/// A run of products with nibbles fits int16.
struct nibble_pairs : widened_bf16 {
  static constexpr bool takes_bytes = false, pairs_rows = false;

  /// Each lane has its own sum, until the run ends.
  struct products {
    int16x8_t low, high;
  };

  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return vcvtq_f32_s32(sums); }
  static TENLAY_ALWAYS_INLINE ints low_nibbles(ints weights) noexcept { return weights & 0x0F0F0F0F; }
  static TENLAY_ALWAYS_INLINE ints high_nibbles(ints weights) noexcept {
    return as<ints>(as<uint8x16_t>(weights) >> 4);
  }
  static TENLAY_ALWAYS_INLINE products zero() noexcept { return {vdupq_n_s16(0), vdupq_n_s16(0)}; }
  static TENLAY_ALWAYS_INLINE products dot(products sums, ints weights, ints inputs) noexcept {
    const auto w = as<int8x16_t>(weights);
    const auto x = as<int8x16_t>(inputs);
    sums = {vmlal_s8(sums.low, vget_low_s8(w), vget_low_s8(x)), vmlal_high_s8(sums.high, w, x)};
    TENLAY_SETTLE(sums.low);
    TENLAY_SETTLE(sums.high);
    return sums;
  }
  static TENLAY_ALWAYS_INLINE ints add_pairs(ints sums, products parts, std::int16_t factor) noexcept {
    return sums + vpaddlq_s16(vpaddq_s16(parts.low, parts.high)) * std::int32_t{factor};
  }
};

inline constexpr dynamic_kernel linear_8da4w =
    quantized_kernel<nibble_pairs, weight_kind::int4, 4, 2>("linear_8da4w_neon", isa::neon, row_steps);
inline constexpr dynamic_kernel linear_8da4w_short =
    quantized_kernel<nibble_pairs, weight_kind::short_int4, 4, 2>("linear_8da4w_short_neon", isa::neon, row_steps);
inline constexpr dynamic_kernel linear_8da8w =
    quantized_kernel<nibble_pairs, weight_kind::int8, 4, 2>("linear_8da8w_neon", isa::neon, row_steps);

/// Signed weights for the extensions. A nibble is used in the upper half of its byte, where its sign is in place, so
/// the sums of int4 weights are 16 times too large.
template <weight_kind Kind, index_t StepBytes>
struct signed_weights : widened_bf16 {
  static constexpr bool nibbles = bits_of(Kind) == 4;
  static constexpr bool pairs_rows = StepBytes == 8;

  /// The first or the second half of each.
  template <class Register>
  static TENLAY_ALWAYS_INLINE Register halves(Register a, Register b, int which) noexcept {
    return as<Register>(which == 0 ? zip_low<8>(as<ints>(a), as<ints>(b)) : zip_high<8>(as<ints>(a), as<ints>(b)));
  }

  /// Sums start as the bits of a float whose last place is their unit. A subtraction then converts them, in half the
  /// time of scvtf.
  static constexpr float origin = nibbles ? 0x1.8p19F : 0x1.8p23F;
  static constexpr float origins[4] = {origin, origin, origin, origin};

  /// A load leaves the vector pipes free.
  static TENLAY_ALWAYS_INLINE void start(ints& sums) noexcept {
    __asm__ volatile("ldr %q0, %1" : "=w"(sums) : "m"(origins));
  }
  static TENLAY_ALWAYS_INLINE floats to_floats(ints sums) noexcept { return as<floats>(sums) - origin; }

  /// Register `index` of the `count` that hold the `part`-th StepBytes depths of a run.
  static TENLAY_ALWAYS_INLINE ints weights(const std::byte* run, int part, int index, int count) noexcept {
    const auto loaded = as<uint8x16_t>(load(run + ((nibbles ? part / 2 : part) * count + index) * bytes));
    return as<ints>(!nibbles ? loaded : part % 2 == 0 ? vshlq_n_u8(loaded, 4) : vandq_u8(loaded, vdupq_n_u8(0xF0)));
  }

  static constexpr dynamic_kernel packed_for(dynamic_kernel kernel) noexcept {
    kernel.signed_weights = true;
    kernel.step_bytes = StepBytes;
    kernel.pairs_rows = pairs_rows;
    return kernel;
  }
};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("dotprod"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_dotprod {

#include "tenlay/kernels/dynamic_linear/tiles.inl"

template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept {
  across_tile<Rows, Vectors>([&](int r, int v) { V::start(sums[r][v]); });
  constexpr index_t quads = run_depth(Kind) / 4;
  TENLAY_UNROLL
  for (int quad = 0; quad < quads; quad += 2) {
    typename V::ints weights[2][Vectors];
    across_tile<2, Vectors>([&](int i, int v) { weights[i][v] = V::weights(b, quad + i, v, Vectors); });
    TENLAY_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const int8x8_t inputs = V::load_half(a + r * run_bytes(Kind) + index_t{4} * quad);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v)
        __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums[r][v]) : "w"(weights[0][v]), "w"(inputs));
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v)
        __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[1]" : "+w"(sums[r][v]) : "w"(weights[1][v]), "w"(inputs));
    }
  }
}

template <weight_kind Kind>
constexpr dynamic_kernel linear_row(std::string_view name) noexcept {
  using lanes = neon::signed_weights<Kind, 4>;
  return lanes::packed_for(quantized_kernel<lanes, Kind, 6, 2>(name, isa::neon_dotprod, neon::row_steps));
}

inline constexpr dynamic_kernel linear_8da4w = linear_row<weight_kind::int4>("linear_8da4w_neon_dotprod");
inline constexpr dynamic_kernel linear_8da4w_short =
    linear_row<weight_kind::short_int4>("linear_8da4w_short_neon_dotprod");
inline constexpr dynamic_kernel linear_8da8w = linear_row<weight_kind::int8>("linear_8da8w_neon_dotprod");

}  // namespace neon_dotprod
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("i8mm"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_i8mm {

#include "tenlay/kernels/dynamic_linear/tiles.inl"

/// smmla multiplies two rows by two columns. An odd last row is paired with the 8 bytes that follow it in its run,
/// whose sums are dropped.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept {
  constexpr int parts = run_depth(Kind) / 8;
  constexpr int pairs = (Rows + 1) / 2;
  typename V::ints blocks[2 * pairs][Vectors];
  across_tile<2 * pairs, Vectors>([&](int r, int v) { V::start(blocks[r][v]); });
  TENLAY_UNROLL
  for (int part = 0; part < parts; ++part) {
    typename V::ints inputs[pairs];
    TENLAY_UNROLL
    for (int r = 0; r < Rows; r += 2) {
      const int piece = r + 1 < Rows ? 2 * part : part;
      inputs[r / 2] = V::load(a + (r + piece / parts) * run_bytes(Kind) + index_t{8} * (piece % parts));
    }
    TENLAY_UNROLL
    for (int c = 0; c < 2 * Vectors; ++c) {
      const typename V::ints weights = V::weights(b, part, c, 2 * Vectors);
      TENLAY_UNROLL
      for (int r = 0; r < Rows; r += 2)
        __asm__ volatile("smmla %0.4s, %1.16b, %2.16b"
                         : "+w"(blocks[r + c % 2][c / 2])
                         : "w"(inputs[r / 2]), "w"(weights));
    }
  }
  across_tile<Rows, Vectors>([&](int r, int v) {
    sums[r][v] = (r | 1) < Rows ? blocks[r][v] : V::halves(blocks[r & ~1][v], blocks[r | 1][v], 0);
  });
}

template <weight_kind Kind>
constexpr dynamic_kernel linear_row(std::string_view name) noexcept {
  using lanes = neon::signed_weights<Kind, 8>;
  return lanes::packed_for(quantized_kernel<lanes, Kind, 6, 2>(name, isa::neon_i8mm, neon::row_steps));
}

/// Splitting nibbles takes a third as long as multiplying them, so it is done once for all the tiles of a panel.
inline void multiply_unpacked(const dynamic_block& block) noexcept {
  if (block.rows <= 12) return linear_row<weight_kind::int4>("").multiply(block);
  constexpr index_t step = 64;
  dynamic_block bytes = block;
  bytes.b = block.room;
  for (index_t i = 0; i < 2 * step * block.groups * block.group_runs; i += 16) {
    const auto pairs = vld1q_s8(bytes_as<const std::int8_t>(block.b + i));
    std::byte* const to = block.room + i + i / step * step;
    vst1q_s8(bytes_as<std::int8_t>(to), vshrq_n_s8(vshlq_n_s8(pairs, 4), 4));
    vst1q_s8(bytes_as<std::int8_t>(to + step), vshrq_n_s8(pairs, 4));
  }
  linear_row<weight_kind::int8>("").multiply(bytes);
}

inline constexpr dynamic_kernel linear_8da4w =
    unpacking(linear_row<weight_kind::int4>("linear_8da4w_neon_i8mm"), multiply_unpacked);
inline constexpr dynamic_kernel linear_8da4w_short =
    linear_row<weight_kind::short_int4>("linear_8da4w_short_neon_i8mm");
inline constexpr dynamic_kernel linear_8da8w = linear_row<weight_kind::int8>("linear_8da8w_neon_i8mm");

}  // namespace neon_i8mm
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

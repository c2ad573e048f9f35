#pragma once

#include "tenlay/kernels/pool/scalar.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_MVE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

class wide_maximum {
 public:
  static constexpr index_t channels = 16;

  explicit wide_maximum(const pool_block& block) noexcept
      : best_(vdupq_n_s8(static_cast<std::int8_t>(block.low))),
        high_(vdupq_n_s8(static_cast<std::int8_t>(block.high))) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept { best_ = vmaxq_s8(best_, vldrbq_s8(tap)); }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept { vstrbq_s8(out, vminq_s8(best_, high_)); }

 private:
  int8x16_t best_, high_;
};

/// Sums are 16-bit. Helium cannot divide.
class wide_average {
 public:
  static constexpr index_t channels = 8;
  static constexpr bool suits(const pool_block& block) noexcept { return block.rows * block.columns <= 256; }

  explicit wide_average(const pool_block& block) noexcept : block_(block), sums_(vdupq_n_s16(0)) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept { sums_ = vaddq_s16(sums_, vldrbq_s16(tap)); }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    std::int16_t sums[channels];
    vstrhq_s16(sums, sums_);
    for (int c = 0; c < channels; ++c) out[c] = scalar::average_of(block_.start + sums[c], block_);
  }

 private:
  const pool_block& block_;
  int16x8_t sums_;
};

#include "tenlay/kernels/pool/generic.inl"

/// Fewer channels than a register holds are taken under a predicate.
inline void pool_any_maximum(const pool_block& given) noexcept {
  if (given.channels >= wide_maximum::channels) return pool_with<wide_maximum>(given);
  const pool_block block = given;  // Stores of bytes could alias the original.
  const mve_pred16_t lanes = vctp8q(static_cast<std::uint32_t>(block.channels));
  const int8x16_t low = vdupq_n_s8(static_cast<std::int8_t>(block.low));
  const int8x16_t high = vdupq_n_s8(static_cast<std::int8_t>(block.high));
  for (index_t i = 0; i < block.windows; ++i) {
    int8x16_t best = low;
    for (index_t y = 0; y < block.rows; ++y) {
      const std::int8_t* const row = block.input + i * block.window_stride + y * block.row_stride;
      for (index_t x = 0; x < block.columns; ++x)
        best = vmaxq_s8(best, vldrbq_z_s8(row + x * block.column_stride, lanes));
    }
    vstrbq_p_s8(block.out + i * block.out_stride, vminq_s8(best, high), lanes);
  }
}

inline constexpr pool_kernel average_pool{"avg_pool_s8_mve", isa::mve, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_mve", isa::mve, pool_kind::maximum, pool_any_maximum};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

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

inline constexpr pool_kernel average_pool{"avg_pool_s8_mve", isa::mve, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_mve", isa::mve, pool_kind::maximum, pool_maximum};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

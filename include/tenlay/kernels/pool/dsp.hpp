#pragma once

#include "tenlay/kernels/pool/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

class wide_maximum {
 public:
  static constexpr index_t channels = 4;

  explicit wide_maximum(const pool_block& block) noexcept
      : best_(in_each_byte(block.low)), high_(in_each_byte(block.high)) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept { best_ = larger_bytes(best_, read<word>(tap)); }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept { write(out, smaller_bytes(best_, high_)); }

 private:
  word best_, high_;
};

/// Sums are 16-bit.
class wide_average {
 public:
  static constexpr index_t channels = 4;
  static constexpr bool suits(const pool_block& block) noexcept { return block.rows * block.columns <= 256; }

  explicit wide_average(const pool_block& block) noexcept : block_(block) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    even_ = even_bytes(read<word>(tap), even_);
    odd_ = odd_bytes(read<word>(tap), odd_);
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    const std::int32_t sums[] = {low_half(even_), low_half(odd_), high_half(even_), high_half(odd_)};
    for (int c = 0; c < channels; ++c) out[c] = scalar::average_of(block_.start + sums[c], block_);
  }

 private:
  const pool_block& block_;
  word even_ = 0, odd_ = 0;
};

#include "tenlay/kernels/pool/generic.inl"

inline constexpr pool_kernel average_pool{"avg_pool_s8_dsp", isa::dsp, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_dsp", isa::dsp, pool_kind::maximum, pool_maximum};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#pragma once

#include "tenlay/kernels/lanes/portable.hpp"
#include "tenlay/kernels/pool/scalar.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

/// With their top bits flipped, since SSE2 compares only unsigned bytes.
class wide_maximum {
 public:
  static constexpr index_t channels = 16;

  TENLAY_ALWAYS_INLINE explicit wide_maximum(const pool_block& block) noexcept
      : best_(static_cast<std::uint8_t>(block.low + 128)), high_(static_cast<std::uint8_t>(block.high + 128)) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    best_ = (xsimd::max)(best_, vector::as<std::uint8_t>(vector::load(tap)) ^ 128);
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    vector::store(out, (xsimd::min)(best_, high_) ^ 128);
  }

 private:
  batch<std::uint8_t> best_, high_;
};

/// Multiplies by a reciprocal in float. With a quarter added, and up to a divisor of 2^13, a quotient stays further
/// from a whole number than its error.
class wide_average {
 public:
  static constexpr index_t channels = 8;
  static constexpr bool suits(const pool_block& block) noexcept { return block.divisor <= 1 << 13; }

  TENLAY_ALWAYS_INLINE explicit wide_average(const pool_block& block) noexcept
      : lower_(in_each_lane(block.start)),
        upper_(lower_),
        nudge_(block.nudge),
        term_(2 * block.divisor + 1),
        reciprocal_(quotient(0.25F, static_cast<float>(block.divisor))),
        pack_(0, block.low, block.high) {}

  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    lower_ += widened(tap);
    upper_ += widened(tap + 4);
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    const int16_lanes words = pack_.words(divided(lower_), divided(upper_));
    byte_packer::store_part<2>(out, pack_.bytes(words, words), 0);
  }

 private:
  TENLAY_ALWAYS_INLINE vector::ints divided(int32_lanes sums) const noexcept {
    const int32_lanes quarters = 4 * with_signs_of(sums + (sums >> 31 & nudge_), sums) + term_;
    const fp32_lanes quotients = __builtin_convertvector(quarters, fp32_lanes) * reciprocal_;
    return recast<vector::ints>(with_signs_of(__builtin_convertvector(quotients, int32_lanes), sums));
  }

  int32_lanes lower_, upper_;
  std::int32_t nudge_, term_;
  float reciprocal_;
  byte_packer pack_;
};

#include "tenlay/kernels/pool/generic.inl"

inline constexpr pool_kernel average_pool{"avg_pool_s8_portable", isa::portable, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_portable", isa::portable, pool_kind::maximum, pool_maximum};

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

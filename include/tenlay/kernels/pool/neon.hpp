#pragma once

#include "tenlay/kernels/pool/scalar.hpp"
#include "tenlay/kernels/requantize/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

class wide_maximum {
 public:
  static constexpr index_t channels = 16;

  TENLAY_ALWAYS_INLINE explicit wide_maximum(const pool_block& block) noexcept
      : best_(vdupq_n_s8(static_cast<std::int8_t>(block.low))),
        high_(vdupq_n_s8(static_cast<std::int8_t>(block.high))) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept { best_ = vmaxq_s8(best_, vld1q_s8(tap)); }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept { vst1q_s8(out, vminq_s8(best_, high_)); }

 private:
  int8x16_t best_, high_;
};

/// Divides in float. Up to a divisor of 2^14, a quotient that is not a tie stays further from one than its error.
class wide_average {
 public:
  static constexpr index_t channels = 8;
  static constexpr bool suits(const pool_block& block) noexcept { return block.divisor <= 1 << 14; }

  TENLAY_ALWAYS_INLINE explicit wide_average(const pool_block& block) noexcept
      : lower_(vdupq_n_s32(block.start)),
        upper_(lower_),
        nudge_(vdupq_n_s32(block.nudge)),
        divisor_(vdupq_n_f32(static_cast<float>(block.divisor))),
        pack_(0, block.low, block.high) {}

  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    const int16x8_t values = vmovl_s8(vld1_s8(tap));
    lower_ = vaddw_s16(lower_, vget_low_s16(values));
    upper_ = vaddw_high_s16(upper_, values);
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    const int16x8_t words = pack_.words(divided(lower_), divided(upper_));
    byte_packer::store_part<2>(out, pack_.bytes(words, words), 0);
  }

 private:
  TENLAY_ALWAYS_INLINE int32x4_t divided(int32x4_t sums) const noexcept {
    return vcvtaq_s32_f32(vdivq_f32(vcvtq_f32_s32(sums + (sums >> 31 & nudge_)), divisor_));
  }

  int32x4_t lower_, upper_, nudge_;
  float32x4_t divisor_;
  byte_packer pack_;
};

#include "tenlay/kernels/pool/generic.inl"

inline constexpr pool_kernel average_pool{"avg_pool_s8_neon", isa::neon, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_neon", isa::neon, pool_kind::maximum, pool_maximum};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

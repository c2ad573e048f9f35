#pragma once

#include "tenlay/kernels/pool/scalar.hpp"
#include "tenlay/kernels/requantize/avx2.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

class wide_maximum {
 public:
  static constexpr index_t channels = 32;

  TENLAY_ALWAYS_INLINE explicit wide_maximum(const pool_block& block) noexcept
      : best_(_mm256_set1_epi8(static_cast<char>(block.low))), high_(_mm256_set1_epi8(static_cast<char>(block.high))) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept { best_ = _mm256_max_epi8(best_, vector::load(tap)); }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    vector::store(out, _mm256_min_epi8(best_, high_));
  }

 private:
  __m256i best_, high_;
};

/// Divides in float. Half a unit more than the rounding term keeps each quotient 0.5 / divisor from a whole number,
/// which up to a divisor of 2^14 is more than the error of multiplying by the reciprocal.
class wide_average {
 public:
  static constexpr index_t channels = 16;
  static constexpr bool suits(const pool_block& block) noexcept { return block.divisor <= 1 << 14; }

  TENLAY_ALWAYS_INLINE explicit wide_average(const pool_block& block) noexcept
      : lower_(_mm256_set1_epi32(block.start)),
        upper_(lower_),
        nudge_(_mm256_set1_epi32(block.nudge)),
        term_(_mm256_set1_ps(static_cast<float>(block.divisor | 1) / 2)),
        reciprocal_(_mm256_set1_ps(1 / static_cast<float>(block.divisor))),
        pack_(0, block.low, block.high) {}

  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    lower_ = _mm256_add_epi32(lower_, vector::load_widened(tap));
    upper_ = _mm256_add_epi32(upper_, vector::load_widened(tap + 8));
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    const __m256i words = pack_.words(divided(lower_), divided(upper_));
    half_vector::store(out, _mm256_castsi256_si128(pack_.bytes(words, words)));
  }

 private:
  TENLAY_ALWAYS_INLINE __m256i divided(__m256i sums) const noexcept {
    sums = _mm256_add_epi32(sums, _mm256_srai_epi32(sums, 31) & nudge_);
    const __m256 magnitudes = _mm256_add_ps(_mm256_cvtepi32_ps(_mm256_abs_epi32(sums)), term_);
    return _mm256_sign_epi32(_mm256_cvttps_epi32(_mm256_mul_ps(magnitudes, reciprocal_)), sums);
  }

  __m256i lower_, upper_, nudge_;
  __m256 term_, reciprocal_;
  byte_packer pack_;
};

#include "tenlay/kernels/pool/generic.inl"

inline constexpr pool_kernel average_pool{"avg_pool_s8_avx2", isa::avx2, pool_kind::average, pool_average};
inline constexpr pool_kernel max_pool{"max_pool_s8_avx2", isa::avx2, pool_kind::maximum, pool_maximum};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

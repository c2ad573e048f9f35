#pragma once

#include "tenlay/kernels/requantize/contract.hpp"
#include "tenlay/simd/neon/vector.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

/// Scales four narrow channels under either fixed-point rule.
///
/// Doubling a sum before sqdmulh keeps one bit after the point. For a right shift of k, both roundings are then one
/// rounding shift by k + 1, which under double rounding starts 1 further from zero.
class fixed_point_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fixed_point_scaler() = default;
  TENLAY_ALWAYS_INLINE fixed_point_scaler(int32x4_t multipliers, int32x4_t shifts, rounding rule) noexcept
      : multipliers_(multipliers),
        left_shifts_(vmaxq_s32(shifts, vector::zero()) + 1),
        right_shifts_(vminq_s32(shifts, vector::zero()) - 1),
        away_(rule == rounding::double_rounding ? -(shifts >> 31) : vector::zero()) {}
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const conv_target& target, index_t first) noexcept
      : fixed_point_scaler(vector::load(target.multipliers + first), vector::load(target.shifts + first), target.rule) {
  }

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    const int32x4_t halves = vqdmulhq_s32(vshlq_s32(sums, left_shifts_), multipliers_);
    return vrshlq_s32(vmlaq_s32(halves, (halves >> 31) | 1, away_), right_shifts_);
  }

 private:
  int32x4_t multipliers_, left_shifts_, right_shifts_, away_;
};

/// For `conv_finish::rectified`.
class rectified_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  rectified_scaler() = default;
  TENLAY_ALWAYS_INLINE rectified_scaler(const conv_target& target, index_t first) noexcept
      : multipliers_(vector::load(target.multipliers + first)), shifts_(vector::load(target.shifts + first)) {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    return vrshlq_s32(vqrdmulhq_s32(sums, multipliers_), shifts_);
  }

 private:
  int32x4_t multipliers_, shifts_;
};

class fp32_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fp32_scaler() = default;
  TENLAY_ALWAYS_INLINE explicit fp32_scaler(float32x4_t scales) noexcept : scales_(scales) {}
  TENLAY_ALWAYS_INLINE fp32_scaler(const conv_target& target, index_t first) noexcept
      : scales_(vector::load_floats(target.multipliers + first)) {}

  TENLAY_ALWAYS_INLINE int32x4_t operator()(int32x4_t sums) const noexcept {
    return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), scales_));
  }

 private:
  float32x4_t scales_;
};

/// Four registers of scaled values to one of bytes: offset, clamped and in sequence.
class byte_packer {
 public:
  TENLAY_ALWAYS_INLINE byte_packer(std::int32_t zero_point, std::int32_t low, std::int32_t high) noexcept
      : zero_point_(vdupq_n_s16(static_cast<std::int16_t>(zero_point))),
        low_(vdupq_n_s8(static_cast<std::int8_t>(low))),
        high_(vdupq_n_s8(static_cast<std::int8_t>(high))) {}
  TENLAY_ALWAYS_INLINE explicit byte_packer(const conv_target& target) noexcept
      : byte_packer(target.zero_point, target.low, target.high) {}

  TENLAY_ALWAYS_INLINE int16x8_t words(int32x4_t first, int32x4_t second) const noexcept {
    return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(first), second), zero_point_);
  }
  TENLAY_ALWAYS_INLINE int32x4_t bytes(int16x8_t first_words, int16x8_t second_words) const noexcept {
    const int8x16_t packed = vqmovn_high_s16(vqmovn_s16(first_words), second_words);
    return vector::as<int32x4_t>(vminq_s8(vmaxq_s8(packed, low_), high_));
  }

  // A register of 128 bits is in sequence already.
  template <bool Exchanged>
  TENLAY_ALWAYS_INLINE int32x4_t by_lanes(int16x8_t first_words, int16x8_t second_words) const noexcept {
    return bytes(first_words, second_words);
  }
  static TENLAY_ALWAYS_INLINE int32x4_t in_sequence(int32x4_t lanes) noexcept { return lanes; }
  static TENLAY_ALWAYS_INLINE int32x4_t by_halves(int32x4_t lanes) noexcept { return lanes; }

  /// The bytes that came from `Count` registers, after `index` such parts.
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_part(std::int8_t* to, int32x4_t bytes, int index) noexcept {
    if constexpr (Count == 4) vector::store(to, bytes);
    if constexpr (Count == 3) write<std::int32_t>(to + 8, bytes[2]);
    if constexpr (Count == 2 || Count == 3) write(to, index == 0 ? vget_low_s32(bytes) : vget_high_s32(bytes));
    if constexpr (Count == 1) write<std::int32_t>(to, bytes[index]);
  }

 private:
  int16x8_t zero_point_;
  int8x16_t low_, high_;
};

TENLAY_ALWAYS_INLINE uint32_lanes upper_product(uint32x4_t a, uint32x4_t b) noexcept {
  return vuzp2q_u32(vreinterpretq_u32_u64(vmull_u32(vget_low_u32(a), vget_low_u32(b))),
                    vreinterpretq_u32_u64(vmull_high_u32(a, b)));
}

#include "tenlay/kernels/requantize/generic.inl"

/// What a convolution needs to requantize in these registers.
struct scaling_vector : vector {
  static constexpr bool masks_stores = false;
  using fp32_scaler = neon::fp32_scaler;
  using fixed_point_scaler = neon::fixed_point_scaler;
  using rectified_scaler = neon::rectified_scaler;
  using byte_packer = neon::byte_packer;
  template <int Registers>
  static constexpr requantize_fn* requantize = neon::requantize<Registers>;
};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

// These registers cannot shift each lane by a count of its own, so the scalers multiply by powers of two.
#pragma once

#include "tenlay/kernels/requantize/contract.hpp"
#include "tenlay/simd/portable/instructions.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

/// @pre the exponents are from 0 to 30.
TENLAY_ALWAYS_INLINE uint32_lanes powers_of_two(int32_lanes exponents) noexcept {
  return as_unsigned(__builtin_convertvector(recast<fp32_lanes>((exponents + 127) << 23), int32_lanes));
}

/// To nearest even. A result that would be beyond 2^17 is that, on the same side, and a NaN's is not defined.
TENLAY_ALWAYS_INLINE vector::ints rounded_lanes(vector::floats values) noexcept {
  const auto any = recast<fp32_lanes>(values);
  const fp32_lanes most = fp32_lanes{} + 0x1p17F;
  const fp32_lanes raised = any < -most ? -most : any;
  return recast<vector::ints>(as_signed((most < raised ? most : raised) + rounding_term) -
                              bit_cast<std::int32_t>(rounding_term));
}

/// Scales four narrow channels under either fixed-point rule.
///
/// The upper half of 4 * sum * multiplier is the scaled sum with one bit after the point. For a right shift of k, both
/// roundings are then one addition and a shift by k + 1: of 2^k, and under double rounding 1 more away from zero.
class fixed_point_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fixed_point_scaler() = default;
  TENLAY_ALWAYS_INLINE fixed_point_scaler(vector::ints multipliers, vector::ints shifts, rounding rule) noexcept
      : multipliers_(as_unsigned(multipliers)),
        left_(powers_of_two(larger_lanes(as_signed(shifts), int32_lanes{}) + 2)) {
    const int32_lanes k = clamped_lanes(-as_signed(shifts), 0, 30);  // From 30 on, every result is 0.
    const uint32_lanes away = as_unsigned(k > 0) & (rule == rounding::double_rounding ? 1U : 0U);
    terms_ = powers_of_two(k) + away + 0x80000000U;
    if_negative_ = multipliers_ + 2 * away;
    excess_ = powers_of_two(30 - k);
    right_ = 2 * excess_;
  }
  TENLAY_ALWAYS_INLINE fixed_point_scaler(const conv_target& target, index_t first) noexcept
      : fixed_point_scaler(vector::load(target.multipliers + first), vector::load(target.shifts + first), target.rule) {
  }

  /// Products are unsigned, so the second takes its operand 2^31 higher, which leaves `excess_`.
  TENLAY_ALWAYS_INLINE vector::ints operator()(vector::ints sums) const noexcept {
    const uint32_lanes halves = upper_product(as_unsigned(sums) * left_, multipliers_);
    const uint32_lanes nudged = halves + terms_ - (if_negative_ & as_unsigned(sums >> 31));
    return recast<vector::ints>(upper_product(nudged, right_) - excess_);
  }

 private:
  uint32_lanes multipliers_, left_, terms_, if_negative_, excess_, right_;
};

/// For `conv_finish::rectified`, where a negative sum can count as 0.
class rectified_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  rectified_scaler() = default;
  TENLAY_ALWAYS_INLINE rectified_scaler(const conv_target& target, index_t first) noexcept
      : multipliers_(2 * as_unsigned(vector::load(target.multipliers + first))) {
    const int32_lanes k = clamped_lanes(-as_signed(vector::load(target.shifts + first)), 1, 30);
    terms_ = powers_of_two(k) + 1;
    right_ = powers_of_two(31 - k);
  }

  TENLAY_ALWAYS_INLINE vector::ints operator()(vector::ints sums) const noexcept {
    const uint32_lanes positive = as_unsigned(sums) & ~as_unsigned(sums >> 31);
    return recast<vector::ints>(upper_product(upper_product(positive + positive, multipliers_) + terms_, right_));
  }

 private:
  uint32_lanes multipliers_, terms_, right_;
};

class fp32_scaler {
 public:
  static constexpr bool exchanges_lanes = false;

  fp32_scaler() = default;
  TENLAY_ALWAYS_INLINE explicit fp32_scaler(vector::floats scales) noexcept : scales_(scales) {}
  TENLAY_ALWAYS_INLINE fp32_scaler(const conv_target& target, index_t first) noexcept
      : scales_(vector::load_floats(target.multipliers + first)) {}

  TENLAY_ALWAYS_INLINE vector::ints operator()(vector::ints sums) const noexcept {
    return rounded_lanes(xsimd::batch_cast<float>(sums) * scales_);
  }

 private:
  vector::floats scales_;
};

/// Four registers of scaled values to one of bytes: offset, clamped and in sequence.
class byte_packer {
 public:
  TENLAY_ALWAYS_INLINE byte_packer(std::int32_t zero_point, std::int32_t low, std::int32_t high) noexcept
      : zero_point_(static_cast<std::int16_t>(zero_point)),
        low_(static_cast<std::int16_t>(low - zero_point)),
        high_(static_cast<std::int16_t>(high - zero_point)) {}
  TENLAY_ALWAYS_INLINE explicit byte_packer(const conv_target& target) noexcept
      : byte_packer(target.zero_point, target.low, target.high) {}

  TENLAY_ALWAYS_INLINE int16_lanes words(vector::ints first, vector::ints second) const noexcept {
    const auto values = recast<batch<std::int16_t>>(saturated_words(first, second));
    return recast<int16_lanes>(xsimd::clip(values, low_, high_) + zero_point_);
  }
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): other tiers clamp here.
  TENLAY_ALWAYS_INLINE vector::ints bytes(int16_lanes first_words, int16_lanes second_words) const noexcept {
    return saturated_bytes(first_words, second_words);
  }

  // A register of 128 bits is in sequence already.
  template <bool Exchanged>
  TENLAY_ALWAYS_INLINE vector::ints by_lanes(int16_lanes first_words, int16_lanes second_words) const noexcept {
    return bytes(first_words, second_words);
  }
  static TENLAY_ALWAYS_INLINE vector::ints in_sequence(vector::ints lanes) noexcept { return lanes; }
  static TENLAY_ALWAYS_INLINE vector::ints by_halves(vector::ints lanes) noexcept { return lanes; }

  /// The bytes that came from `Count` registers, after `index` such parts.
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_part(std::int8_t* to, vector::ints bytes, int index) noexcept {
    using halves = std::int64_t __attribute__((vector_size(register_bytes)));
    if constexpr (Count == 4) vector::store(to, bytes);
    if constexpr (Count == 3) write<std::int32_t>(to + 8, as_signed(bytes)[2]);
    if constexpr (Count == 2 || Count == 3) write<std::int64_t>(to, recast<halves>(bytes)[index]);
    if constexpr (Count == 1) write<std::int32_t>(to, as_signed(bytes)[index]);
  }

 private:
  batch<std::int16_t> zero_point_, low_, high_;
};

#include "tenlay/kernels/requantize/generic.inl"

/// What a convolution needs to requantize in these registers.
struct scaling_vector : vector {
  static constexpr bool masks_stores = false;
  using fp32_scaler = portable::fp32_scaler;
  using fixed_point_scaler = portable::fixed_point_scaler;
  using rectified_scaler = portable::rectified_scaler;
  using byte_packer = portable::byte_packer;
  template <int Registers>
  static constexpr requantize_fn* requantize = portable::requantize<Registers>;
};

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

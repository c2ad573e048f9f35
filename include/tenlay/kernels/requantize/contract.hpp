// What becomes of a convolution's sums.
//
// The products of a window add up within int32, but with the bias they need not: then a kernel's sum wraps. Most
// channels are *narrow*, and are scaled in a few instructions. The *wide* ones take a scaler that works for any.
#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"

namespace tenlay::detail {

/// Weights that have a zero point take nine bits once it is taken off. Small cores' kernels take them as any others.
enum class conv_kind : std::uint8_t { dense, depthwise, nine_bit_dense, nine_bit_depthwise };

/// A kernel writes its sums as they are, or scales those of narrow channels to int8 under one kind of rule.
enum class conv_finish : std::uint8_t {
  sums,
  fp32,
  fixed_point,
  rectified,  ///< Double rounding with negative shifts, where a ReLU hides how negative sums round.
};
inline constexpr int conv_finishes = 4;

struct channel_factors {
  std::int32_t bias;
  std::int32_t multiplier;  // Under rounding::fp32, the bits of the scale.
  std::int32_t shift;
};

/// A factor of 1 under the fixed-point rules.
inline constexpr channel_factors unit_factors{0, std::int32_t{1} << 30, 1};

/// Rows of pixels whose channels are adjacent. Unless they are sums, each value is
/// clamp(the sum scaled under the rule + zero_point, low, high).
struct conv_target {
  void* data;
  index_t row_stride, pixel_stride;  // In values.
  index_t channels;
  rounding rule{};
  const std::int32_t* biases = nullptr;
  const std::int32_t* multipliers = nullptr;
  const std::int32_t* shifts = nullptr;
  std::int32_t zero_point = 0, low = 0, high = 0;
};

/// Takes a row of sums, narrow or wide, to row 0 of the target. It writes only the target's channels.
/// @pre the factors are `normalized`.
using requantize_fn = void(const std::int32_t* sums, index_t sums_stride, index_t pixels,
                           const conv_target& target) noexcept;

/// How many bits most scalers move a sum left before they multiply it.
inline constexpr std::int32_t usual_spare_bits = 2;

/// From this shift on, a multiplier of 2^30 or more takes any sum but 0 past the ends of int8.
inline constexpr std::int32_t saturating_shift = 10;

inline namespace TENLAY_ISA_KEY {

/// Whether a sum stays within int32 as it moves left, and under fp32 once it is scaled.
/// @param reach The largest magnitude of the sum without its bias.
constexpr bool is_narrow(const channel_factors& factors, std::int32_t reach, rounding rule,
                         std::int32_t spare_bits = usual_spare_bits) noexcept {
  if (rule == rounding::single_rounding_away) return false;  // Only the wide scaler has it.
  const bool is_float = rule == rounding::fp32;
  const std::int32_t exponent = is_float ? (factors.multiplier >> 23) - 127 : factors.shift;
  const std::int32_t bits = exponent >= 0 ? exponent + usual_spare_bits : is_float ? 0 : spare_bits;
  const std::int32_t room = (INT32_MAX >> smaller<std::int32_t>(bits, 31)) - reach;
  return factors.bias <= room && factors.bias >= -room;
}

/// The same results, from a shift of at most `saturating_shift`, or from a scale that is neither subnormal nor -0.
constexpr channel_factors normalized(channel_factors factors, rounding rule) noexcept {
  if (rule == rounding::fp32 && factors.multiplier < bit_cast<std::int32_t>(0x1p-40F)) factors.multiplier = 0;
  for (; factors.shift > 0 && factors.multiplier < std::int32_t{1} << 30; --factors.shift) factors.multiplier *= 2;
  factors.shift = smaller(factors.shift, saturating_shift);
  return factors;
}

/// The whole sum, from the one that wrapped.
constexpr std::int64_t unwrapped(std::int32_t sum, std::int32_t bias) noexcept {
  return std::int64_t{bias} +
         static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) - static_cast<std::uint32_t>(bias));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

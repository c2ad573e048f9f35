// The exponentials that an int8 softmax looks up.
#pragma once

#include "tenlay/core/detail/fixed_point.hpp"
#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/params.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// exp(-x) for x >= 0, or 0 where that is below any weight. It stands in for <cmath>, and works in a constant.
constexpr double decay(double x) noexcept {
  if (x > 32) return 0;
  constexpr int squarings = 8;
  const double reduced = x / (1 << squarings);
  double value = 1;
  for (int order = 12; order > 0; --order) value = 1 - reduced * value / order;
  for (int i = 0; i < squarings; ++i) value *= value;
  return value;
}

/// scale * d with 5 bits before the point, or -1 if TensorFlow Lite takes it that it might not fit there.
constexpr std::int64_t tflite_distance(double scale, int d) noexcept {
  if (d == 0) return 0;
  const fixed_point_factor factor = nearest_factor(smaller(scale * 0x1p26, 0x1p31 - 1), ties::upward);
  if (d > (std::int64_t{31} << 26) >> larger<std::int32_t>(factor.shift, 0)) return -1;
  return -scale_fixed_point(-d, factor.multiplier, factor.shift, rounding::double_rounding);
}

constexpr std::uint32_t softmax_weight(double scale, softmax_rule rule, int d) noexcept {
  if (rule == softmax_rule::nearest) return static_cast<std::uint32_t>(nearest_even(0x1p30 * decay(scale * d)));
  const std::int64_t distance = tflite_distance(scale, d);
  return static_cast<std::uint32_t>(distance < 0 ? 0 : fixed_point_decay(distance));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

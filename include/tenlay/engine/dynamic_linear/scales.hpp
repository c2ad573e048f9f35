// Chooses the scale of a group of weights.
#pragma once

#include "tenlay/engine/dynamic_linear/weights.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Some weights of one row.
struct weight_group {
  float operator[](index_t k) const noexcept { return number_at(source, row, first + k); }

  /// The one of the largest magnitude. A NaN is larger than any.
  float peak() const noexcept {
    float found = 0;
    for (index_t k = 0; k < size; ++k) {
      const float next = (*this)[k];
      if (magnitude_bits(next) > magnitude_bits(found)) found = next;
    }
    return found;
  }

  matrix<const void> source;
  index_t row, first, size;
};

/// The scale that puts the peak at `level`, or 1 where all are zero.
inline float scale_at_level(const weight_group& group, float level) noexcept {
  const std::int32_t peak = magnitude_bits(group.peak());
  return peak == 0 ? 1 : quotient(bit_cast<float>(peak), level);
}

/// Each trial puts the peak at another level. Its integers w then get the scale that suits them best, which leaves an
/// error that is the smaller, the larger (sum of x * w)^2 / (sum of w^2) is. In those sums a large x counts for more,
/// since a model suffers most where those are clipped.
/// @param importance Gives that of the group's kth column, from 0 to 1.
template <class Importance>
float scale_of_least_error(const weight_group& group, const Importance& importance) noexcept {
  constexpr int trials = 32;
  const float peak = group.peak();
  if (magnitude_bits(peak) == 0) return 1;
  float mean_square = 0;
  for (index_t k = 0; k < group.size; ++k) mean_square += quotient(group[k], peak) * quotient(group[k], peak);
  mean_square /= static_cast<float>(group.size);
  float levels[trials];
  for (int i = 0; i < trials; ++i) levels[i] = i < 20 ? -7 - static_cast<float>(i) / 8 : 4 + static_cast<float>(i) / 8;
  float products[trials] = {};
  float squares[trials] = {};
  for (index_t k = 0; k < group.size; ++k) {
    const float x = quotient(group[k], peak);
    const float share = importance(k) * __builtin_sqrtf(x * x + mean_square);
    for (int i = 0; i < trials; ++i) {
      const auto w = static_cast<float>(clamped(static_cast<int>(x * levels[i] + 16.5F), 8, 23) - 16);
      products[i] += share * w * x;
      squares[i] += share * w * w;
    }
  }
  int best = 0;
  for (int i = 1; i < trials; ++i) {
    if (products[i] * products[i] * squares[best] > products[best] * products[best] * squares[i]) best = i;
  }
  return peak * quotient(products[best], squares[best]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// The exponential and the reciprocal of TensorFlow Lite's softmax, which must be followed to the last bit.
// A number is a fraction of 2^31, unless a comment gives it bits before the point.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/scales.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Ties go upward.
constexpr std::int64_t fraction_product(std::int64_t a, std::int64_t b) noexcept {
  return (a * b + (std::int64_t{1} << 30)) >> 31;
}

/// value / 2^bits, with ties upward. @pre value >= 0 and bits > 0.
constexpr std::int64_t rounded_shift(std::int64_t value, int bits) noexcept { return ((value >> (bits - 1)) + 1) >> 1; }

/// exp(-x). @param x Positive, with 5 bits before the point.
constexpr std::int64_t fixed_point_decay(std::int64_t x) noexcept {
  // Whole quarters are taken from a table. The rest, up to one quarter, is a Taylor series about -1/8.
  const std::int64_t quarters = (x - 1) >> 24;
  const std::int64_t t = (std::int64_t{1} << 28) - (x - (quarters << 24)) * 32;
  const std::int64_t square = fraction_product(t, t);
  const std::int64_t higher = rounded_shift(fraction_product(square, square), 2) + fraction_product(square, t);
  constexpr std::int64_t third = 715827883;
  constexpr std::int64_t centre = 1895147668;
  std::int64_t value =
      centre + fraction_product(centre, t + rounded_shift(fraction_product(higher, third) + square, 1));

  constexpr std::int64_t of_doubling_quarters[] = {1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242};
  for (int bit = 0; bit < 7; ++bit) {
    if ((quarters >> bit & 1) != 0) value = fraction_product(value, of_doubling_quarters[bit]);
  }
  return value;
}

/// 1 / (2 * half), by three of Newton's steps. @param half From a half to just under 1.
constexpr std::int64_t fixed_point_reciprocal(std::int64_t half) noexcept {
  std::int64_t x = 1515870810 + fraction_product(half, -1010580540);  // 48/17 - 32/17 * half, with 2 bits before.
  for (int step = 0; step < 3; ++step)
    x += 4 * fraction_product(x, (std::int64_t{1} << 29) - fraction_product(half, x));
  return smaller<std::int64_t>(2 * x, INT32_MAX);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

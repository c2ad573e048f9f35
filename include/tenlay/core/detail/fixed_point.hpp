// TensorFlow Lite's functions in fixed point, which must be followed to the last bit.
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

/// value / 2^bits, with ties away from zero. @pre 0 <= bits < 63.
constexpr std::int64_t rounded_shift(std::int64_t value, int bits) noexcept {
  return bits == 0 ? value : (((value - (value < 0 ? 1 : 0)) >> (bits - 1)) + 1) >> 1;
}

constexpr std::int64_t within_int32(std::int64_t value) noexcept { return saturated<std::int32_t>(value); }

/// floor(log2(value)). @pre it is positive.
constexpr int highest_bit(std::int64_t value) noexcept {
  return 63 - __builtin_clzll(static_cast<std::uint64_t>(value));
}

/// exp(-x). @param x Not negative, with 4 or 5 bits before the point.
constexpr std::int64_t fixed_point_decay(std::int64_t x, int whole_bits = 5) noexcept {
  if (x == 0) return INT32_MAX;
  // Whole quarters are taken from a table. The rest, up to one quarter, is a Taylor series about -1/8.
  const std::int64_t quarters = (x - 1) >> (29 - whole_bits);
  const std::int64_t t = (std::int64_t{1} << 28) - ((x - (quarters << (29 - whole_bits))) << whole_bits);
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

/// 2 / (1 + x) with 2 bits before the point, by three of Newton's steps. @param x From 0 to just under 1.
constexpr std::int64_t two_over_one_plus(std::int64_t x) noexcept {
  const std::int64_t half = (x + (std::int64_t{1} << 31)) / 2;
  std::int64_t y = 1515870810 + fraction_product(half, -1010580540);  // 48/17 - 32/17 * half.
  for (int step = 0; step < 3; ++step)
    y += 4 * fraction_product(y, (std::int64_t{1} << 29) - fraction_product(half, y));
  return y;
}

constexpr std::int64_t one_over_one_plus(std::int64_t x) noexcept { return within_int32(2 * two_over_one_plus(x)); }

/// log(x), with 5 bits before the point. @param x At least 1, with 19 bits after the point.
constexpr std::int64_t fixed_point_log(std::int64_t x) noexcept {
  constexpr std::int64_t root_half = 1518500250;
  constexpr std::int64_t fourth_root_half = 1805811301;
  const int excess = larger(highest_bit(x) - 30, 0);  // Past where TensorFlow Lite's own sum overflows.
  x >>= excess;
  // x is r * 2^power, with r near the fourth root of a half. Of two ways to get there, the smaller r is taken.
  const int spare[2] = {30 - highest_bit(x), 30 - highest_bit(fraction_product(x, root_half))};
  const std::int64_t r =
      smaller(within_int32(2 * fraction_product(x << spare[0], root_half)), within_int32(x << spare[1]));
  const std::int64_t quarters = larger(45 - 4 * spare[0], 47 - 4 * spare[1]) + 4 * excess;

  // The logarithm of r is a ratio of polynomials.
  const std::int64_t mean = (r + fourth_root_half + 1) / 2;
  const std::int64_t gap = 2 * (r - fourth_root_half);
  const std::int64_t square = fraction_product(gap, gap);
  const std::int64_t above = fraction_product(gap, r) + fraction_product(fraction_product(gap, square), 117049297);
  const std::int64_t below =
      fraction_product(mean, 1057819769 + gap + fraction_product(127690142, square)) + fraction_product(638450708, gap);
  constexpr std::int64_t log_two = 1488522236;
  return 2 * (fraction_product(quarters << 23, log_two) +
              fraction_product(rounded_shift(above, 6), one_over_one_plus(below)));
}

/// 1 / sqrt(x), by five of Newton's steps. @pre 0 < x < 2^27.
constexpr fixed_point_factor fixed_point_inverse_root(std::int64_t x) noexcept {
  if (x == 1) return {INT32_MAX, 0};
  const int pairs = (30 - highest_bit(x)) / 2 - 1;
  // From here on there are 3 bits before the point.
  const std::int64_t half = rounded_shift(x << (2 * pairs) >> 1, 1);
  std::int64_t y = std::int64_t{1} << 28;
  for (int step = 0; step < 5; ++step) {
    const std::int64_t cube = within_int32(64 * fraction_product(fraction_product(y, y), y));
    y = within_int32(8 * (fraction_product(std::int64_t{3} << 27, y) - fraction_product(half, cube)));
  }
  return {static_cast<std::int32_t>(fraction_product(y, 1518500250) << larger(pairs - 11, 0)), smaller(pairs - 11, 0)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

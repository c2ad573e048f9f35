// Small integer helpers. They stand in for <algorithm>, which is slow to compile and clashes with min and max macros.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
constexpr T smaller(T a, T b) noexcept {
  return b < a ? b : a;
}

template <class T>
constexpr T larger(T a, T b) noexcept {
  return a < b ? b : a;
}

template <class T>
constexpr T clamped(T value, T low, T high) noexcept {
  return smaller(larger(value, low), high);
}

/// @pre value is not the most negative of its type.
template <class T>
constexpr T magnitude(T value) noexcept {
  return value < 0 ? -value : value;
}

/// @pre value >= 0 and divisor > 0.
constexpr index_t ceil_div(index_t value, index_t divisor) noexcept {
  return value == 0 ? 0 : (value - 1) / divisor + 1;  // NOLINT(clang-analyzer-core.DivideZero): the precondition.
}

constexpr index_t round_up(index_t value, index_t step) noexcept { return ceil_div(value, step) * step; }

/// The same two in 64 bits, for sizes on another machine.
constexpr std::int64_t parts_of(std::int64_t value, std::int64_t divisor) noexcept {
  return value == 0 ? 0 : (value - 1) / divisor + 1;  // NOLINT(clang-analyzer-core.DivideZero): the precondition.
}

constexpr std::int64_t round_up_wide(std::int64_t value, std::int64_t step) noexcept {
  return parts_of(value, step) * step;
}

/// The size of each part when `total` is cut evenly into the fewest parts of at most `limit`, in multiples of `step`.
/// @pre total > 0.
constexpr index_t even_part(index_t total, index_t limit, index_t step = 1) noexcept {
  const index_t parts = ceil_div(total, larger(limit / step, index_t{1}) * step);
  return round_up(ceil_div(total, parts), step);
}

/// Turns one wheel of an odometer, back to 0 if it would reach `size`.
/// @return How far it moved. Unless that is positive, the next wheel is due.
constexpr index_t turn(index_t& wheel, index_t size, index_t by = 1) noexcept {
  const index_t step = wheel + by < size ? by : -wheel;
  wheel += step;
  return step;
}

/// Removes the lowest digit of `number`, in this base, and returns it.
constexpr index_t take_digit(index_t& number, index_t base) noexcept {
  const index_t digit = number % base;
  number /= base;
  return digit;
}

/// Converts between integer types. A value that does not fit becomes the nearest one that does.
template <class To, class From>
constexpr To saturated(From value) noexcept {
  static_assert(std::is_signed_v<To> && std::is_integral_v<From>);
  constexpr auto highest = static_cast<To>(static_cast<std::make_unsigned_t<To>>(-1) / 2);
  if constexpr (sizeof(From) > sizeof(To) || (sizeof(From) == sizeof(To) && std::is_unsigned_v<From>)) {
    if (value > static_cast<From>(highest)) return highest;
    if constexpr (std::is_signed_v<From>) {
      if (value < -highest - 1) return -highest - 1;
    }
  }
  return static_cast<To>(value);
}

/// The product modulo 2^N, for sizes that are checked only later.
template <class T>
constexpr T wrapping_product(T a, T b) noexcept {
  using bits = std::make_unsigned_t<T>;
  return static_cast<T>(static_cast<bits>(a) * static_cast<bits>(b));
}

/// @pre a >= 0 and b >= 0.
constexpr std::int64_t saturating_product(std::int64_t a, std::int64_t b) noexcept {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/// @pre a >= 0 and b >= 0.
constexpr std::int64_t saturating_sum(std::int64_t a, std::int64_t b) noexcept {
  return a > INT64_MAX - b ? INT64_MAX : a + b;
}

template <class To, class From>
constexpr To bit_cast(const From& value) noexcept {
  return __builtin_bit_cast(To, value);
}

/// An `index_t` that remembers whether any step of its computation overflowed.
class checked {
 public:
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr checked(Integer value) noexcept : overflowed_(__builtin_add_overflow(value, 0, &value_)) {}

  constexpr bool overflowed() const noexcept { return overflowed_; }
  /// Meaningless after an overflow.
  constexpr index_t value() const noexcept { return value_; }

  constexpr checked& operator+=(checked other) noexcept {
    overflowed_ = __builtin_add_overflow(value_, other.value_, &value_) || overflowed_ || other.overflowed_;
    return *this;
  }
  constexpr checked& operator*=(checked other) noexcept {
    index_t product = 0;
    overflowed_ = __builtin_mul_overflow(value_, other.value_, &product) || overflowed_ || other.overflowed_;
    value_ = product;
    return *this;
  }
  friend constexpr checked operator+(checked a, checked b) noexcept { return a += b; }
  friend constexpr checked operator*(checked a, checked b) noexcept { return a *= b; }

  /// One that overflowed is above all others.
  friend constexpr bool operator<(checked a, checked b) noexcept {
    return !a.overflowed_ && (b.overflowed_ || a.value_ < b.value_);
  }

  /// @pre the value is not negative.
  constexpr checked rounded_up(index_t step) const noexcept {
    return overflowed_ ? *this : checked(ceil_div(value_, step)) * step;
  }

 private:
  index_t value_ = 0;
  bool overflowed_ = false;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

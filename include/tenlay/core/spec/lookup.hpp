// Any function of one 8-bit value, as a table.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/detail/size_checks.hpp"

namespace tenlay {

struct byte_table {
  /// The byte that each stored byte becomes. So for int8, entry 255 is that of -1.
  std::uint8_t entries[256] = {};
  dtype from = dtype::i8;  ///< `i8` or `u8`.
  dtype to = dtype::i8;    ///< Likewise.
};

/// The two sides of a function. A stored integer q stands for scale * (q - zero_point).
struct unary_params {
  double input_scale = 1;
  std::int32_t input_zero_point = 0;
  double output_scale = 1;
  std::int32_t output_zero_point = 0;
  dtype from = dtype::i8;  ///< `i8` or `u8`.
  dtype to = dtype::i8;    ///< Likewise.
};

namespace detail {

template <>
struct failed_value<byte_table> {
  TENLAY_KEYED static constexpr byte_table get() noexcept { return {{}, dtype::boolean, dtype::boolean}; }
};

inline namespace TENLAY_ISA_KEY {

constexpr std::int32_t lowest_byte(dtype type) noexcept { return type == dtype::u8 ? 0 : -128; }

constexpr status check_byte_type(dtype type) noexcept {
  if (type == dtype::i8 || type == dtype::u8) return {};
  return status(errc::dtype_mismatch, "must be i8 or u8").got(static_cast<int>(type));
}

constexpr status check_byte(std::int32_t value, dtype type) noexcept {
  if (type == dtype::i8) return check_int8(value);
  return value >= 0 && value <= 255 ? status() : status(errc::invalid_argument, "must be from 0 to 255").got(value);
}

constexpr status check_unary(const unary_params& sides) noexcept {
  TENLAY_TRY(check_byte_type(sides.from).about("from"));
  TENLAY_TRY(check_byte_type(sides.to).about("to"));
  TENLAY_TRY(check_scale(sides.input_scale).about("input_scale"));
  TENLAY_TRY(check_scale(sides.output_scale).about("output_scale"));
  TENLAY_TRY(check_byte(sides.input_zero_point, sides.from).about("input_zero_point"));
  return check_byte(sides.output_zero_point, sides.to).about("output_zero_point");
}

/// @param steps_for Takes an input less its zero point, and gives the output likewise. @pre the sides passed their
/// check.
template <class Steps>
constexpr byte_table table_in_steps(const unary_params& sides, const Steps& steps_for) noexcept {
  byte_table table{{}, sides.from, sides.to};
  const std::int64_t low = lowest_byte(sides.to);
  for (std::int32_t x = lowest_byte(sides.from); x < lowest_byte(sides.from) + 256; ++x) {
    const std::int64_t y = steps_for(x - sides.input_zero_point) + sides.output_zero_point;
    table.entries[static_cast<std::uint8_t>(x)] = static_cast<std::uint8_t>(clamped(y, low, low + 255));
  }
  return table;
}

/// Ties go away from zero, and a NaN to zero. What is past every 8-bit range stays so.
constexpr std::int64_t nearest_step(double steps) noexcept {
  if (is_nan(steps)) return 0;
  const bool is_far = magnitude_bits(steps) > magnitude_bits(512.0);
  const std::int64_t whole = is_far ? 512 : (static_cast<std::int64_t>(2 * magnitude(steps)) + 1) / 2;
  return float_bits<std::int64_t>(steps) < 0 ? -whole : whole;
}

constexpr std::int64_t rescaled(std::int64_t steps, fixed_point_factor factor) noexcept {
  return scale_fixed_point(steps, factor.multiplier, factor.shift, rounding::double_rounding);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The nearest step to function(x), in double, for each real input x. A NaN gives the zero point.
template <class Function>
constexpr result<byte_table> tabulate(const Function& function, const unary_params& sides) noexcept {
  TENLAY_TRY(detail::check_unary(sides));
  return detail::table_in_steps(sides, [&](std::int32_t steps) {
    return detail::nearest_step(
        detail::quotient(static_cast<double>(function(sides.input_scale * steps)), sides.output_scale));
  });
}

/// The same real values under another scale, zero point or dtype, as TensorFlow Lite Micro rounds them.
constexpr result<byte_table> table_of(const unary_params& sides) noexcept {
  TENLAY_TRY(detail::check_unary(sides));
  const fixed_point_factor factor = detail::bounded_factor(detail::quotient(sides.input_scale, sides.output_scale));
  return detail::table_in_steps(sides, [&](std::int32_t steps) { return detail::rescaled(steps, factor); });
}

/// Keeps int8 values within these bounds.
constexpr result<byte_table> table_of(int8_range bounds) noexcept {
  TENLAY_TRY(detail::check_clamp(bounds));
  return detail::table_in_steps({}, [&](std::int32_t x) { return detail::clamped(x, bounds.low, bounds.high); });
}

/// The table itself, once it is checked.
constexpr result<byte_table> table_of(const byte_table& table) noexcept {
  TENLAY_TRY(detail::check_byte_type(table.from).about("the table's input"));
  TENLAY_TRY(detail::check_byte_type(table.to).about("the table's output"));
  return table;
}

/// One table that does `first` and then `second`.
constexpr result<byte_table> chained(const byte_table& first, const byte_table& second) noexcept {
  TENLAY_TRY(detail::check_dtype(second.from, first.to).about("the second table's input"));
  byte_table both{{}, first.from, second.to};
  for (int i = 0; i < 256; ++i) both.entries[i] = second.entries[first.entries[i]];
  return table_of(both);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

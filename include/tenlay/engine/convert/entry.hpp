// A copy that also changes each element, and the entry that runs it.
#pragma once

#include <cstdint>

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/convert/contract.hpp"

namespace tenlay::detail {

/// A float or an int32 for each channel. With a stride of 0 there is one for all, and with no data it is `otherwise`.
struct channel_values {
  const void* data;
  index_t stride;
  bool is_int32;
  float otherwise;
};

/// The arithmetic of a `convert_run`, with its constants given for each index of `axis`.
struct element_map {
  int axis;  // -1 if no constant varies.
  channel_values subtract, multiply, add;
  bool invert_multiplier;
  std::int32_t low, high;
  convert_kind kind = convert_kind::affine;
};

/// @pre the views passed `check_convertible`, and the dtypes suit the map.
TENLAY_ENTRY void run_convert(const any_const_view& source, const any_view& destination, const element_map& map,
                              const executor& threads) noexcept;

/// The same with a cast of each element. It is an entry of its own, so that firmware which only quantizes links no
/// cast.
TENLAY_ENTRY void run_cast(const any_const_view& source, const any_view& destination, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

inline status check_convertible(const any_const_view& source, const any_view& destination) noexcept {
  TENLAY_TRY(source.check().about("source"));
  TENLAY_TRY(destination.check().about("destination"));
  TENLAY_TRY(check_shape(destination.sizes(), source.sizes()).about("destination"));
  return check_separate(source, destination).about("destination");
}

inline float value_for(const channel_values& values, index_t channel) noexcept {
  if (values.data == nullptr) return values.otherwise;
  if (values.is_int32)
    return static_cast<float>(static_cast<const std::int32_t*>(values.data)[channel * values.stride]);
  return static_cast<const float*>(values.data)[channel * values.stride];
}

/// Positive, finite, and so is its reciprocal. By the bits, so that no optimisation can pass a NaN.
constexpr bool is_usable_scale(float scale) noexcept {
  return bit_cast<std::uint32_t>(scale) >= 0x00800000U && bit_cast<std::uint32_t>(scale) < 0x7F800000U;
}

struct integer_range {
  std::int32_t low, high;
};

/// Meaningful only if is_narrow_integer(type).
constexpr integer_range range_of(dtype type) noexcept {
  if (type == dtype::u8) return {0, 255};
  return type == dtype::i8 ? integer_range{-128, 127} : integer_range{-32768, 32767};
}

constexpr status check_zero_point(std::int32_t zero_point, dtype type) noexcept {
  if (zero_point >= range_of(type).low && zero_point <= range_of(type).high) return {};
  return status(errc::invalid_argument, "is not a value of the integer dtype").about("zero point").got(zero_point);
}

constexpr channel_values constant(float value) noexcept { return {nullptr, 0, false, value}; }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/convert/table.hpp"
#endif

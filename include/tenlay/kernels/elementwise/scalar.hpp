#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/elementwise/contract.hpp"
#include "tenlay/kernels/requantize/word_scaler.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

#include "tenlay/kernels/elementwise/rows.inl"

using map_lanes = std::int32_t;

constexpr map_lanes clamped_lanes(map_lanes value, std::int32_t low, std::int32_t high) noexcept {
  return clamped(value, low, high);
}

constexpr map_lanes upper_word(map_lanes a, map_lanes b) noexcept {
  return static_cast<map_lanes>(std::uint64_t{static_cast<std::uint32_t>(a)} * static_cast<std::uint32_t>(b) >> 32U);
}

inline constexpr index_t map_step = 1;

using byte_lanes = std::int8_t;

constexpr byte_lanes load_bytes(const std::int8_t* from) noexcept { return *from; }
constexpr void store_bytes(std::int8_t* to, byte_lanes value) noexcept { *to = value; }
constexpr byte_lanes in_each_byte(std::int32_t value) noexcept { return static_cast<byte_lanes>(value); }
constexpr byte_lanes larger_bytes(byte_lanes a, byte_lanes b) noexcept { return larger(a, b); }
constexpr byte_lanes smaller_bytes(byte_lanes a, byte_lanes b) noexcept { return smaller(a, b); }

struct table_reader {
  explicit table_reader(const std::uint8_t* entries) noexcept : table(entries) {}

  byte_lanes operator()(byte_lanes index) const noexcept {
    return static_cast<byte_lanes>(table[static_cast<std::uint8_t>(index)]);
  }

  const std::uint8_t* table;
};

class fixed_point_word {
 public:
  fixed_point_word(fixed_point_factor factor, rounding rule) noexcept
      : scale_({0, factor.multiplier, factor.shift}, rule) {}

  TENLAY_ALWAYS_INLINE map_lanes shuffled(map_lanes value) const noexcept { return scale_(value); }
  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes value) const noexcept { return scale_(value); }

 private:
  word_scaler scale_;
};

class fp32_word {
 public:
  fp32_word(fixed_point_factor factor, rounding /*rule*/) noexcept : scale_(bit_cast<float>(factor.multiplier)) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes value) const noexcept {
    return round_to_even(clamped(static_cast<float>(value) * scale_, -256.0F, 256.0F));
  }

 private:
  float scale_;
};

template <rounding Rule>
using lane_scaler = std::conditional_t<Rule == rounding::fp32, fp32_word, fixed_point_word>;

template <class Operation>
TENLAY_LEAF void map_pairs(const map_factors& given, const map_block& block) noexcept {
  const map_factors factors = given;  // Stores of bytes could alias the original.
  const Operation operation(factors);
  map_rows<map_step>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    *out = static_cast<std::int8_t>(clamped(operation(*a, *b) + factors.zero_points[2], factors.low, factors.high));
  });
}

#define TENLAY_TIER scalar
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

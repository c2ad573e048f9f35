// What an Ethos-U55 asks of every tensor.
#pragma once

#include "tenlay/delegate/arm.hpp"
#include "tenlay/delegate/ethos_u55/rules.hpp"
#include "tenlay/delegate/tosa.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

inline constexpr dtype_set base_types{dtype::i8, dtype::u8, dtype::i16, dtype::i32};
inline constexpr dtype_set movable_types{dtype::i8, dtype::i16, dtype::i32};
inline constexpr dtype_set narrow_types{dtype::i8, dtype::i16};

constexpr verdict check_base_type(dtype type) noexcept {
  return verdict::require(ethos_u55::rule::dtype_base, base_types.contains(type),
                          type == dtype::i64 ? outcome::needs_rewriting : outcome::rejected);
}

constexpr verdict check_movable(dtype type) noexcept {
  return verdict::require(ethos_u55::rule::dtype_move, movable_types.contains(type));
}

constexpr verdict check_tabled(dtype type) noexcept {
  return verdict::require(ethos_u55::rule::dtype_table, narrow_types.contains(type));
}

/// Of TOSA's limits, the partitioner tests only the rank.
constexpr verdict check_extent(const dims& sizes, dtype type, ethos_u55::rules set) noexcept {
  return set == ethos_u55::rules::vela ? check_arm_rank(sizes) & tosa::check_level(sizes, type) : check_arm_rank(sizes);
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// What an operator must satisfy before any delegate's rules make sense.
#pragma once

#include <cstdint>

#include "tenlay/core/dims.hpp"
#include "tenlay/delegate/verdict.hpp"
#include "tenlay/layout/dim_order.hpp"

namespace tenlay {
namespace malformed {

inline constexpr delegate_rule rank{"malformed.rank", "a shape is a list of at most TENLAY_MAX_RANK sizes"};
inline constexpr delegate_rule size{"malformed.size", "no size is negative"};
inline constexpr delegate_rule overflow{"malformed.overflow", "the element count is below 2^63 - 1"};
inline constexpr delegate_rule element_count{"malformed.element_count", "a view keeps the number of elements"};
inline constexpr delegate_rule permutation{"malformed.permutation", "a permutation names each axis exactly once"};

}  // namespace malformed

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// @pre no size is negative.
constexpr std::int64_t saturating_count(const dims& sizes) noexcept {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) count = saturating_product(count, size);
  return count;
}

constexpr verdict well_formed_shape(const dims& sizes) noexcept {
  if (!sizes.valid()) return verdict::reject(malformed::rank, sizes.check().actual(), max_rank);
  for (const std::int64_t size : sizes) {
    if (size < 0) return verdict::reject(malformed::size, size, 0);
  }
  return verdict::at_most(malformed::overflow, saturating_count(sizes), INT64_MAX - 1);
}

constexpr verdict well_formed_view(const dims& input, const dims& output) noexcept {
  const verdict shapes = well_formed_shape(input) & well_formed_shape(output);
  if (!shapes.accepted() || saturating_count(input) == saturating_count(output)) return shapes;
  return verdict::reject(malformed::element_count, saturating_count(output), saturating_count(input));
}

constexpr verdict well_formed_permute(const dims& input, const dims& permutation) noexcept {
  const verdict shape = well_formed_shape(input);
  if (!shape.accepted() || check_dim_order(permutation, input.size()).ok()) return shape;
  return verdict::reject(malformed::permutation);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

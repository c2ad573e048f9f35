// What the operators that work along one axis share.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"

namespace tenlay::detail {

/// Up to this length, the rounding errors of a softmax's weights add up to at most half a step of its output.
inline constexpr index_t line_length_limit = index_t{1} << 22;

inline namespace TENLAY_ISA_KEY {

/// The axis, counted from the start. @pre the sizes are sound.
constexpr result<int> line_axis(int axis, const dims& input) noexcept {
  const result<int> found = resolve_axis(axis, input.size());
  TENLAY_TRY(found.status().about("input"));
  if (input[*found] <= line_length_limit) return found;
  return status(errc::unsupported, "too many values along the axis")
      .about("input")
      .at_axis(*found)
      .expecting(line_length_limit)
      .got(input[*found]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

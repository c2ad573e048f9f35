// Softmax.
#pragma once

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/detail/size_checks.hpp"

namespace tenlay::detail {

/// Up to this length, the rounding errors of the weights add up to at most half a step of the output.
inline constexpr index_t softmax_length_limit = index_t{1} << 22;

inline namespace TENLAY_ISA_KEY {

constexpr status check_softmax(const softmax_params& params) noexcept {
  if (params.rule > softmax_rule::tflite) return status(errc::invalid_argument, "is unknown").about("rule");
  return check_scale(params.input_scale).about("input_scale");
}

/// The axis, counted from the start. @pre the sizes are sound.
constexpr result<int> softmax_axis(int axis, const dims& input) noexcept {
  const result<int> found = resolve_axis(axis, input.size());
  TENLAY_TRY(found.status().about("input"));
  if (input[*found] <= softmax_length_limit) return found;
  return status(errc::unsupported, "too many values in one softmax")
      .about("input")
      .at_axis(*found)
      .expecting(softmax_length_limit)
      .got(input[*found]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

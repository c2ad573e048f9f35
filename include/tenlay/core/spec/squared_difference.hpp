// The square of the difference of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// Inputs move left by this many bits before they are scaled, which keeps a square below 2^30.
inline constexpr int square_headroom = 7;

/// Both inputs go to a common scale, and the square goes from there to the output's.
struct squared_difference_spec {
  static constexpr char kind[] = "squared_difference_s8";
  static constexpr binary_kind function = binary_kind::squared_difference;

  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    const double common = 2 * larger(params.a_scale, params.b_scale);
    derived.rule = in_fixed_point(params.rule);
    derived.factors[0] = bounded_factor(quotient(params.a_scale, common));
    derived.factors[1] = bounded_factor(quotient(params.b_scale, common));
    derived.factors[2] =
        bounded_factor(quotient(common * common, params.output_scale * power_of_two(2 * square_headroom)));
  }
};

}  // namespace tenlay::detail

// The larger or the smaller of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// Each input's factor takes it to the output's scale.
struct extremum_spec {
  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    derived.rule = in_fixed_point(params.rule);
    derived.factors[0] = bounded_factor(quotient(params.a_scale, params.output_scale));
    derived.factors[1] = bounded_factor(quotient(params.b_scale, params.output_scale));
  }
};

struct maximum_spec : extremum_spec {
  static constexpr char kind[] = "maximum_s8";
  static constexpr binary_kind function = binary_kind::maximum;
};

struct minimum_spec : extremum_spec {
  static constexpr char kind[] = "minimum_s8";
  static constexpr binary_kind function = binary_kind::minimum;
};

}  // namespace tenlay::detail

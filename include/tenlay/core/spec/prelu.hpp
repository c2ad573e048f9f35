// A ReLU whose slopes below zero are a second int8 tensor.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// The first factor is for an input from zero up, and the second for its product with the slope.
struct prelu_spec {
  static constexpr char kind[] = "prelu_s8";
  static constexpr binary_kind function = binary_kind::prelu;

  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    derived.rule = in_fixed_point(params.rule);
    derived.factors[0] = bounded_factor(quotient(params.a_scale, params.output_scale));
    derived.factors[1] = bounded_factor(quotient(params.a_scale * params.b_scale, params.output_scale));
  }
};

}  // namespace tenlay::detail

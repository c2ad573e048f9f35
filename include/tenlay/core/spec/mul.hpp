// The product of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// Only the output has a factor, of at most `saturating_factor`. Under `fp32` its multiplier is a float's bits.
struct mul_spec {
  static constexpr char kind[] = "mul_s8";
  static constexpr binary_kind function = binary_kind::mul;

  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    const double factor = smaller(quotient(params.a_scale * params.b_scale, params.output_scale), saturating_factor);
    const auto scale = static_cast<float>(factor < 0x1p-32 ? 0 : factor);
    derived.factors[2] =
        params.rule == rounding::fp32 ? fixed_point_factor{bit_cast<std::int32_t>(scale), 0} : bounded_factor(factor);
  }
};

}  // namespace tenlay::detail

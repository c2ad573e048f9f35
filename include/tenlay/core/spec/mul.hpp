// The product of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay {

/// A stored integer q stands for scale * (q - zero_point).
struct mul_params {
  double a_scale = 1;
  std::int32_t a_zero_point = 0;
  double b_scale = 1;
  std::int32_t b_zero_point = 0;
  double output_scale = 1;
  std::int32_t output_zero_point = 0;
  /// `double_rounding` gives TensorFlow Lite Micro's product.
  rounding rule = rounding::double_rounding;
  int8_range clamp{-128, 127};
};

namespace detail {

struct mul_spec {
  using params_type = mul_params;
  static constexpr char kind[] = "mul_s8";

  /// Only the output has a factor, of at most `saturating_factor`. Under `fp32` its multiplier is a float's bits.
  TENLAY_KEYED static constexpr void derive(const mul_params& params, map_factors& derived) noexcept {
    const double factor = smaller(quotient(params.a_scale * params.b_scale, params.output_scale), saturating_factor);
    const auto in_float = static_cast<float>(factor < 0x1p-32 ? 0 : factor);
    derived.factors[2] = params.rule == rounding::fp32 ? fixed_point_factor{bit_cast<std::int32_t>(in_float), 0}
                                                       : nearest_factor(factor, ties::upward);
  }
};

}  // namespace detail

}  // namespace tenlay

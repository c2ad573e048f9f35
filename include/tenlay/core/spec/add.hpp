// The sum of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// Under a fixed-point rule, inputs move left by this many bits before they are scaled.
inline constexpr int add_headroom = 20;
/// Where the output's shift is positive, a sum this large saturates. Cut to it, a sum is narrow.
inline constexpr std::int32_t add_saturating_sum = 256;

inline namespace TENLAY_ISA_KEY {

/// CMSIS-NN's: both inputs go to a common scale, and their sum goes from there to the output's.
constexpr void derive_add_fixed_point(double a, double b, double output, map_factors& derived) noexcept {
  if (larger(a, b) >= output * power_of_two(add_headroom - 1)) {
    // CMSIS-NN stops here. One step of an input that is this much coarser than all else decides the result, so a
    // finer one does too, and leaves the other its bits.
    const double deciding = 512 * larger(smaller(a, b), output);
    a = smaller(a, deciding);
    b = smaller(b, deciding);
  }
  const double common = 2 * larger(a, b);
  derived.factors[0] = nearest_factor(quotient(a, common), ties::to_even);
  derived.factors[1] = nearest_factor(quotient(b, common), ties::to_even);
  derived.factors[2] =
      nearest_factor(smaller(quotient(common, output * power_of_two(add_headroom)), saturating_factor), ties::to_even);
}

/// XNNPACK's: a weighted sum, whose larger weight has 21 bits. @return False for scales that it does not take.
constexpr bool derive_add_fp32(double a, double b, double output, map_factors& derived) noexcept {
  // A quotient of floats that is rounded to double, and then to float, is the float quotient.
  const auto to_float = [](double value) {
    return static_cast<double>(settled(static_cast<float>(smaller(value, 0x1p127))));
  };
  const double ratios[2] = {to_float(quotient(to_float(a), to_float(output))),
                            to_float(quotient(to_float(b), to_float(output)))};
  const double largest = larger(ratios[0], ratios[1]);
  if (largest < 0x1p-10 || largest >= 256) return false;
  const std::int32_t bits = add_headroom - exponent_of(largest);
  for (int i = 0; i < 2; ++i)
    derived.factors[i] = {static_cast<std::int32_t>(nearest_even(ratios[i] * power_of_two(bits))), 0};
  derived.factors[2] = {0, -bits};
  return true;
}

}  // namespace TENLAY_ISA_KEY

struct add_spec {
  using params_type = add_params;
  static constexpr char kind[] = "add_s8";

  /// Under a fixed-point rule the inputs' factors are below 1, and the output's shift is at most 10. Under `fp32` the
  /// inputs have whole multipliers of at most 2^21, and the output has only a shift, which is negative.
  TENLAY_KEYED static constexpr void derive(const add_params& params, map_factors& derived) noexcept {
    if (params.rule == rounding::fp32) {
      if (derive_add_fp32(params.a_scale, params.b_scale, params.output_scale, derived)) return;
      derived.rule = rounding::single_rounding;
    }
    derive_add_fixed_point(params.a_scale, params.b_scale, params.output_scale, derived);
  }
};

}  // namespace tenlay::detail

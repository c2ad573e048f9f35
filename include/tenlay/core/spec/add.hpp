// The sum and the difference of two int8 tensors.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"

namespace tenlay::detail {

/// Under a fixed-point rule, inputs move left by this many bits before they are scaled.
inline constexpr int add_headroom = 20;
/// Where the output's shift is positive, a sum this large saturates. Cut to it, a sum is narrow.
inline constexpr std::int32_t add_saturating_sum = 256;

inline namespace TENLAY_ISA_KEY {

/// CMSIS-NN's: both inputs go to a common scale, and their sum goes from there to the output's.
/// @param round_ratio Is applied to each ratio of scales.
template <class Round>
constexpr void derive_add_fixed_point(double a, double b, double output, Round round_ratio,
                                      map_factors& derived) noexcept {
  if (larger(a, b) >= output * power_of_two(add_headroom - 1)) {
    // CMSIS-NN stops here. One step of an input that is this much coarser than all else decides the result, so a
    // finer one does too, and leaves the other its bits.
    const double deciding = 512 * larger(smaller(a, b), output);
    a = smaller(a, deciding);
    b = smaller(b, deciding);
  }
  const double common = 2 * larger(a, b);
  const double ratios[3] = {quotient(a, common), quotient(b, common),
                            quotient(common, output * power_of_two(add_headroom))};
  for (int i = 0; i < 3; ++i)
    derived.factors[i] = nearest_factor(smaller(round_ratio(ratios[i]), saturating_factor), ties::to_even);
}

/// XNNPACK's: a weighted sum, whose larger weight has 21 bits. @return False for scales that it does not take.
constexpr bool derive_add_fp32(double a, double b, double output, map_factors& derived) noexcept {
  const double ratios[2] = {in_float(quotient(in_float(a), in_float(output))),
                            in_float(quotient(in_float(b), in_float(output)))};
  const double largest = larger(ratios[0], ratios[1]);
  if (largest < 0x1p-10 || largest >= 256) return false;
  const std::int32_t bits = add_headroom - exponent_of(largest);
  for (int i = 0; i < 2; ++i)
    derived.factors[i] = {static_cast<std::int32_t>(nearest_even(ratios[i] * power_of_two(bits))), 0};
  derived.factors[2] = {0, -bits};
  return true;
}

}  // namespace TENLAY_ISA_KEY

/// Under a fixed-point rule the inputs' factors are below 1, and the output's shift is at most 10. Under `fp32` the
/// inputs have whole multipliers of at most 2^21, and the output has only a shift, which is negative.
struct add_spec {
  static constexpr char kind[] = "add_s8";
  static constexpr binary_kind function = binary_kind::add;

  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    if (params.rule == rounding::fp32 && derive_add_fp32(params.a_scale, params.b_scale, params.output_scale, derived))
      return;
    derived.rule = in_fixed_point(params.rule);
    derive_add_fixed_point(
        params.a_scale, params.b_scale, params.output_scale, [](double ratio) { return ratio; }, derived);
  }
};

/// The same, but TensorFlow Lite Micro divides these scales in float. Under `fp32` b's multiplier is negative.
struct sub_spec {
  static constexpr char kind[] = "sub_s8";
  static constexpr binary_kind function = binary_kind::sub;

  TENLAY_KEYED static constexpr void derive(const binary_params& params, map_factors& derived) noexcept {
    if (params.rule == rounding::fp32 &&
        derive_add_fp32(params.a_scale, params.b_scale, params.output_scale, derived)) {
      derived.factors[1].multiplier *= -1;
      return;
    }
    derived.rule = in_fixed_point(params.rule);
    derive_add_fixed_point(params.a_scale, params.b_scale, params.output_scale, in_float, derived);
  }
};

}  // namespace tenlay::detail

// The factors and the entry of the int8 sum.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/ops/detail/checks.hpp"
#include "tenlay/ops/factors.hpp"

namespace tenlay::detail {

/// @pre the three views are sound, have the same sizes and are not empty.
TENLAY_ENTRY void run_add(const add_factors& factors, const any_const_view& a, const any_const_view& b,
                          const any_view& output, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// CMSIS-NN's: both inputs go to a common scale, and their sum goes from there to the output's.
constexpr void derive_add_fixed_point(double a, double b, double output, add_factors& derived) noexcept {
  if (larger(a, b) >= output * power_of_two(add_headroom - 1)) {
    // CMSIS-NN stops here. One step of an input that is this much coarser than all else decides the result, so a
    // finer one does too, and leaves the other its bits.
    const double deciding = 512 * larger(smaller(a, b), output);
    a = smaller(a, deciding);
    b = smaller(b, deciding);
  }
  const double common = 2 * larger(a, b);
  derived.factors[0] = *to_fixed_point(quotient(a, common));
  derived.factors[1] = *to_fixed_point(quotient(b, common));
  derived.factors[2] =
      *to_fixed_point(smaller(quotient(common, output * power_of_two(add_headroom)), saturating_factor));
}

/// XNNPACK's: a weighted sum, whose larger weight has 21 bits. @return False for scales that it does not take.
constexpr bool derive_add_fp32(double a, double b, double output, add_factors& derived) noexcept {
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

/// @pre the params were checked.
constexpr add_factors derive_add(const add_params& params) noexcept {
  add_factors derived{params.rule,
                      {params.a_zero_point, params.b_zero_point, params.output_zero_point},
                      {},
                      params.clamp.low,
                      params.clamp.high};
  if (params.rule == rounding::fp32) {
    if (derive_add_fp32(params.a_scale, params.b_scale, params.output_scale, derived)) return derived;
    derived.rule = rounding::single_rounding;
  }
  derive_add_fixed_point(params.a_scale, params.b_scale, params.output_scale, derived);
  return derived;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/add_s8_table.hpp"
#endif

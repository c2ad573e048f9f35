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
constexpr status derive_add_fixed_point(double a, double b, double output, add_factors& derived) noexcept {
  const double common = 2 * larger(a, b);
  const result<fixed_point_factor> last = to_fixed_point(common / (output * power_of_two(add_headroom)));
  if (!last.ok() || last->shift > 0) {
    return status(errc::invalid_argument, "must be more than 2^-19 times each input's").about("output_scale");
  }
  derived.factors[0] = *to_fixed_point(a / common);
  derived.factors[1] = *to_fixed_point(b / common);
  derived.factors[2] = *last;
  return {};
}

/// XNNPACK's: a weighted sum, whose larger weight has 21 bits.
constexpr status derive_add_fp32(double a, double b, double output, add_factors& derived) noexcept {
  // A quotient of floats that is rounded to double, and then to float, is the float quotient.
  const auto to_float = [](double value) { return static_cast<double>(static_cast<float>(smaller(value, 0x1p127))); };
  const double ratios[2] = {to_float(to_float(a) / to_float(output)), to_float(to_float(b) / to_float(output))};
  const double largest = larger(ratios[0], ratios[1]);
  if (largest < 0x1p-10 || largest >= 256) {
    return status(errc::invalid_argument, "the larger input scale over it is not in [2^-10, 256)")
        .about("output_scale");
  }
  const std::int32_t bits = add_headroom - exponent_of(largest);
  for (int i = 0; i < 2; ++i)
    derived.factors[i] = {static_cast<std::int32_t>(nearest_even(ratios[i] * power_of_two(bits))), 0};
  derived.factors[2] = {0, -bits};
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/add_s8_table.hpp"
#endif

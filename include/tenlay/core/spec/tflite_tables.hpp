// The tables of TensorFlow Lite Micro's int8 activations, bit for bit.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/fixed_point.hpp"
#include "tenlay/core/spec/lookup.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Both see their input with 4 bits before the point, and saturate where it might not fit there.
constexpr byte_table tflite_sigmoid(const unary_params& sides, bool is_tanh) noexcept {
  const fixed_point_factor factor = nearest_factor(smaller(sides.input_scale * 0x1p27, 0x1p30 - 1), ties::upward);
  const std::int64_t radius = (std::int64_t{15} << 27) >> larger<std::int32_t>(factor.shift, 0);
  return table_in_steps(sides, [&](std::int32_t steps) -> std::int64_t {
    if (magnitude(steps) >= radius) return steps > 0 ? 256 : -256;
    const std::int64_t x = rescaled(steps, factor);
    if (x == 0) return is_tanh ? 0 : 128;
    if (is_tanh) {
      const std::int64_t y = within_int32(4 * (two_over_one_plus(fixed_point_decay(magnitude(x))) - (1 << 29)));
      return rounded_shift(x < 0 ? -y : y, 24);
    }
    const std::int64_t y = one_over_one_plus(fixed_point_decay(magnitude(x), 4));
    return rounded_shift(x < 0 ? INT32_MAX - y : y, 23);
  });
}

/// In 16 bits, with 7 more for the input: it is multiplied by a ramp that goes from 0 at -3 to 1 at 3.
constexpr byte_table tflite_hard_swish(const unary_params& sides) noexcept {
  const auto factor_of = [](double ratio) {
    const fixed_point_factor whole = nearest_factor(smaller(ratio / 128, 0x1p29), ties::upward);
    return fixed_point_factor{
        smaller<std::int32_t>(static_cast<std::int32_t>(rounded_shift(whole.multiplier, 16)), INT16_MAX), whole.shift};
  };
  const fixed_point_factor to_output = factor_of(quotient(sides.input_scale, sides.output_scale));
  const fixed_point_factor to_ramp = factor_of(in_float(quotient(sides.input_scale, 3.0 / 32768)));
  const auto product = [](std::int64_t a, std::int64_t b) { return (a * b + (1 << 14)) >> 15; };
  const auto doubled = [](std::int64_t value, std::int32_t times) -> std::int64_t {
    return saturated<std::int16_t>(value * (std::int64_t{1} << times));
  };
  return table_in_steps(sides, [&](std::int64_t steps) {
    const std::int64_t centred = to_ramp.shift > 0
                                     ? doubled(product(doubled(128 * steps, to_ramp.shift - 1), to_ramp.multiplier), 1)
                                     : rounded_shift(product(128 * steps, to_ramp.multiplier), -to_ramp.shift);
    const std::int64_t ramp = (centred + 32768) >> 1;
    return rounded_shift(ramp * product(128 * steps, to_output.multiplier) / 32768, -to_output.shift);
  });
}

constexpr byte_table tflite_leaky_relu(const unary_params& sides, double alpha) noexcept {
  const auto factor_for = [&](double slope) {
    return bounded_factor(in_float(quotient(in_float(sides.input_scale * slope), sides.output_scale)));
  };
  const fixed_point_factor above = factor_for(1);
  const fixed_point_factor below = factor_for(magnitude(alpha));
  return table_in_steps(sides, [&](std::int32_t steps) {
    return steps >= 0 ? rescaled(steps, above) : (alpha < 0 ? -1 : 1) * rescaled(steps, below);
  });
}

constexpr byte_table tflite_abs(const unary_params& sides) noexcept {
  const fixed_point_factor factor = bounded_factor(in_float(quotient(sides.input_scale, sides.output_scale)));
  return table_in_steps(sides, [&](std::int32_t steps) { return rescaled(magnitude(steps), factor); });
}

inline byte_table tflite_elu(const unary_params& sides) noexcept {
  const double inverse = in_float(quotient(1.0, sides.output_scale));
  return table_in_steps(sides, [&](std::int32_t steps) {
    const double x = in_float(sides.input_scale * steps);
    return nearest_step(in_float((x < 0 ? in_float(in_float(__builtin_exp(x)) - 1) : x) * inverse));
  });
}

/// The root is taken of the steps, with 20 bits after the point.
inline byte_table tflite_rsqrt(const unary_params& sides) noexcept {
  const double ratio =
      quotient(1.0, larger(in_float(in_float(__builtin_sqrt(sides.input_scale)) * sides.output_scale), 0x1p-40));
  const fixed_point_factor factor = bounded_factor(ratio * 0x1p-20);
  return table_in_steps(sides, [&](std::int32_t steps) -> std::int64_t {
    if (steps <= 0) return 256;
    const fixed_point_factor root = fixed_point_inverse_root(steps);
    return rescaled(rescaled(1, {root.multiplier, root.shift + 20}), factor);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

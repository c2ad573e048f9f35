// What the operators on two int8 tensors share. Their inputs broadcast as in NumPy.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

enum class binary_kind : std::uint8_t { add, sub, mul, div, minimum, maximum, squared_difference, prelu };

/// In the order of `binary_kind`.
inline constexpr std::string_view binary_names[] = {
    "add", "sub", "mul", "div", "minimum", "maximum", "squared_difference", "prelu"};

struct binary_spec {
  binary_kind kind;
  tensor_spec a, b;
  bool rescales = false;  ///< Whether the inputs and the output differ in their scales or their zero points.
};

}  // namespace tenlay

namespace tenlay::detail {

/// For the two inputs and then the output. Each operator's spec says what its factors mean.
struct map_factors {
  rounding rule;
  std::int32_t zero_points[3];
  fixed_point_factor factors[3];
  std::int32_t low, high;
  const std::uint8_t* table;  // Of a lookup.
};

inline namespace TENLAY_ISA_KEY {

constexpr binary_spec binary_spec_of(binary_kind kind, const tensor_spec& a, const tensor_spec& b,
                                     const tensor_spec& output) noexcept {
  const auto differs = [&](const tensor_spec& input) {
    return float_bits(input.largest_scale) != float_bits(output.largest_scale) || input.zero_point != output.zero_point;
  };
  return {kind, a, b, differs(a) || differs(b)};
}

/// All but the factors.
constexpr result<map_factors> checked_map_factors(const binary_params& params) noexcept {
  TENLAY_TRY(check_scale(params.a_scale).about("a_scale"));
  TENLAY_TRY(check_scale(params.b_scale).about("b_scale"));
  TENLAY_TRY(check_scale(params.output_scale).about("output_scale"));
  TENLAY_TRY(check_int8(params.a_zero_point).about("a_zero_point"));
  TENLAY_TRY(check_int8(params.b_zero_point).about("b_zero_point"));
  TENLAY_TRY(check_int8(params.output_zero_point).about("output_zero_point"));
  TENLAY_TRY(check_clamp(params.clamp));
  if (params.rule > rounding::fp32)
    return status(errc::invalid_argument, "must be double_rounding, single_rounding or fp32").about("rule");
  return map_factors{params.rule,
                     {params.a_zero_point, params.b_zero_point, params.output_zero_point},
                     {},
                     params.clamp.low,
                     params.clamp.high,
                     nullptr};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

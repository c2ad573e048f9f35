// The usual activations, and their tables.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/spec/lookup.hpp"
#include "tenlay/core/spec/tflite_tables.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

enum class activation : std::uint8_t {
  logistic,
  tanh,
  hard_swish,
  hard_sigmoid,
  leaky_relu,  ///< With the slope `alpha`.
  elu,         ///< Down to -`alpha`.
  silu,
  gelu,
  gelu_tanh,  ///< Its approximation by tanh.
  exp,
  log,
  sqrt,
  rsqrt,
  abs,
  negate,
  square,
};

/// In the order of `activation`.
inline constexpr std::string_view activation_names[] = {
    "logistic",  "tanh", "hard_swish", "hard_sigmoid", "leaky_relu", "elu", "silu",   "gelu",
    "gelu_tanh", "exp",  "log",        "sqrt",         "rsqrt",      "abs", "negate", "square"};

enum class unary_kind : std::uint8_t {
  table,  ///< Any function, of which nothing more is known.
  activation,
  clamp,
  requantize,  ///< To the same real values, under another scale or dtype. So also a quantize and a dequantize.
  cast,
};

/// What an operator does to each value of one tensor.
struct unary_function {
  TENLAY_KEYED constexpr unary_function(unary_kind plain = unary_kind::table) noexcept : kind(plain) {}
  TENLAY_KEYED constexpr unary_function(activation named) noexcept : kind(unary_kind::activation), which(named) {}

  TENLAY_KEYED constexpr bool is(activation named) const noexcept {
    return kind == unary_kind::activation && which == named;
  }

  unary_kind kind;
  activation which{};  ///< Under `unary_kind::activation`.
};

struct unary_spec {
  unary_function function;
  tensor_spec input;
  dtype output_type = input.type;
};

struct activation_params {
  activation function = activation::logistic;
  unary_params sides{};
  double alpha = 1;
  /// Whether to follow TensorFlow Lite Micro bit for bit, wherever it has a kernel for this function and these scales.
  /// Elsewhere a result is the nearest to the real one.
  bool as_tflite = true;
};

/// The result is clamp(function(x)).
struct activation_f32_params {
  unary_function function = unary_kind::clamp;  ///< An `activation`, or by default the clamp alone.
  float alpha = 1;
  float_range clamp = no_clamp;
};

/// The result is function(gate) * up.
struct gated_f32_params {
  activation function = activation::silu;  ///< `silu`, `gelu` or `gelu_tanh`.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

inline double real_activation(activation function, double alpha, double x) noexcept {
  constexpr double huge = 0x1p500;  // In place of infinities, which -ffast-math does without.
  const auto exponential = [](double power) { return __builtin_exp(smaller(power, 300.0)); };
  switch (function) {
    case activation::logistic: return 1 / (1 + exponential(-x));
    case activation::tanh: return __builtin_tanh(x);
    case activation::hard_swish: return x * clamped(x + 3, 0.0, 6.0) / 6;
    case activation::hard_sigmoid: return clamped(x + 3, 0.0, 6.0) / 6;
    case activation::leaky_relu: return x < 0 ? alpha * x : x;
    case activation::elu: return x < 0 ? alpha * __builtin_expm1(x) : x;
    case activation::silu: return x / (1 + exponential(-x));
    case activation::gelu: return x / 2 * __builtin_erfc(-0.7071067811865476 * x);
    case activation::gelu_tanh: return x / 2 * (1 + __builtin_tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
    case activation::exp: return exponential(x);
    case activation::log: return x > 0 ? __builtin_log(x) : -huge;
    case activation::sqrt: return __builtin_sqrt(larger(x, 0.0));
    case activation::rsqrt: return x > 0 ? 1 / __builtin_sqrt(x) : huge;
    case activation::abs: return magnitude(x);
    case activation::negate: return -x;
    default: return x * x;
  }
}

/// Fails where TensorFlow Lite Micro has no kernel. @pre the sides passed their check.
inline result<byte_table> tflite_table_of(const activation_params& params) noexcept {
  constexpr status none{errc::unsupported, "TensorFlow Lite Micro has no such kernel"};
  const unary_params& sides = params.sides;
  if (sides.from != dtype::i8 || sides.to != dtype::i8) return none;
  const auto gives = [&](double steps_in_one, std::int32_t zero_point) {
    return magnitude(sides.output_scale * steps_in_one - 1) < 0.001 && sides.output_zero_point == zero_point;
  };
  const activation function = params.function;
  if (function == activation::logistic && gives(256, -128)) return tflite_sigmoid(sides, false);
  if (function == activation::tanh && gives(128, 0)) return tflite_sigmoid(sides, true);
  if (function == activation::hard_swish && sides.input_scale < 127 * sides.output_scale)
    return tflite_hard_swish(sides);
  if (function == activation::leaky_relu) return tflite_leaky_relu(sides, params.alpha);
  if (function == activation::abs) return tflite_abs(sides);
  if (function == activation::elu && magnitude_bits(params.alpha - 1) == 0) return tflite_elu(sides);
  if (function == activation::rsqrt) return tflite_rsqrt(sides);
  return none;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Below their domains, `sqrt` gives 0, `log` the lowest output and `rsqrt` the highest.
inline result<byte_table> table_of(const activation_params& params) noexcept {
  if (params.function > activation::square) return status(errc::invalid_argument, "is unknown").about("function");
  if (detail::magnitude_bits(params.alpha) > detail::magnitude_bits(0x1p127))
    return status(errc::invalid_argument, "must be a finite float").about("alpha");
  TENLAY_TRY(detail::check_unary(params.sides));
  if (params.as_tflite) {
    if (const result<byte_table> table = detail::tflite_table_of(params)) return table;
  }
  return tabulate([&](double x) { return detail::real_activation(params.function, params.alpha, x); }, params.sides);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

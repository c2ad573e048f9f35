// Descriptions of operators, shared by the operators themselves and by whatever reasons about them.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/core/result.hpp"
#include "tenlay/core/rounding.hpp"

namespace tenlay {

struct size2d {
  index_t height;
  index_t width;
};

struct padding2d {
  index_t top;
  index_t left;
  index_t bottom;
  index_t right;
};

/// Inclusive bounds on an int8 output, applied after its zero point is added.
struct int8_range {
  std::int32_t low;
  std::int32_t high;
};

/// @cond SPECIALISATIONS
template <>
struct detail::failed_value<int8_range> {
  TENLAY_KEYED static constexpr int8_range get() noexcept { return {INT32_MAX, INT32_MIN}; }
};
/// @endcond

/// Inclusive bounds on a floating-point output, applied before any narrowing. A NaN stays a NaN.
struct float_range {
  float low;
  float high;
};

/// From minus infinity to infinity.
inline constexpr float_range no_clamp{detail::bit_cast<float>(0xFF800000U), detail::bit_cast<float>(0x7F800000U)};

/// c = clamp(alpha * a * b + beta * addend). Where beta is 0, the addend is not read.
struct gemm_params {
  float alpha = 1;
  float beta = 1;
  float_range clamp = no_clamp;
};

/// Padding stands for the real value 0, so it holds `input_zero_point`.
struct conv2d_params {
  size2d stride{1, 1};
  size2d dilation{1, 1};
  padding2d padding{0, 0, 0, 0};
  index_t groups = 1;
  std::int32_t input_zero_point = 0;
  std::int32_t output_zero_point = 0;
  int8_range clamp{-128, 127};
  std::int32_t weight_zero_point = 0;
};

struct conv1d_params {
  index_t stride = 1;
  index_t dilation = 1;
  index_t padding_before = 0;
  index_t padding_after = 0;
  index_t groups = 1;
  std::int32_t input_zero_point = 0;
  std::int32_t output_zero_point = 0;
  int8_range clamp{-128, 127};
  std::int32_t weight_zero_point = 0;
};

struct linear_params {
  std::int32_t input_zero_point = 0;
  std::int32_t output_zero_point = 0;
  int8_range clamp{-128, 127};
  std::int32_t weight_zero_point = 0;
};

/// Padding is skipped, unless an average has `count_padding`: then it holds `zero_point`.
/// Under `ceil_mode` a last window may hang over the padding's end, if it starts in the input.
struct pool2d_params {
  size2d kernel{1, 1};
  size2d stride{1, 1};
  padding2d padding{0, 0, 0, 0};
  int8_range clamp{-128, 127};
  bool ceil_mode = false;
  bool count_padding = false;
  std::int32_t zero_point = 0;
  /// Of an average, in place of away from zero. So uint8 values, less 128, round as they did.
  bool ties_upward = false;
};

enum class pool_kind : std::uint8_t { average, maximum };

/// For an operator on two int8 tensors. A stored integer q stands for scale * (q - zero_point).
struct binary_params {
  double a_scale = 1;
  std::int32_t a_zero_point = 0;
  double b_scale = 1;
  std::int32_t b_zero_point = 0;
  double output_scale = 1;
  std::int32_t output_zero_point = 0;
  /// `double_rounding` gives the results of TensorFlow Lite Micro and CMSIS-NN, and `fp32` those of XNNPACK.
  rounding rule = rounding::double_rounding;
  int8_range clamp{-128, 127};
};

using add_params = binary_params;

enum class softmax_rule : std::uint8_t {
  nearest,  ///< Within 1 of the real result.
  tflite,   ///< The fixed-point algorithm of TensorFlow Lite's reference kernels and of CMSIS-NN, bit for bit.
};

/// The input's zero point makes no difference to a softmax.
struct softmax_params {
  double input_scale = 1;
  /// A negative one counts from the end.
  int axis = -1;
  softmax_rule rule = softmax_rule::nearest;
  /// The output's scale is 2^-output_bits. Under `nearest` it may be up to 20, for long lines whose results are all
  /// small.
  int output_bits = 8;
};

}  // namespace tenlay

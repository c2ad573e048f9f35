// Descriptions of the operators on floats.
#pragma once

#include "tenlay/core/dtype.hpp"
#include "tenlay/core/params.hpp"

namespace tenlay {

/// Padding holds zeros.
struct conv2d_f32_params {
  size2d stride{1, 1};
  size2d dilation{1, 1};
  padding2d padding{0, 0, 0, 0};
  index_t groups = 1;
  float_range clamp = no_clamp;
  /// f32, bf16 or f16: what dense weights are rounded to and kept in. Depthwise ones are few, and stay f32.
  dtype kept = dtype::f32;
  /// Whether dense 3x3 layers may use Winograd's method, which is about twice as fast and has a wider error bound.
  bool winograd = true;
};

struct transposed_conv2d_f32_params {
  conv2d_f32_params conv{};     ///< As in PyTorch, its padding is cut off the output.
  size2d output_padding{0, 0};  ///< Rows and columns that are added at the output's end.
};

struct conv1d_f32_params {
  index_t stride = 1;
  index_t dilation = 1;
  index_t padding_before = 0;
  index_t padding_after = 0;
  index_t groups = 1;
  float_range clamp = no_clamp;
  dtype kept = dtype::f32;
};

struct linear_f32_params {
  float_range clamp = no_clamp;
  dtype kept = dtype::f32;
};

/// What shares a scale, when an input is quantized to int8 as it runs.
enum class input_scales : std::uint8_t {
  by_row,   ///< With a zero point, by XNNPACK's rule.
  by_group  ///< Each 32 or 16 values, so that an outlier costs only its neighbours their precision.
};

struct dynamic_linear_params {
  float_range clamp = no_clamp;
  input_scales inputs = input_scales::by_row;
};

/// Each means what it does in `pool2d_params`.
struct pool2d_f32_params {
  size2d kernel{1, 1};
  size2d stride{1, 1};
  padding2d padding{0, 0, 0, 0};
  float_range clamp = no_clamp;
  bool ceil_mode = false;
  bool count_padding = false;
};

struct binary_f32_params {
  float_range clamp = no_clamp;
};

struct softmax_f32_params {
  int axis = -1;   ///< A negative one counts from the end.
  float beta = 1;  ///< It multiplies the input. Positive and finite.
};

struct layer_norm_f32_params {
  float epsilon = 1e-5F;  ///< Added to the variance.
  int axis = -1;
};

struct rms_norm_f32_params {
  float epsilon = 1e-5F;  ///< Added to the mean square.
  int axis = -1;
};

/// Which two values of a head turn together.
enum class rotary_pairs : std::uint8_t {
  adjacent,  ///< Neighbours, as in GGUF's Llama.
  halves     ///< Those that are half the turned part apart, as in GPT-NeoX and in Transformers.
};

struct rotary_f32_params {
  rotary_pairs pairs = rotary_pairs::adjacent;
};

struct attention_f32_params {
  /// Whether each query sees only the keys up to its own. The last query's own is the last key.
  bool causal = true;
  float scale = 0;  ///< Of the scores. Finite, and 0 stands for 1 / sqrt(the size of a head).
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// For what asks only about the window.
constexpr conv2d_params geometry_of(const conv2d_f32_params& params) noexcept {
  return {params.stride, params.dilation, params.padding, params.groups};
}

constexpr pool2d_params geometry_of(const pool2d_f32_params& params) noexcept {
  return {params.kernel, params.stride, params.padding, {-128, 127}, params.ceil_mode, params.count_padding};
}

/// And back.
constexpr conv2d_f32_params with_clamp(const conv2d_params& geometry, float_range clamp) noexcept {
  return {geometry.stride, geometry.dilation, geometry.padding, geometry.groups, clamp};
}

constexpr pool2d_f32_params with_clamp(const pool2d_params& geometry, float_range clamp) noexcept {
  return {geometry.kernel, geometry.stride, geometry.padding, clamp, geometry.ceil_mode, geometry.count_padding};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

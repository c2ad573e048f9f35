// Whole operators without their data, for whatever reasons about them. Each `with_` function returns a changed copy.
#pragma once

#include <cstdint>

#include "tenlay/core/params.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {
namespace detail {

/// What convolutions and linear layers share.
template <class Spec>
struct weighted_spec {
  tensor_spec input;
  tensor_spec weights;
  dtype output_type;  ///< The input's, or f32 if that has dynamic scales.
  dtype bias_type;    ///< i32 if the output is an integer, else f32.
  float output_scale = 1.0F;
  bool constant_weights = true;  ///< And bias.
  /// The largest sum of absolute weights of one output channel. While it is 0, the rules about it pass.
  std::int64_t weight_sum = 0;
  std::int64_t extreme_bias = 0;  ///< The bias that needs the most bits. Likewise.

  TENLAY_KEYED constexpr weighted_spec(const tensor_spec& x, const tensor_spec& w) noexcept
      : input(x),
        weights(w),
        output_type(x.scales == granularity::per_inference ? dtype::f32 : x.type),
        bias_type(output_type == dtype::i8 || output_type == dtype::u8 || output_type == dtype::i16 ? dtype::i32
                                                                                                    : dtype::f32) {}

  TENLAY_KEYED constexpr Spec with_output(dtype type, float scale = 1.0F) const noexcept {
    return with(&weighted_spec::output_type, type).with(&weighted_spec::output_scale, scale);
  }
  TENLAY_KEYED constexpr Spec with_bias(dtype type, std::int64_t extreme = 0) const noexcept {
    return with(&weighted_spec::bias_type, type).with(&weighted_spec::extreme_bias, extreme);
  }
  TENLAY_KEYED constexpr Spec with_weight_sum(std::int64_t sum) const noexcept {
    return with(&weighted_spec::weight_sum, sum);
  }
  /// For weights and a bias that are inputs of the model, not constants.
  TENLAY_KEYED constexpr Spec with_variable_weights() const noexcept {
    return with(&weighted_spec::constant_weights, false);
  }

 private:
  template <class Value>
  TENLAY_KEYED constexpr Spec with(Value weighted_spec::*member, Value value) const noexcept {
    Spec changed = static_cast<const Spec&>(*this);
    static_cast<weighted_spec&>(changed).*member = value;
    return changed;
  }
};

}  // namespace detail

/// y = x * transpose(weights) + bias. The input is ...,K and the weights are N,K.
struct linear_spec : detail::weighted_spec<linear_spec> {
  TENLAY_KEYED constexpr linear_spec(const tensor_spec& x, const tensor_spec& w) noexcept : weighted_spec(x, w) {}
};

/// The input is N,C,H,W and the weights O,I/groups,KH,KW, or I,O/groups,KH,KW if transposed.
/// At rank 3 the one spatial axis is the width. At rank 5 the depth has stride 1 and no padding or dilation.
struct conv_spec : detail::weighted_spec<conv_spec> {
  conv2d_params params;  ///< Only its geometry counts here.
  bool transposed = false;
  size2d output_padding{0, 0};

  TENLAY_KEYED constexpr conv_spec(const tensor_spec& x, const tensor_spec& w,
                                   const conv2d_params& geometry = {}) noexcept
      : weighted_spec(x, w), params(geometry) {}

  TENLAY_KEYED constexpr conv_spec with_stride(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.stride = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_dilation(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.dilation = {height, width};
    return changed;
  }
  /// On both sides of each axis.
  TENLAY_KEYED constexpr conv_spec with_padding(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.padding = {height, width, height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_groups(index_t groups) const noexcept {
    conv_spec changed = *this;
    changed.params.groups = groups;
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_output_padding(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.output_padding = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec as_transposed() const noexcept {
    conv_spec changed = *this;
    changed.transposed = true;
    return changed;
  }
};

/// The input is N,C,H,W.
struct pool_spec {
  pool_kind kind;
  tensor_spec input;
  pool2d_params params;            ///< Only its geometry, `ceil_mode` and `count_padding` count here.
  size2d dilation{1, 1};           ///< Of a maximum.
  std::int64_t divisor = 0;        ///< Of an average, if not 0.
  float output_scale;              ///< The input's largest, unless `with_output` sets it.
  std::int32_t output_zero_point;  ///< The input's, likewise.
  bool static_shape = true;        ///< False if the model is exported with dynamic sizes.

  TENLAY_KEYED constexpr pool_spec(pool_kind reduction, const tensor_spec& x, const pool2d_params& geometry) noexcept
      : kind(reduction), input(x), params(geometry), output_scale(x.largest_scale), output_zero_point(x.zero_point) {}

  TENLAY_KEYED constexpr pool_spec(pool_kind reduction, const tensor_spec& x, size2d kernel, size2d stride) noexcept
      : pool_spec(reduction, x, pool2d_params{kernel, stride}) {}

  /// On both sides of each axis. `counted` is PyTorch's count_include_pad.
  TENLAY_KEYED constexpr pool_spec with_padding(index_t height, index_t width, bool counted = false) const noexcept {
    pool_spec changed = *this;
    changed.params.padding = {height, width, height, width};
    changed.params.count_padding = counted;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_dilation(index_t height, index_t width) const noexcept {
    pool_spec changed = *this;
    changed.dilation = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_ceil_mode() const noexcept {
    pool_spec changed = *this;
    changed.params.ceil_mode = true;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_divisor(std::int64_t number) const noexcept {
    pool_spec changed = *this;
    changed.divisor = number;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_output(float scale, std::int32_t zero_point) const noexcept {
    pool_spec changed = *this;
    changed.output_scale = scale;
    changed.output_zero_point = zero_point;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_dynamic_shape() const noexcept {
    pool_spec changed = *this;
    changed.static_shape = false;
    return changed;
  }
};

enum class interpolation : std::uint8_t { nearest, bilinear };

/// The input is N,C,H,W.
struct resize_spec {
  tensor_spec input;
  size2d output;
  interpolation mode = interpolation::nearest;
};

/// Operators that need no description but their kind and their input.
enum class operator_kind : std::uint8_t {
  arithmetic,    ///< add, sub, mul
  movement,      ///< cat, expand, repeat, constant pad
  table_lookup,  ///< sigmoid, tanh, exp and the like
  extremum,      ///< amax, amin
  bitwise,
  logical,
  comparison,
  any,
  where,
  gather,
  scatter,
  index,
  unfold,
  grid_sample,
  reflection_pad,
};

}  // namespace tenlay

#pragma once

#include "tenlay/core/tensor_spec.hpp"

namespace tenlay::detail {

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

}  // namespace tenlay::detail

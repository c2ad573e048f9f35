#pragma once

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/net/schedule.hpp"
#include "tenlay/ops/convert.hpp"
#include "tenlay/ops/quantize.hpp"

namespace tenlay::net {

/// `tenlay::quantize`.
struct quantize {
  static constexpr std::string_view name = "quantize";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept {
    const plan::node made = plan::quantize("", "", to);
    return constants.has_axis ? made.with_channel_scales() : made;
  }

  TENLAY_KEYED unary_spec spec(const sides& tensors) const noexcept {
    return {unary_kind::requantize, tensors.inputs[0], to};
  }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return tenlay::quantize(with.input(), constants, with.output(), with.threads());
  }

  quantization constants;
  dtype to = dtype::i8;
};

/// `tenlay::dequantize`.
struct dequantize {
  static constexpr std::string_view name = "dequantize";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept {
    const plan::node made = plan::dequantize("", "", to);
    return constants.has_axis ? made.with_channel_scales() : made;
  }

  TENLAY_KEYED unary_spec spec(const sides& tensors) const noexcept {
    return {unary_kind::requantize, tensors.inputs[0], to};
  }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return tenlay::dequantize(with.input(), constants, with.output(), with.threads());
  }

  quantization constants;
  dtype to = dtype::f32;
};

/// `tenlay::convert`.
struct convert {
  static constexpr std::string_view name = "convert";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return plan::custom("", {}, inputs[0].sizes, to).with_rows({});
  }

  TENLAY_KEYED unary_spec spec(const sides& tensors) const noexcept {
    return {unary_kind::cast, tensors.inputs[0], to};
  }

  TENLAY_KEYED static status run(const call& with) noexcept {
    return tenlay::convert(with.input(), with.output(), with.threads());
  }

  dtype to = dtype::f32;
};

}  // namespace tenlay::net

// Softmax.
#pragma once

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/spec/line.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

struct softmax_spec {
  tensor_spec input;
  int axis;  ///< Counted from the start.
  bool logarithmic = false;
};

}  // namespace tenlay

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr status check_softmax(const softmax_params& params) noexcept {
  if (params.rule > softmax_rule::tflite) return status(errc::invalid_argument, "is unknown").about("rule");
  if (params.output_bits < 8 || params.output_bits > (params.rule == softmax_rule::nearest ? 20 : 8))
    return status(errc::invalid_argument, "must be 8, or under softmax_rule::nearest up to 20")
        .about("output_bits")
        .got(params.output_bits);
  return check_scale(params.input_scale).about("input_scale");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

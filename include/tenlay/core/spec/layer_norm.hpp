// Layer normalization.
#pragma once

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/spec/line.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// A stored integer q stands for scale * (q - zero_point). The input's zero point makes no difference.
struct layer_norm_params {
  double input_scale = 1;
  double output_scale = 1;
  std::int32_t output_zero_point = 0;
  double epsilon = 1e-5;  ///< Added to the variance.
  int axis = -1;          ///< A negative one counts from the end.
};

struct layer_norm_spec {
  tensor_spec input;
  int axis;  ///< Counted from the start.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr status check_layer_norm(const layer_norm_params& params) noexcept {
  TENLAY_TRY(check_scale(params.input_scale).about("input_scale"));
  TENLAY_TRY(check_scale(params.output_scale).about("output_scale"));
  if (float_bits<std::uint64_t>(params.epsilon) >= bit_cast<std::uint64_t>(0x1p127))
    return status(errc::invalid_argument, "must be a finite float, and not negative").about("epsilon");
  return check_int8(params.output_zero_point).about("output_zero_point");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

}  // namespace tenlay

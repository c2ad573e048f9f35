// A linear layer as a 1x1 convolution along its rows.
#pragma once

#include "tenlay/core/params.hpp"
#include "tenlay/engine/conv_tiles/rows.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr conv2d_params as_conv(const linear_params& params) noexcept {
  return {
      {1, 1}, {1, 1}, {}, 1, params.input_zero_point, params.output_zero_point, params.clamp, params.weight_zero_point};
}

inline any_const_view as_filters(const any_const_view& weights) noexcept {
  return {unchecked,
          weights.data(),
          dtype::i8,
          {weights.size(0), weights.size(1), 1, 1},
          {weights.stride(0), weights.stride(1), 0, 0}};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// The operators that are an int8 convolution in another form.
#pragma once

#include "tenlay/core/params.hpp"
#include "tenlay/engine/conv_tiles/rows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr conv2d_params as_conv(const linear_params& params) noexcept {
  return {
      {1, 1}, {1, 1}, {}, 1, params.input_zero_point, params.output_zero_point, params.clamp, params.weight_zero_point};
}

constexpr conv2d_params as_conv(const conv1d_params& params) noexcept {
  return {{1, params.stride}, {1, params.dilation},    {0, params.padding_before, 0, params.padding_after},
          params.groups,      params.input_zero_point, params.output_zero_point,
          params.clamp,       params.weight_zero_point};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

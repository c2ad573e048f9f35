// A linear layer as a 1x1 convolution along its rows.
#pragma once

#include "tenlay/core/params.hpp"
#include "tenlay/engine/nest.hpp"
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

inline loop_nest<2> rows_of(const any_const_view& input, const any_view& output) noexcept {
  return {input.rank() - 1, [&](int axis) {
            return loop<2>{input.size(axis), {input.stride(axis), output.stride(axis)}};
          }};
}

/// The two innermost loops over the rows, as the width and the batch, at one turn of the others.
template <class Void>
basic_any_view<Void> as_images(const basic_any_view<Void>& tensor, const loop_nest<2>& rows, int side,
                               index_t turn) noexcept {
  using value = std::conditional_t<std::is_const_v<Void>, const std::int8_t, std::int8_t>;
  const int last = tensor.rank() - 1;
  return {unchecked, static_cast<value*>(tensor.data()) + rows.at(2, turn).of[side], dtype::i8,
          dims{rows.loops[1].size, tensor.size(last), 1, rows.loops[0].size},
          dims{rows.loops[1].strides[side], tensor.stride(last), 0, rows.loops[0].strides[side]}};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

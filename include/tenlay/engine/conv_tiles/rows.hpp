// The rows of a linear layer's tensors as images, for a 1x1 convolution.
#pragma once

#include "tenlay/engine/nest.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Every axis but the last. The output comes last.
template <class... Views>
loop_nest<sizeof...(Views)> row_loops(const Views&... sides) noexcept {
  const dims sizes[] = {sides.sizes()...};
  return {sizes[0].size() - 1, [&](int axis) {
            return loop<sizeof...(Views)>{static_cast<index_t>(sizes[0][axis]), {sides.stride(axis)...}};
          }};
}

/// The two innermost loops over the rows, as the width and the batch, at one turn of the others.
template <class Void, int Sides>
basic_any_view<Void> as_images(const basic_any_view<Void>& tensor, const loop_nest<Sides>& rows, int side,
                               index_t turn) noexcept {
  auto* const start = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
  const int last = tensor.rank() - 1;
  return {unchecked, start + rows.at(2, turn).of[side] * size_of(tensor.dtype()), tensor.dtype(),
          dims{rows.loops[1].size, tensor.size(last), 1, rows.loops[0].size},
          dims{rows.loops[1].strides[side], tensor.stride(last), 0, rows.loops[0].strides[side]}};
}

/// The image that needs the most scratch for so many rows. No rows is an empty batch.
constexpr dims row_image_sizes(std::int64_t rows, std::int64_t features) noexcept {
  return {rows == 0 ? 0 : 1, features, 1, rows == 0 ? 1 : rows};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

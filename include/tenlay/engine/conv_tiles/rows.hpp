// The tensors of a one-dimensional convolution, and the rows of a linear layer's, as images.
#pragma once

#include "tenlay/engine/nest.hpp"
#include "tenlay/layout/any_view.hpp"
#include "tenlay/layout/detail/absent.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Sizes or strides of rank 4, from those of a row or of a matrix. @param added What the new axes get.
constexpr dims as_rank_four(const dims& values, std::int64_t added) noexcept {
  if (values.size() == 4) return values;
  return {values[0], values[1], added, values.size() == 3 ? values[2] : added};
}

template <class Void>
basic_any_view<Void> as_rank_four(const basic_any_view<Void>& tensor) noexcept {
  if (is_absent(tensor)) return tensor;
  return {unchecked, tensor.data(), tensor.dtype(), as_rank_four(tensor.sizes(), 1), as_rank_four(tensor.strides(), 0)};
}

/// An image's width is axis 2 of the row that it stands for.
constexpr status about_row(const status& outcome) noexcept {
  return outcome.axis() == 3 ? outcome.at_axis(2) : outcome;
}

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

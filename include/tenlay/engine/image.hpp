#pragma once

#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One image of an N,C,H,W view. The stride of a size-1 axis is arbitrary there, and 0 or 1 here.
template <class Value>
struct image {
  Value* data;
  index_t height, width;
  index_t channel_stride, row_stride, column_stride;
};

template <class Value, class Void>
image<Value> image_of(const basic_any_view<Void>& tensor, index_t n) noexcept {
  const auto stride = [&](int axis) { return tensor.size(axis) == 1 ? 0 : tensor.stride(axis); };
  Value* const data = has_no_elements(tensor.sizes()) ? nullptr : static_cast<Value*>(tensor.data()) + n * stride(0);
  return {data, tensor.size(2), tensor.size(3), tensor.size(1) == 1 ? 1 : stride(1), stride(2), stride(3)};
}

/// The same strides, from this element on.
template <class Image>
Image part_of(Image whole, index_t channel, index_t row, index_t column) noexcept {
  whole.data += channel * whole.channel_stride + row * whole.row_stride + column * whole.column_stride;
  whole.height -= row;
  whole.width -= column;
  return whole;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

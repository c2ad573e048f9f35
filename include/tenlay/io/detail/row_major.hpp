#pragma once

#include "tenlay/io/detail/file.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Writes in row-major sequence, a piece at a time through `buffer`, which holds `capacity` elements.
inline status write_row_major(output_file& file, const any_const_view& tensor, void* buffer,
                              index_t capacity) noexcept {
  const index_t count = tensor.element_count();
  if (count <= capacity) {
    const auto piece =
        any_view::from_dim_order(buffer, tensor.dtype(), tensor.sizes(), contiguous_order(tensor.rank()));
    TENLAY_TRY(copy(tensor, *piece));
    file.write(buffer, static_cast<std::size_t>(count * size_of(tensor.dtype())));
    return file.failure();
  }
  const index_t rows = capacity / (count / tensor.size(0));
  for (index_t row = 0; row < tensor.size(0); row += larger<index_t>(rows, 1)) {
    TENLAY_TRY(write_row_major(file, *(rows == 0 ? select(tensor, 0, row) : slice(tensor, 0, row, row + rows)), buffer,
                               capacity));
  }
  return {};
}

inline status write_row_major(output_file& file, const any_const_view& tensor) noexcept {
  const index_t capacity = smaller<index_t>(tensor.element_count(), 1 << 18);
  result<any_tensor> buffer = any_tensor::create(tensor.dtype(), {capacity}, {0});
  TENLAY_TRY(buffer.status());
  return write_row_major(file, tensor, buffer->view().data(), capacity);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

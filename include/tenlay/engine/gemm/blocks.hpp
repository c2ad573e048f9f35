// Finding the blocks of a floating-point matrix product, and moving them to and from scratch.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/gemm/product.hpp"
#include "tenlay/engine/stripe.hpp"
#include "tenlay/engine/values.hpp"
#include "tenlay/kernels/gemm/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline product product_at(const product_batch& batch, index_t index) noexcept {
  product found = batch.first;
  for (const batch_axis* axis = batch.axes; index > 0; ++axis) {
    const index_t steps = take_digit(index, axis->size);
    found.a.data = advanced(found.a, steps * axis->a);
    found.b.data = advanced(found.b, steps * axis->b);
    found.addend.data = advanced(found.addend, steps * axis->addend);
    found.c.data = advanced(found.c, steps * axis->c);
  }
  return found;
}

/// Part of one row as floats, followed by zeros up to a multiple of `step`. An absent matrix gives only zeros.
inline void gather_floats(const matrix<const void>& m, index_t row, stripe columns, index_t step, float* to) noexcept {
  const index_t given = m.data == nullptr ? 0 : columns.count;
  if (given > 0 && m.type == dtype::f32 && m.column_stride == 1) {
    copy_bytes(to, element_at<const float>(m, row, columns.first), 4 * given);
  } else {
    for (index_t c = 0; c < given; ++c) to[c] = float_at(m, row, columns.first + c);
  }
  fill_bytes(to + given, 0, 4 * (round_up(columns.count, step) - given));
}

/// Copies a block that is not empty into rows that are `pitch` elements apart.
inline void gather(const matrix<const void>& m, stripe rows, stripe columns, void* to, index_t pitch) noexcept {
  const index_t bytes = size_of(m.type);
  copy_strided({{rows.count, bytes * m.row_stride, bytes * pitch}, {columns.count, bytes * m.column_stride, bytes}},
               bytes, advanced(m, rows.first * m.row_stride + columns.first * m.column_stride), to);
}

/// The same, as floats.
inline void gather_widened(const float_casts& casts, const matrix<const void>& m, stripe rows, stripe columns,
                           float* to, index_t pitch) noexcept {
  const index_t bytes = size_of(m.type);
  float_values{casts}.gather({{rows.count, bytes * m.row_stride, pitch}, {columns.count, bytes * m.column_stride, 1}},
                             m.type, advanced(m, rows.first * m.row_stride + columns.first * m.column_stride), to);
}

/// Whether a kernel that stores whole panels of floats may store straight into c.
inline bool takes_panels(const matrix<void>& c, stripe columns, index_t panel) noexcept {
  return c.type == dtype::f32 && c.column_stride == 1 && columns.count % panel == 0;
}

/// Stores a block of sums in c. It may overwrite them.
inline void deliver(float* sums, index_t pitch, narrow_fn* narrow, const matrix<void>& c, stripe rows,
                    stripe columns) noexcept {
  void* const corner = advanced(c, rows.first * c.row_stride + columns.first * c.column_stride);
  if (c.type == dtype::bf16) {
    const bool adjacent = c.column_stride == 1;
    for (index_t r = 0; r < rows.count; ++r) {
      float* const row = sums + r * pitch;
      narrow(row, columns.count, adjacent ? static_cast<bf16*>(corner) + r * c.row_stride : bytes_as<bf16>(row));
    }
    if (adjacent) return;
  }
  const index_t bytes = size_of(c.type);
  copy_strided({{rows.count, 4 * pitch, bytes * c.row_stride}, {columns.count, bytes, bytes * c.column_stride}}, bytes,
               sums, corner);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

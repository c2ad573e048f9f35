// The operands of floating-point matrix products: their checks, and how views of any rank become a batch of matrices.
#pragma once

#include "tenlay/core/bf16.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {

/// Strides count elements. An absent one has no data.
template <class Void>
struct matrix {
  Void* data;
  index_t row_stride, column_stride;
  dtype type;
};

/// c = a * b + addend.
struct product {
  index_t rows, columns;  // Of c.
  matrix<const void> a, b, addend;
  matrix<void> c;
};

/// A leading axis of c, and each operand's stride along it.
struct batch_axis {
  index_t size, a, b, addend, c;
};

/// `count` products of one shape.
struct product_batch {
  product first;
  index_t count;
  int axis_count;
  batch_axis axes[max_rank];
};

inline namespace TENLAY_ISA_KEY {

/// The stride of the axis `back` places from the end, or 0 where the view is broadcast along it.
template <class Void>
index_t stride_from_end(const basic_any_view<Void>& tensor, int back) noexcept {
  const int axis = tensor.rank() - back;
  return axis < 0 || tensor.size(axis) == 1 || has_no_elements(tensor.sizes()) ? 0 : tensor.stride(axis);
}

/// The last two axes. A vector is a row that repeats.
template <class Void>
matrix<Void> matrix_of(const basic_any_view<Void>& tensor) noexcept {
  return {tensor.data(), stride_from_end(tensor, 2), stride_from_end(tensor, 1), tensor.dtype()};
}

template <class Void>
constexpr matrix<Void> transposed(const matrix<Void>& m) noexcept {
  return {m.data, m.column_stride, m.row_stride, m.type};
}

template <class T, class Void>
T* element_at(const matrix<Void>& m, index_t row, index_t column) noexcept {
  return static_cast<T*>(m.data) + row * m.row_stride + column * m.column_stride;
}

template <class Void>
Void* advanced(const matrix<Void>& m, index_t elements) noexcept {
  using byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return static_cast<byte*>(m.data) + elements * size_of(m.type);
}

/// @pre it is f32, bf16 or f16.
inline float float_at(const matrix<const void>& m, index_t row, index_t column) noexcept {
  return read_float(m.type, advanced(m, row * m.row_stride + column * m.column_stride));
}

/// b's stride along the axis of c that is `back` places from the end.
inline index_t right_stride(const any_const_view& b, int back) noexcept {
  return back == 2 ? 0 : stride_from_end(b, back);
}

/// How many of c's rows are made from one matrix of b.
inline index_t rows_sharing(const any_const_view& b, const any_view& c) noexcept {
  if (has_no_elements(c.sizes())) return 0;
  index_t rows = 1;
  for (int back = 2; back <= c.rank(); ++back) rows *= right_stride(b, back) == 0 ? c.size(c.rank() - back) : 1;
  return rows;
}

constexpr bool batch_continues(const batch_axis& inner, const batch_axis& outer) noexcept {
  const auto past = [&](index_t stride) { return wrapping_product(stride, inner.size); };
  return outer.a == past(inner.a) && outer.b == past(inner.b) && outer.addend == past(inner.addend) &&
         outer.c == past(inner.c);
}

/// Leading axes are merged where they can be. Of those along which b stays the same, the longest serves as the rows.
/// @pre the views passed their checks, and c is not empty. `b` and `addend` may be absent.
inline void batch_of(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
                     product_batch& batch) noexcept {
  batch.axis_count = 0;
  for (int back = 2; back <= c.rank(); ++back) {
    const batch_axis next{c.size(c.rank() - back), stride_from_end(a, back), right_stride(b, back),
                          stride_from_end(addend, back), stride_from_end(c, back)};
    if (next.size > 1) batch.axes[batch.axis_count++] = next;
  }
  batch.axis_count = merge_loops<nesting::innermost_first>(batch.axes, batch.axis_count, batch_continues);

  batch_axis rows{1, 0, 0, 0, 0};
  batch.count = 1;
  for (int i = 0; i < batch.axis_count; ++i) {
    batch_axis& axis = batch.axes[i];
    if (axis.b == 0 && axis.size > rows.size) {
      const batch_axis shorter = rows;
      rows = axis;
      axis = shorter;
    }
    batch.count *= axis.size;
  }
  batch.first = {rows.size, c.size(c.rank() - 1), matrix_of(a), matrix_of(b), matrix_of(addend), matrix_of(c)};
  batch.first.a.row_stride = rows.a;
  batch.first.addend.row_stride = rows.addend;
  batch.first.c.row_stride = rows.c;
}

/// A linear layer's x of sizes ...,inputs and y of sizes ...,outputs.
inline status check_layer_views(const any_const_view& x, index_t inputs, const any_view& y, index_t outputs) noexcept {
  TENLAY_TRY(check_floats(x).about("input"));
  return check_float_output(y, layer_output_sizes(x.sizes(), inputs, outputs));
}

/// Gets a layer's scratch, and checks that nothing that it writes lies where it reads.
template <class Memory>
status prepare_layer_run(const any_const_view& x, const any_view& y, Memory memory, std::size_t scratch_bytes,
                         const buffer& packed, buffer& working) noexcept {
  TENLAY_TRY(check_separate(x, y).about("output"));
  TENLAY_TRY(working.acquire(memory, scratch_bytes));
  return check_buffers(x, y, working, packed);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

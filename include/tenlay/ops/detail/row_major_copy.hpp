// Copies between views that have the same elements in row-major sequence, under different sizes.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Steps through a view in row-major sequence, some elements of its last axis at a time.
template <class Byte, class Void>
class row_major_cursor {
 public:
  /// @pre the view has at least two elements, and no axis of size 1.
  explicit row_major_cursor(const basic_any_view<Void>& tensor) noexcept : tensor_(tensor), last_(tensor.rank() - 1) {}

  Byte* address() const noexcept { return static_cast<Byte*>(tensor_.data()) + offset_ * size_of(tensor_.dtype()); }
  index_t byte_stride() const noexcept { return tensor_.stride(last_) * size_of(tensor_.dtype()); }
  index_t left_in_row() const noexcept { return tensor_.size(last_) - at_[last_]; }

  void advance(index_t count) noexcept {
    for (int axis = last_; axis >= 0; --axis, count = 1) {
      const index_t step = turn(at_[axis], tensor_.size(axis), count);
      offset_ += step * tensor_.stride(axis);
      if (step > 0) return;
    }
  }

 private:
  basic_any_view<Void> tensor_;
  int last_;
  index_t at_[max_rank] = {};
  index_t offset_ = 0;
};

inline void copy_run(copy_axis run, index_t element, const std::byte* src, std::byte* dst) noexcept {
  constexpr index_t worth_planning = 32;
  if (run.size >= worth_planning) return copy_strided({run}, element, src, dst);
  for (index_t i = 0; i < run.size; ++i) copy_few_bytes<8>(dst + i * run.dst_stride, src + i * run.src_stride, element);
}

/// For a reshape that is a view of neither side.
inline void copy_in_row_major_sequence(const any_const_view& input, const any_view& output) noexcept {
  row_major_cursor<const std::byte, const void> from(*squeeze(input));
  row_major_cursor<std::byte, void> to(*squeeze(output));
  for (index_t left = input.element_count(); left > 0;) {
    const index_t count = smaller(from.left_in_row(), to.left_in_row());
    copy_run({count, from.byte_stride(), to.byte_stride()}, size_of(input.dtype()), from.address(), to.address());
    from.advance(count);
    to.advance(count);
    left -= count;
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

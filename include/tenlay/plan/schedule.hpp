// What a plan lists: its tensors, and the steps that compute them.
#pragma once

#include "tenlay/layout/dim_order.hpp"
#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/node.hpp"

namespace tenlay::plan {

/// Stands for no index.
inline constexpr int none = -1;

struct planned_tensor {
  dims sizes{-1};  ///< Logical.
  dtype type = dtype::i8;
  bool channels_last = false;  ///< False where the two layouts are the same.
  int node = none;             ///< Whose values it holds. A reshape holds those of its input.
  int buffer = none;           ///< None for a constant.
  std::int64_t offset = 0;     ///< In bytes, from the buffer's start. 0 without `options::views`.
  dims view_strides{};         ///< Empty if it is dense in its order, as it is without `options::views`.

  TENLAY_KEYED constexpr dims strides() const noexcept {
    return view_strides.empty() ? detail::dense_strides(sizes, order()) : view_strides;
  }
  TENLAY_KEYED constexpr dims order() const noexcept {
    return channels_last ? channels_last_order(sizes.size()) : contiguous_order(sizes.size());
  }
};

/// One call of an operator. Inputs, outputs and views need none. A reshape is one, a copy, only if its input's strides
/// force that.
struct step {
  op kind = op::layout_copy;
  int node = none;  ///< For a layout copy, the one whose tensor it copies.
  int inputs[max_inputs] = {};
  int input_count = 0;
  int output = none;   ///< Like the inputs, a tensor's index.
  int scratch = none;  ///< A buffer's index.
};

/// The steps from `first` to before `end`, which take turns on bands of rows.
struct streamed_run {
  int first = 0, end = 0;
  index_t pixels = 0;  ///< A call takes about so many, in whole rows.
  int work = none;     ///< A buffer. It holds the next two while the run lasts, then scratch, and then a sum's totals.
  /// An output that grows into the finished rows of an input, and that input: two buffers, or none.
  int growing = none, shrinking = none;
  std::int64_t lead = 0;  ///< From the start of the first to that of the second.
  std::int64_t scratch_bytes = 0, total_bytes = 0;
};

/// One call of a step's operator, or a move of bytes that it needs first.
struct call {
  int step = none;
  /// None for a call on whole tensors. For a step that sums over rows, the same as `input_rows`.
  row_span rows{};
  row_span input_rows{};  ///< Of each input whose last axis but one has `input_height`. The others are whole.
  index_t input_height = 0;
  /// In the arena: where each input's first row is, and then the output's. For a constant, from its own start.
  std::int64_t offsets[max_inputs + 1] = {};
  std::int64_t scratch_offset = 0, scratch_bytes = 0;
  int moved = none;  ///< For a move, the buffer whose bytes go from `offsets[0]` to `offsets[1]`. Those may overlap.
  std::int64_t moved_bytes = 0;
};

}  // namespace tenlay::plan

namespace tenlay::detail {

/// What a list gives for an index that it lacks. No view can be made of it, and it passes no budget.
template <class T>
inline constexpr T unlisted{};
template <>
inline constexpr plan::buffer unlisted<plan::buffer>{INT64_MAX, plan::none, plan::none, -1};

}  // namespace tenlay::detail

namespace tenlay::plan {

/// A run of values that a plan holds.
template <class T>
class list {
 public:
  TENLAY_KEYED constexpr list(const T* first, int count) noexcept : first_(first), count_(count) {}

  TENLAY_KEYED constexpr int size() const noexcept { return count_; }
  /// Out of range, as every index of a failed plan is, it gives a value that is refused in turn.
  TENLAY_KEYED constexpr const T& operator[](int index) const noexcept {
    return index >= 0 && index < count_ ? first_[index] : detail::unlisted<T>;
  }
  TENLAY_KEYED constexpr const T* begin() const noexcept { return first_; }
  TENLAY_KEYED constexpr const T* end() const noexcept { return first_ + count_; }

 private:
  const T* first_;
  int count_;
};

}  // namespace tenlay::plan

#pragma once

#include <cstdint>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/layout/any_view.hpp"
#include "tenlay/net/layer.hpp"

namespace tenlay::net {

/// A tensor, and where it lies.
struct operand {
  any_const_view view;  ///< Only a constant's has data.
  index_t offset = -1;  ///< In the arena, or -1 for a constant.

  /// @param arena From `schedule::start_of`.
  template <class View>
  TENLAY_KEYED View in(std::byte* arena) const noexcept {
    return {detail::unchecked, offset < 0 ? const_cast<void*>(view.data()) : arena + offset, view};
  }
};

/// A `plan::call` in few words, so that firmware can hold thousands. Null for one on whole tensors.
class call_rows {
 public:
  /// A move has only three: from where, to where, and how many bytes.
  enum word : std::uint8_t { first_row, row_count, input_row_count, input_height, first_shift };

  TENLAY_KEYED constexpr call_rows(const index_t* words = nullptr) noexcept : words_(words) {}
  TENLAY_KEYED constexpr explicit operator bool() const noexcept { return words_ != nullptr; }
  TENLAY_KEYED constexpr index_t operator[](int index) const noexcept { return words_[index]; }

  /// The bytes from an operand's own place to the first row of its band. The output follows the inputs.
  TENLAY_KEYED constexpr index_t shift(int operand) const noexcept { return words_[first_shift + operand]; }

 private:
  const index_t* words_;
};

struct scheduled_call {
  int step;
  bool is_move;
  call_rows rows;
  index_t scratch_offset;
  std::size_t scratch_bytes;
};

/// The calls that run a network, and their places in one arena. It owns nothing. `plan_network` makes one.
struct schedule {
  layer_list layers;
  plan::list<plan::step> steps;
  plan::list<operand> operands;      ///< What the steps read and write.
  plan::list<scheduled_call> calls;  ///< One for each step, unless the plan is streamed.
  plan::list<operand> inputs, outputs;
  index_t arena_bytes;
  index_t alignment;
  int concurrency;
  /// For the steps that are layout copies or reshapes, if there are any.
  status (*copy)(const any_const_view& source, const any_view& destination, const executor& threads) noexcept;

  /// How much memory the arena needs, at any alignment.
  TENLAY_KEYED constexpr std::size_t scratch_bytes() const noexcept {
    return static_cast<std::size_t>(arena_bytes + alignment - 1);
  }

  /// The arena's first byte.
  TENLAY_KEYED result<std::byte*> start_of(scratch arena) const noexcept {
    TENLAY_TRY(detail::buffer().acquire(arena, scratch_bytes()).about("the arena"));
    return detail::aligned_up(arena.data, alignment);
  }

  /// Where to write an input before each run, which overwrites it.
  TENLAY_KEYED result<any_view> input(int index, scratch arena) const noexcept {
    return find<any_view>(inputs, index, arena);
  }

  /// Where an output is after a run, until the next input is written.
  TENLAY_KEYED result<any_const_view> output(int index, scratch arena) const noexcept {
    return find<any_const_view>(outputs, index, arena);
  }

 private:
  template <class View>
  TENLAY_KEYED result<View> find(plan::list<operand> side, int index, scratch arena) const noexcept {
    if (index < 0 || index >= side.size())
      return status(errc::out_of_range, "the network has no such input or output").got(index);
    const result<std::byte*> start = start_of(arena);
    TENLAY_TRY(start.status());
    return side.begin()[index].in<View>(*start);
  }
};

/// The arguments of one run of a layer. Its views may have any layout, and share no memory.
class call {
 public:
  /// @param operands Those that the step counts in.
  TENLAY_KEYED call(const operand* operands, const plan::step& step, std::byte* arena, scratch memory,
                    const executor& threads, call_rows rows = {}) noexcept
      : operands_(operands), step_(step), rows_(rows), arena_(arena), memory_(memory), threads_(threads) {}

  TENLAY_KEYED int input_count() const noexcept { return step_.input_count; }
  /// @pre 0 <= index < input_count().
  TENLAY_KEYED any_const_view input(int index = 0) const noexcept {
    return view_of<any_const_view>(step_.inputs[index], index);
  }
  TENLAY_KEYED any_view output() const noexcept { return view_of<any_view>(step_.output, step_.input_count); }

  /// Whether the views hold only some rows. That needs a node that says which it reads.
  TENLAY_KEYED bool is_band() const noexcept { return static_cast<bool>(rows_); }
  /// Whether only the input's do, and the output is whole.
  TENLAY_KEYED bool sums_rows() const noexcept { return rows_ && rows_[call_rows::row_count] == 0; }
  /// @pre is_band().
  TENLAY_KEYED band place() const noexcept { return {rows_[call_rows::first_row], rows_[call_rows::input_height]}; }

  /// As much as the layer asked for.
  TENLAY_KEYED scratch memory() const noexcept { return memory_; }

  TENLAY_KEYED const executor& threads() const noexcept { return threads_; }

 private:
  template <class View>
  TENLAY_KEYED TENLAY_ONE_COPY View view_of(int index, int position) const noexcept {
    const operand& whole = operands_[index];
    return rows_ ? rows_of<View>(whole, position) : whole.in<View>(arena_);
  }

  template <class View>
  TENLAY_KEYED TENLAY_NOINLINE View rows_of(const operand& whole, int position) const noexcept {
    dims sizes = whole.view.sizes();
    const int axis = sizes.size() - 2;
    if (position == step_.input_count) {
      if (!sums_rows()) sizes[axis] = rows_[call_rows::row_count];
    } else if (axis >= 0 && sizes[axis] == rows_[call_rows::input_height]) {
      sizes[axis] = rows_[call_rows::input_row_count];
    }
    auto* const start =
        whole.offset < 0 ? static_cast<std::byte*>(const_cast<void*>(whole.view.data())) : arena_ + whole.offset;
    return {detail::unchecked, start + rows_.shift(position), whole.view.dtype(), sizes, whole.view.strides()};
  }

  const operand* operands_;
  const plan::step& step_;
  call_rows rows_;
  std::byte* arena_;
  scratch memory_;
  const executor& threads_;
};

}  // namespace tenlay::net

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

/// The calls that run a network, and their places in one arena. It owns nothing. `plan_network` makes one.
struct schedule {
  layer_list layers;
  plan::list<plan::step> steps;
  plan::list<operand> operands;      ///< What the steps read and write.
  plan::list<plan::buffer> buffers;  ///< Where their scratch is.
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
                    const executor& threads) noexcept
      : operands_(operands), step_(step), arena_(arena), memory_(memory), threads_(threads) {}

  TENLAY_KEYED int input_count() const noexcept { return step_.input_count; }
  /// @pre 0 <= index < input_count().
  TENLAY_KEYED any_const_view input(int index = 0) const noexcept {
    return view_of<any_const_view>(step_.inputs[index]);
  }
  TENLAY_KEYED any_view output() const noexcept { return view_of<any_view>(step_.output); }

  /// As much as the layer asked for.
  TENLAY_KEYED scratch memory() const noexcept { return memory_; }

  TENLAY_KEYED const executor& threads() const noexcept { return threads_; }

 private:
  template <class View>
  TENLAY_KEYED TENLAY_ONE_COPY View view_of(int index) const noexcept {
    return operands_[index].in<View>(arena_);
  }

  const operand* operands_;
  const plan::step& step_;
  std::byte* arena_;
  scratch memory_;
  const executor& threads_;
};

}  // namespace tenlay::net

// The turns that the steps of a run take. Each makes rows only once a later one needs them, so few are ever held.
#pragma once

#include "tenlay/plan/stream/rows.hpp"

namespace tenlay::detail {

inline constexpr int most_run_steps = 24;
inline constexpr int most_run_buffers = 32;
/// However high an image is, a step cuts it into about this many bands at most.
inline constexpr index_t most_bands = 256;

inline namespace TENLAY_ISA_KEY {

/// The most rows of one call.
constexpr index_t band_height(const step_rows& step, index_t pixels) noexcept {
  return smaller(larger(ceil_div(pixels, step.width), ceil_div(step.height, most_bands)), step.height);
}

/// A buffer of whole rows that a run touches. Its steps are bits, counted from the run's first.
struct run_buffer {
  int index;
  std::uint32_t readers, writers;
};

template <std::size_t Capacity>
class turn_taker {
 public:
  constexpr turn_taker(const schedule<Capacity>& made, int first) noexcept : made_(made), first_(first) {}

  /// Adds the next step. @return False if no run has it with those before, and then this is of no more use.
  constexpr bool extend() noexcept {
    const int own = count_;
    if (own == most_run_steps || rows(own).rule.need == plan::row_need::all) return false;
    if (own > 0 && rows(own - 1).rule.need == plan::row_need::summed) return false;
    const plan::step& step = made_.steps[first_ + own];
    for (int i = 0; i <= step.input_count; ++i) {
      const bool is_output = i == step.input_count;
      const int index = made_.tensors[operand_of(step, i)].buffer;
      if (index == plan::none) continue;
      if (made_.wholes[index].row_bytes == 0) {
        if (!is_output && is_written(index)) return false;
        continue;
      }
      if (slot_of(index) == plan::none && buffers_.size() == most_run_buffers) return false;
      run_buffer& shared = buffers_[slot_of(index) != plan::none ? slot_of(index) : buffers_.push({index, 0, 0})];
      (is_output ? shared.writers : shared.readers) |= 1U << static_cast<unsigned>(own);
      if (!is_output) steps_[own].makers |= shared.writers;
    }
    steps_[own].output = slot_of(made_.tensors[step.output].buffer);
    for_each_bit(steps_[own].makers, [&](int maker) { steps_[maker].users |= 1U << static_cast<unsigned>(own); });
    ++count_;
    return true;
  }

  constexpr const table<run_buffer, most_run_buffers>& buffers() const noexcept { return buffers_; }

  /// Among those, or none.
  constexpr int slot_of(int buffer) const noexcept {
    for (int slot = 0; slot < buffers_.size(); ++slot) {
      if (buffers_[slot].index == buffer) return slot;
    }
    return plan::none;
  }

  /// Calls visit(step, its rows, the slot that it writes) for each turn, before it is taken.
  template <class Visit>
  constexpr void take_turns(index_t pixels, const Visit& visit) noexcept {
    for (int i = 0; i < count_; ++i) steps_[i].most = band_height(rows(i), pixels), advance(i, 0);
    unfinished_ = (1U << static_cast<unsigned>(count_)) - 1;
    turn waiting[most_run_steps] = {};
    for (int depth = 0; unfinished_ != 0;) {
      if (depth == 0) waiting[depth++] = turn_of(furthest_behind(), PTRDIFF_MAX);
      const turn next = waiting[depth - 1];
      int late = plan::none;
      for_each_bit(steps_[next.step].makers, [&](int maker) { late = steps_[maker].done < next.needs ? maker : late; });
      if (late != plan::none) {
        waiting[depth++] = turn_of(late, next.needs);
        continue;
      }
      visit(first_ + next.step, next.rows, steps_[next.step].output);
      advance(next.step, next.rows.end());
      --depth;
    }
  }

  /// The rows of a buffer that are written, at least in part, and that a turn to come still reads or writes.
  constexpr row_span held(int slot) const noexcept {
    const whole_buffer& whole = made_.wholes[buffers_[slot].index];
    const auto height = static_cast<index_t>(whole.bytes / whole.row_bytes);
    index_t first = height;
    index_t end = buffers_[slot].writers == 0 ? height : 0;
    for_each_bit(buffers_[slot].readers, [&](int reader) { first = smaller(first, steps_[reader].reads_from); });
    for_each_bit(buffers_[slot].writers, [&](int writer) {
      first = smaller(first, steps_[writer].done);
      end = larger(end, steps_[writer].done);
    });
    return {first, end - first};
  }

 private:
  struct progress {
    std::uint32_t makers, users;  // Of what it reads, and of what it writes.
    int output;
    index_t most, done, reads_from;
  };
  struct turn {
    int step;
    row_span rows;
    index_t needs;  // The end of its inputs' rows.
  };

  template <class Visit>
  static constexpr void for_each_bit(std::uint32_t bits, const Visit& visit) noexcept {
    for (; bits != 0; bits &= bits - 1) visit(__builtin_ctzl(bits));
  }

  constexpr const step_rows& rows(int step) const noexcept { return made_.rows[first_ + step]; }

  constexpr bool is_written(int buffer) const noexcept {
    bool found = false;
    for (int i = 0; i < count_; ++i) found = found || made_.tensors[made_.steps[first_ + i].output].buffer == buffer;
    return found;
  }

  constexpr turn turn_of(int step, index_t wanted_end) const noexcept {
    const progress& own = steps_[step];
    const row_span next{own.done, smaller(own.most, smaller(wanted_end, rows(step).height) - own.done)};
    const row_span inputs = rows(step).rule.input_rows(next, rows(step).input_height);
    return {step, next, inputs.count == 0 ? 0 : inputs.end()};
  }

  constexpr void advance(int step, index_t done) noexcept {
    const step_rows& own = rows(step);
    steps_[step].done = done;
    steps_[step].reads_from =
        done == own.height ? own.input_height : own.rule.input_rows({done, 1}, own.input_height).first;
    if (done == own.height) unfinished_ &= ~(1U << static_cast<unsigned>(step));
  }

  /// Of those that no other will ask for rows.
  constexpr int furthest_behind() const noexcept {
    int found = plan::none;
    for_each_bit(unfinished_, [&](int step) {
      if ((steps_[step].users & unfinished_) != 0) return;
      if (found == plan::none || saturating_product(steps_[step].done, rows(found).height) <
                                     saturating_product(steps_[found].done, rows(step).height))
        found = step;
    });
    return found;
  }

  const schedule<Capacity>& made_;
  int first_;
  int count_ = 0;
  std::uint32_t unfinished_ = 0;
  progress steps_[most_run_steps] = {};
  table<run_buffer, most_run_buffers> buffers_;
};

template <std::size_t Capacity>
constexpr turn_taker<Capacity> turns_of(const schedule<Capacity>& made, const plan::streamed_run& run) noexcept {
  turn_taker<Capacity> turns(made, run.first);
  for (int step = run.first; step < run.end; ++step) turns.extend();
  return turns;
}

/// Whether a run makes all of a buffer, and is the last to use it.
constexpr bool is_inner(const whole_buffer& whole, const plan::streamed_run& run) noexcept {
  return whole.first > run.first && whole.last <= run.end;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Spells a plan out as calls, each with its places in the arena.
#pragma once

#include "tenlay/plan/stream/turns.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
constexpr plan::call whole_call(const schedule<Capacity>& made, int index) noexcept {
  const plan::step& step = made.steps[index];
  plan::call next{index};
  for (int i = 0; i <= step.input_count; ++i) {
    const plan::planned_tensor& tensor = made.tensors[operand_of(step, i)];
    next.offsets[i] = tensor.offset + (tensor.buffer == plan::none ? 0 : made.buffers[tensor.buffer].offset);
  }
  if (step.scratch == plan::none) return next;
  next.scratch_offset = made.buffers[step.scratch].offset;
  next.scratch_bytes = made.buffers[step.scratch].bytes;
  return next;
}

/// A ring's rows never wrap round. When it is full, those that are still needed move to its start, so a band is a plain
/// view.
template <std::size_t Capacity, class Visit>
class run_speller {
 public:
  constexpr run_speller(const schedule<Capacity>& made, const plan::streamed_run& run, const Visit& visit) noexcept
      : made_(made), run_(run), work_(made.buffers[run.work]), visit_(visit), turns_(turns_of(made, run)) {}

  constexpr void spell() noexcept {
    for (int slot = 0; slot < turns_.buffers().size(); ++slot)
      origins_[slot] = made_.buffers[turns_.buffers()[slot].index].offset;
    if (run_.growing != plan::none) {
      move_whole(run_.first, run_.shrinking, work_.offset + run_.lead);
      origins_[turns_.slot_of(run_.growing)] = work_.offset;
    }
    turns_.take_turns(run_.pixels, [&](int step, row_span rows, int slot) {
      if (slot != plan::none) make_room(step, slot, rows.end());
      visit_(band_call(step, rows));
    });
    if (run_.growing != plan::none) move_whole(run_.end - 1, run_.growing, made_.buffers[run_.growing].offset);
  }

 private:
  /// These bytes of a buffer, counted as if it were whole, so that its start would then be at `origin`.
  constexpr void move(int step, int slot, std::int64_t first, std::int64_t bytes, std::int64_t origin) noexcept {
    plan::call next{step, {}, {}, 0, {origins_[slot] + first, origin + first}};
    next.moved = turns_.buffers()[slot].index;
    next.moved_bytes = bytes;
    if (bytes > 0 && origin != origins_[slot]) visit_(next);
    origins_[slot] = origin;
  }

  constexpr void move_whole(int step, int buffer, std::int64_t to) noexcept {
    move(step, turns_.slot_of(buffer), 0, made_.wholes[buffer].bytes, to);
  }

  constexpr void make_room(int step, int slot, index_t end) noexcept {
    const int index = turns_.buffers()[slot].index;
    const plan::buffer& ring = made_.buffers[index];
    const std::int64_t row = made_.wholes[index].row_bytes;
    if (ring.ring_rows == 0 || origins_[slot] + end * row <= ring.offset + ring.bytes) return;
    const row_span held = turns_.held(slot);
    move(step, slot, held.first * row, held.count * row, ring.offset - held.first * row);
  }

  constexpr plan::call band_call(int index, row_span rows) const noexcept {
    const plan::step& step = made_.steps[index];
    const step_rows& own = made_.rows[index];
    const bool sums = own.rule.need == plan::row_need::summed;
    plan::call next = whole_call(made_, index);
    next.rows = rows;
    next.input_rows = own.rule.input_rows(rows, own.input_height);
    next.input_height = own.input_height;
    for (int i = 0; i <= step.input_count; ++i) {
      const plan::planned_tensor& tensor = made_.tensors[operand_of(step, i)];
      const bool is_output = i == step.input_count;
      // With no rows to read, an input's view stays at its buffer, where it is at least in the arena.
      if (is_output ? sums : height_of(tensor.sizes) != own.input_height || next.input_rows.count == 0) continue;
      if (const int slot = turns_.slot_of(tensor.buffer); slot != plan::none)
        next.offsets[i] = origins_[slot] + tensor.offset;
      next.offsets[i] += (is_output ? rows : next.input_rows).first * row_stride_bytes(tensor);
    }
    next.scratch_bytes = sums ? run_.total_bytes : run_.scratch_bytes;
    next.scratch_offset = work_.offset + work_.bytes - run_.total_bytes - (sums ? 0 : run_.scratch_bytes);
    return next;
  }

  const schedule<Capacity>& made_;
  const plan::streamed_run& run_;
  const plan::buffer& work_;
  const Visit& visit_;
  turn_taker<Capacity> turns_;
  std::int64_t origins_[most_run_buffers] = {};  // Where each buffer's first row would be.
};

template <std::size_t Capacity, class Visit>
constexpr void for_each_call_in(const schedule<Capacity>& made, const plan::streamed_run& run,
                                const Visit& visit) noexcept {
  run_speller<Capacity, Visit>(made, run, visit).spell();
}

template <std::size_t Capacity, class Visit>
constexpr void for_each_call(const schedule<Capacity>& made, const Visit& visit) noexcept {
  int step = 0;
  for (const plan::streamed_run& run : made.runs) {
    for (; step < run.first; ++step) visit(whole_call(made, step));
    for_each_call_in(made, run, visit);
    step = run.end;
  }
  for (; step < made.steps.size(); ++step) visit(whole_call(made, step));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

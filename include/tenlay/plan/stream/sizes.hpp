// What one run takes, found by going through its turns.
#pragma once

#include "tenlay/plan/stream/costs.hpp"
#include "tenlay/plan/stream/turns.hpp"

namespace tenlay::detail {

struct run_sizes {
  index_t ring_rows[most_run_buffers];  // By slot: the most that an inner buffer holds at once.
  int growing, shrinking;               // The largest output and input that could share memory, or none.
  std::int64_t lead;
  std::int64_t added_cost;
};

inline namespace TENLAY_ISA_KEY {

/// @param costs Those of all the plan's steps.
template <std::size_t Capacity>
constexpr run_sizes measure_run(const schedule<Capacity>& made, turn_taker<Capacity>& turns,
                                const plan::streamed_run& run, const step_cost* costs) noexcept {
  run_sizes sizes{{}, plan::none, plan::none, 0, 0};
  const auto keep_larger = [&](int& kept, int index) {
    if (kept == plan::none || made.wholes[index].bytes > made.wholes[kept].bytes) kept = index;
  };
  for (const run_buffer& next : turns.buffers()) {
    const whole_buffer& whole = made.wholes[next.index];
    if (whole.first > run.first && whole.last > run.end) keep_larger(sizes.growing, next.index);
    if (whole.first <= run.first && whole.last <= run.end && next.writers == 0)
      keep_larger(sizes.shrinking, next.index);
  }
  const int input = turns.slot_of(sizes.shrinking);

  turns.take_turns(run.pixels, [&](int step, row_span rows, int slot) {
    if (rows.first > 0) sizes.added_cost += costs[step].each_call;
    if (slot == plan::none) return;
    const int index = turns.buffers()[slot].index;
    const whole_buffer& whole = made.wholes[index];
    if (index == sizes.growing && input != plan::none) {
      const std::int64_t finished = turns.held(input).first * made.wholes[sizes.shrinking].row_bytes;
      sizes.lead = larger(sizes.lead, rows.end() * whole.row_bytes - finished);
    }
    if (!is_inner(whole, run)) return;
    const row_span held = turns.held(slot);
    sizes.ring_rows[slot] = larger(sizes.ring_rows[slot], larger(rows.end(), held.end()) - held.first);
    if (held.first > 0 && held.count > 0) sizes.added_cost += cost_of_move(held.count * whole.row_bytes) / 2;
  });
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

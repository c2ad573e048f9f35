// Chooses a schedule's streamed runs, and changes its buffers to suit them.
#pragma once

#include "tenlay/plan/stream/choices.hpp"
#include "tenlay/plan/stream/sizes.hpp"

namespace tenlay::detail {

/// The pixels of one call, at each level.
inline constexpr index_t band_pixels[] = {1, 16, 32, 64, 128, 256, 1024, 8192};
inline constexpr int band_levels = sizeof(band_pixels) / sizeof(band_pixels[0]);

inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
class streamer {
 public:
  constexpr streamer(schedule<Capacity>& made, std::int64_t alignment) noexcept : made_(made), alignment_(alignment) {}

  /// @param scratch_of As for a `scheduler`.
  template <class ScratchOf>
  constexpr status prepare(const graph<Capacity>& network, const ScratchOf& scratch_of) noexcept {
    const int count = made_.steps.size();
    TENLAY_TRY(find_rows(network, made_));
    TENLAY_TRY(made_.runs.reserve(count));
    TENLAY_TRY(costs_.reserve(count));
    TENLAY_TRY(scratch_.reserve(band_levels * count));
    TENLAY_TRY(born_by_.make(count + 2));
    TENLAY_TRY(dead_before_.make(count + 3));
    for (const whole_buffer& whole : made_.wholes) {
      born_by_[whole.first] += aligned(whole.bytes);
      dead_before_[whole.last + 1] += aligned(whole.bytes);
    }
    for (int time = 1; time < count + 2; ++time)
      born_by_[time] += born_by_[time - 1], dead_before_[time] += dead_before_[time - 1];
    for (int i = 0; i < count; ++i) {
      const plan::step& step = made_.steps[i];
      const dims& output = made_.tensors[step.output].sizes;
      costs_.push(cost_of(network.node(step.node), step,
                          step.input_count == 0 ? output : made_.tensors[step.inputs[0]].sizes, output));
      ask_for_scratch(i, step.kind == plan::op::layout_copy ? 0 : network.node(step.node).scratch_bytes, scratch_of);
    }
    return {};
  }

  /// @param budget As in `plan::options`. @return The peak of live bytes that it chose.
  constexpr result<std::int64_t> stream(std::int64_t budget) noexcept {
    const int count = made_.steps.size();
    std::int64_t floor = larger(budget, larger(live(0, 0), live(count + 1, count + 1)));
    most_cost_ = 0;
    for (int i = 0; i < count; ++i) {
      if (made_.rows[i].rule.need == plan::row_need::all) floor = larger(floor, live(i + 1, i + 1));
      most_cost_ += costs_[i].whole * usual_added_percent / 100;
    }
    if (budget > 0) most_cost_ = INT64_MAX;

    TENLAY_TRY(choices_.make(count + 1));
    choices_[0].offer({floor, 0, 0, 0, plan::none, false});
    for (int first = 0; first < count; ++first) {
      offer(first + 1, {live(first + 1, first + 1), 0, first, 0, plan::none, false});
      offer_runs_from(first);
    }
    apply();
    return choices_[count][0].peak;
  }

 private:
  constexpr std::int64_t aligned(std::int64_t bytes) const noexcept { return round_up_wide(bytes, alignment_); }

  /// The bytes of the whole buffers that are live at any of these times.
  constexpr std::int64_t live(int first, int last) const noexcept { return born_by_[last] - dead_before_[first]; }

  constexpr bool sums(int step) const noexcept { return made_.rows[step].rule.need == plan::row_need::summed; }

  /// A sum's totals last for the whole run, and so does its other scratch.
  template <class ScratchOf>
  constexpr void ask_for_scratch(int index, std::int64_t least, const ScratchOf& scratch_of) noexcept {
    const plan::step& step = made_.steps[index];
    const step_rows& own = made_.rows[index];
    if (sums(index)) least = larger(least, 4 * saturating_count(made_.tensors[step.output].sizes));
    const bool asks = own.rule.need != plan::row_need::all && !sums(index) && step.scratch != plan::none;
    plan::call asked{index};
    std::int64_t bytes = 0;
    for (const index_t pixels : band_pixels) {
      if (asks && band_height(own, pixels) != asked.rows.count) {
        asked.rows = {0, band_height(own, pixels)};
        asked.input_height = own.input_height;
        asked.input_rows = own.rule.input_rows(asked.rows, own.input_height);
        bytes = scratch_of(plan::list<plan::planned_tensor>(made_.tensors.data(), made_.tensors.size()), step, asked);
      }
      scratch_.push(aligned(smaller(larger(bytes, least), 2 * most_planned_bytes)));
    }
  }

  constexpr std::int64_t scratch_of(int step, int level) const noexcept { return scratch_[step * band_levels + level]; }

  constexpr std::int64_t shared_scratch(const plan::streamed_run& run, int level) const noexcept {
    std::int64_t most = 0;
    for (int step = run.first; step < run.end; ++step) most = larger(most, sums(step) ? 0 : scratch_of(step, level));
    return most;
  }

  /// Of an output and the input that it grows into.
  constexpr std::int64_t shared_bytes(const run_sizes& sizes) const noexcept {
    return aligned(
        larger(aligned(sizes.lead) + made_.wholes[sizes.shrinking].bytes, made_.wholes[sizes.growing].bytes));
  }

  /// After each choice that ends where it starts.
  constexpr void offer(int end, const stream_choice& last) noexcept {
    const stream_choices& before = choices_[last.first];
    for (int i = before.size() - 1; i >= 0 && before[i].cost <= most_cost_ - last.cost; --i) {
      choices_[end].offer(
          {larger(before[i].peak, last.peak), before[i].cost + last.cost, last.first, i, last.level, last.grows});
      if (before[i].peak <= last.peak) return;
    }
  }

  /// A very large graph gets shorter runs, so that its plan takes no longer for each step.
  constexpr void offer_runs_from(int first) noexcept {
    const int longest = clamped(8192 / made_.steps.size(), 2, most_run_steps);
    turn_taker<Capacity> turns(made_, first);
    std::int64_t whole_peak = 0;
    for (int end = first + 1; end <= smaller(first + longest, made_.steps.size()) && turns.extend(); ++end) {
      whole_peak = larger(whole_peak, live(end, end));
      if (whole_peak <= choices_[first][0].peak) continue;
      index_t heights_before = 0;
      for (int level = 0; level < band_levels; ++level) {
        index_t heights = 0;
        for (int step = first; step < end; ++step) heights += band_height(made_.rows[step], band_pixels[level]);
        if (heights != heights_before && offer_run(turns, {first, end, band_pixels[level]}, level) >= whole_peak) break;
        heights_before = heights;
      }
    }
  }

  /// @return Its least peak.
  constexpr std::int64_t offer_run(turn_taker<Capacity>& turns, const plan::streamed_run& run, int level) noexcept {
    const run_sizes sizes = measure_run(made_, turns, run, costs_.data());
    std::int64_t peak = live(run.first + 1, run.end) + shared_scratch(run, level);
    for (int step = run.first; step < run.end; ++step) {
      const int own = made_.steps[step].scratch;
      peak += (sums(step) ? scratch_of(step, level) : 0) - (own == plan::none ? 0 : aligned(made_.wholes[own].bytes));
    }
    for (int slot = 0; slot < turns.buffers().size(); ++slot) {
      const whole_buffer& whole = made_.wholes[turns.buffers()[slot].index];
      if (is_inner(whole, run)) peak += aligned(sizes.ring_rows[slot] * whole.row_bytes) - aligned(whole.bytes);
    }
    offer(run.end, {peak, sizes.added_cost + 1, run.first, 0, level, false});
    if (sizes.growing == plan::none || sizes.shrinking == plan::none) return peak;

    const std::int64_t apart =
        aligned(made_.wholes[sizes.growing].bytes) + aligned(made_.wholes[sizes.shrinking].bytes);
    peak += shared_bytes(sizes) - apart;
    offer(run.end, {peak, sizes.added_cost + cost_of_move(apart), run.first, 0, level, true});
    return peak;
  }

  constexpr void apply() noexcept {
    while (made_.buffers.size() > made_.wholes.size()) made_.buffers.pop();
    for (int i = 0; i < made_.wholes.size(); ++i)
      made_.buffers[i] = {made_.wholes[i].bytes, made_.wholes[i].first, made_.wholes[i].last};
    made_.runs.clear();
    for (int end = made_.steps.size(), index = 0; end > 0;) {
      const stream_choice& last = choices_[end][index];
      if (last.level != plan::none) made_.runs.push(applied({last.first, end, band_pixels[last.level]}, last));
      end = last.first;
      index = last.previous;
    }
    sort_values(made_.runs.data(), made_.runs.size(), [](const auto& a, const auto& b) { return a.first < b.first; });
    // The two that share memory are moved there and back, so elsewhere they are not live during the run.
    for (const plan::streamed_run& run : made_.runs) {
      if (run.growing == plan::none) continue;
      made_.buffers[run.growing].first = run.end + 1;
      plan::buffer& input = made_.buffers[run.shrinking];
      input = input.first > run.first ? plan::buffer{0, input.first, input.first}
                                      : plan::buffer{input.bytes, input.first, run.first};
    }
  }

  constexpr plan::streamed_run applied(plan::streamed_run run, const stream_choice& chosen) noexcept {
    turn_taker<Capacity> turns = turns_of(made_, run);
    const run_sizes sizes = measure_run(made_, turns, run, costs_.data());
    const auto keep_throughout = [&](int index) {
      if (index == plan::none) return;
      made_.buffers[index].first = smaller(made_.buffers[index].first, run.first + 1);
      made_.buffers[index].last = larger(made_.buffers[index].last, run.end);
    };
    for (int i = run.first; i < run.end; ++i) {
      const plan::step& step = made_.steps[i];
      for (int own = 0; own <= step.input_count; ++own) keep_throughout(made_.tensors[operand_of(step, own)].buffer);
      if (step.scratch != plan::none) made_.buffers[run.work = step.scratch].bytes = 0;
    }
    for (int slot = 0; slot < turns.buffers().size(); ++slot) {
      const int index = turns.buffers()[slot].index;
      const std::int64_t bytes = sizes.ring_rows[slot] * made_.wholes[index].row_bytes;
      if (is_inner(made_.wholes[index], run) && bytes < made_.wholes[index].bytes)
        made_.buffers[index] = {bytes, run.first + 1, run.end, 0, sizes.ring_rows[slot]};
    }

    run.scratch_bytes = shared_scratch(run, chosen.level);
    run.total_bytes = sums(run.end - 1) ? scratch_of(run.end - 1, chosen.level) : 0;
    if (chosen.grows) run.growing = sizes.growing, run.shrinking = sizes.shrinking, run.lead = aligned(sizes.lead);
    const plan::buffer work{(chosen.grows ? shared_bytes(sizes) : 0) + run.scratch_bytes + run.total_bytes,
                            run.first + 1, run.end};
    // With no scratch among its steps, there is room in the list for one more.
    run.work = run.work != plan::none ? run.work : made_.buffers.push({});
    made_.buffers[run.work] = work;
    return run;
  }

  schedule<Capacity>& made_;
  std::int64_t alignment_;
  std::int64_t most_cost_ = 0;
  table<step_cost, 2 * Capacity> costs_;
  table<std::int64_t, 2 * Capacity * band_levels> scratch_;
  table<std::int64_t, 4 * Capacity> born_by_, dead_before_;
  table<stream_choices, 2 * Capacity> choices_;  // By the step that they end before.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

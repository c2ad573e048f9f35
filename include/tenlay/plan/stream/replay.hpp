// Checks a run's calls by what they do to the arena. It knows nothing of how they were chosen.
#pragma once

#include "tenlay/plan/stream/calls.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Follows which bytes of each buffer are intact, and where. `check_placement` keeps the buffers that the run does not
/// touch away from those that it does.
template <std::size_t Capacity>
class run_replay {
 public:
  constexpr run_replay(const schedule<Capacity>& made, const plan::streamed_run& run) noexcept
      : made_(made), run_(run) {
    for (int i = run.first; i < run.end; ++i) {
      for (int operand = 0; operand <= made.steps[i].input_count; ++operand) {
        const int index = made.tensors[operand_of(made.steps[i], operand)].buffer;
        if (index == plan::none || find(index) != plan::none) continue;
        const whole_buffer& whole = made.wholes[index];
        held_.push({index, made.buffers[index].offset, {0, whole.first <= run.first ? whole.bytes : 0}});
      }
    }
  }

  constexpr void operator()(const plan::call& next) noexcept {
    if (next.moved != plan::none) return move(next);
    const plan::step& step = made_.steps[next.step];
    const bool sums = made_.rows[next.step].rule.need == plan::row_need::summed;
    index_t& done = done_[next.step - run_.first];
    expect(next.rows.first == done);
    done = next.rows.end();
    expect_room({next.scratch_offset, next.scratch_offset + next.scratch_bytes});
    overwrite({next.scratch_offset, next.scratch_offset + next.scratch_bytes}, plan::none);
    write(located(made_.tensors[step.output], sums ? row_span{} : next.rows, next.offsets[step.input_count]));
    for (int i = 0; i < step.input_count; ++i) {
      const plan::planned_tensor& tensor = made_.tensors[step.inputs[i]];
      const bool is_banded = height_of(tensor.sizes) == next.input_height;
      if (tensor.buffer == plan::none || (is_banded && next.input_rows.count == 0)) continue;
      expect_intact(located(tensor, is_banded ? next.input_rows : row_span{}, next.offsets[i]));
      for (int maker = run_.first; maker < next.step; ++maker) {
        if (made_.tensors[made_.steps[maker].output].buffer == tensor.buffer)
          expect(is_banded && done_[maker - run_.first] >= next.input_rows.end());
      }
    }
  }

  /// After the last call.
  constexpr status outcome() noexcept {
    for (int i = run_.first; i < run_.end; ++i) expect(done_[i - run_.first] == made_.rows[i].height);
    for (const placed& next : held_) {
      const whole_buffer& whole = made_.wholes[next.buffer];
      if (whole.last > run_.end) expect_intact({next.buffer, made_.buffers[next.buffer].offset, {0, whole.bytes}});
    }
    if (is_sound_) return {};
    return status(errc::overlap, "reads bytes that are not there, which is a fault in tenlay")
        .about("a streamed run")
        .got(run_.first);
  }

 private:
  struct stretch {
    std::int64_t begin, end;
  };
  /// Some bytes of a buffer, counted as if it were whole, and where its start would then be.
  struct placed {
    int buffer;
    std::int64_t origin;
    stretch bytes;

    constexpr stretch in_arena() const noexcept { return {origin + bytes.begin, origin + bytes.end}; }
  };

  constexpr void expect(bool holds) noexcept { is_sound_ = is_sound_ && holds; }

  constexpr int find(int buffer) const noexcept {
    for (int i = 0; i < held_.size(); ++i) {
      if (held_[i].buffer == buffer) return i;
    }
    return plan::none;
  }

  /// @param rows None for all. @param offset Of the first of them.
  constexpr placed located(const plan::planned_tensor& tensor, row_span rows, std::int64_t offset) const noexcept {
    const whole_buffer& whole = made_.wholes[tensor.buffer];
    const std::int64_t origin = offset - tensor.offset - (rows.count == 0 ? 0 : rows.first * row_stride_bytes(tensor));
    if (rows.count == 0 || whole.row_bytes == 0) return {tensor.buffer, origin, {0, whole.bytes}};
    return {tensor.buffer, origin, {rows.first * whole.row_bytes, rows.end() * whole.row_bytes}};
  }

  constexpr void expect_intact(const placed& wanted) noexcept {
    const placed& own = held_[find(wanted.buffer)];
    expect(own.origin == wanted.origin && own.bytes.begin <= wanted.bytes.begin && wanted.bytes.end <= own.bytes.end);
  }

  /// That it lies in one of the buffers that are kept for the whole run.
  constexpr void expect_room(stretch written) noexcept {
    const auto holds = [&](int index) {
      const plan::buffer& room = made_.buffers[index];
      return room.first <= run_.first + 1 && room.last >= run_.end && room.offset <= written.begin &&
             written.end <= room.offset + room.bytes;
    };
    bool found = holds(run_.work);
    for (const placed& next : held_) found = found || holds(next.buffer);
    expect(found);
  }

  /// Of a buffer that is hit, the bytes above stay intact if there are any, and else those below.
  constexpr void overwrite(stretch written, int spared) noexcept {
    for (placed& other : held_) {
      const stretch own = other.in_arena();
      if (other.buffer == spared || larger(own.begin, written.begin) >= smaller(own.end, written.end)) continue;
      if (written.end < own.end) {
        other.bytes.begin = written.end - other.origin;
      } else {
        other.bytes.end = larger(written.begin, own.begin) - other.origin;
      }
    }
  }

  constexpr void write(const placed& written) noexcept {
    expect_room(written.in_arena());
    overwrite(written.in_arena(), written.buffer);
    placed& own = held_[find(written.buffer)];
    const bool adjoins =
        own.origin == written.origin && own.bytes.begin <= written.bytes.end && written.bytes.begin <= own.bytes.end;
    own = {own.buffer, written.origin,
           adjoins ? stretch{smaller(own.bytes.begin, written.bytes.begin), larger(own.bytes.end, written.bytes.end)}
                   : written.bytes};
  }

  constexpr void move(const plan::call& next) noexcept {
    placed& own = held_[find(next.moved)];
    const stretch bytes{next.offsets[0] - own.origin, next.offsets[0] - own.origin + next.moved_bytes};
    expect_intact({own.buffer, own.origin, bytes});
    own = {own.buffer, next.offsets[1] - bytes.begin, bytes};
    // An output's own place is kept for it only once the run is over, and then nothing is left to compute.
    const bool is_last = next.moved == run_.growing && next.offsets[1] == made_.buffers[next.moved].offset;
    if (!is_last) expect_room(own.in_arena());
    overwrite(own.in_arena(), own.buffer);
  }

  const schedule<Capacity>& made_;
  const plan::streamed_run& run_;
  table<placed, std::size_t{most_run_steps} * (plan::max_inputs + 1)> held_;
  index_t done_[most_run_steps] = {};
  bool is_sound_ = true;
};

template <std::size_t Capacity>
constexpr status check_runs(const schedule<Capacity>& made) noexcept {
  for (const plan::streamed_run& run : made.runs) {
    run_replay<Capacity> replay(made, run);
    for_each_call_in(made, run, [&](const plan::call& next) { replay(next); });
    TENLAY_TRY(replay.outcome());
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

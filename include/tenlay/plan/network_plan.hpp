#pragma once

#include "tenlay/plan/arena.hpp"
#include "tenlay/plan/detail/layouts.hpp"
#include "tenlay/plan/detail/scheduler.hpp"
#include "tenlay/plan/stream/replay.hpp"
#include "tenlay/plan/stream/streamer.hpp"

namespace tenlay::plan {

/// Each tensor's layout and place, the steps to run with the fewest bytes copied, and the contract with the caller.
///
/// It holds up to Capacity nodes in itself, and is then a constant expression. A plan that failed lists nothing.
template <std::size_t Capacity = on_heap>
class [[nodiscard]] network_plan {
 public:
  /// Plans at once. If the graph is refused, `status` says why and `culprit` where.
  TENLAY_KEYED constexpr network_plan(const node* nodes, std::size_t count, const options& chosen = {}) noexcept
      : network_plan(nodes, count, chosen,
                     [](list<planned_tensor> /*tensors*/, const step& /*next*/, const call& /*rows*/) {
                       return std::int64_t{0};
                     }) {}

  /// For operators whose scratch depends on the layouts. @param scratch_of Takes the tensors so far, which have their
  /// strides, a step, and a call that has only its rows. It gives the bytes for that, or for fewer rows, as an int64.
  template <class ScratchOf>
  TENLAY_KEYED constexpr network_plan(const node* nodes, std::size_t count, const options& chosen,
                                      const ScratchOf& scratch_of) noexcept {
    detail::graph<Capacity> network;
    status_ = network.read(nodes, count);
    culprit_ = network.culprit();
    culprit_name_ = network.culprit_name();
    reads_unknown_name_ = culprit_ != none && culprit_name_ != nodes[culprit_].name;
    if (status_.ok()) status_ = build(network, chosen, scratch_of);
  }

  template <std::size_t Count>
  TENLAY_KEYED constexpr explicit network_plan(const node (&nodes)[Count], const options& chosen = {}) noexcept
      : network_plan(nodes, Count, chosen) {}

  TENLAY_KEYED constexpr bool ok() const noexcept { return status_.ok() && !made_.tensors.empty(); }
  TENLAY_KEYED constexpr explicit operator bool() const noexcept { return ok(); }
  TENLAY_KEYED constexpr tenlay::status status() const noexcept {
    return ok() || !status_.ok() ? status_ : tenlay::status(errc::invalid_argument, "the plan was moved from");
  }
  /// The index of the node at fault, or `none`.
  TENLAY_KEYED constexpr int culprit() const noexcept { return culprit_; }
  /// Its name, or the name that it reads and no node has.
  TENLAY_KEYED constexpr std::string_view culprit_name() const noexcept { return culprit_name_; }

  /// Writes the status with that name, cut to fit and terminated. @return The whole length, as snprintf does.
  TENLAY_KEYED constexpr std::size_t format(char* text, std::size_t capacity) const noexcept {
    detail::text_writer out(text, capacity);
    if (!culprit_name_.empty()) out << "'" << culprit_name_ << "': ";
    const std::size_t used = detail::smaller(out.length(), capacity);
    return out.length() + status().format(text + used, capacity - used);
  }

  /// Tensor i is that of node i. The copies follow.
  TENLAY_KEYED constexpr list<planned_tensor> tensors() const& noexcept { return listed(made_.tensors); }
  TENLAY_KEYED constexpr list<step> steps() const& noexcept { return listed(made_.steps); }
  /// Inputs are there at time 0, step i runs at time i + 1, and outputs last past the end.
  TENLAY_KEYED constexpr list<buffer> buffers() const& noexcept { return listed(made_.buffers); }

  /// Those of `strategy::streamed`, in order. Their steps take turns, so run such a plan by `for_each_call`.
  TENLAY_KEYED constexpr list<streamed_run> runs() const& noexcept { return listed(made_.runs); }

  /// Calls visit(call) for all that is to be done, in order. A step outside any run is one call.
  template <class Visit>
  TENLAY_KEYED constexpr void for_each_call(const Visit& visit) const noexcept {
    if (ok()) detail::for_each_call(made_, visit);
  }

  /// In the order of their nodes. An input's memory is used again once it has been read.
  TENLAY_KEYED constexpr list<boundary> inputs() const& noexcept {
    return {made_.boundaries.data(), ok() ? made_.input_count : 0};
  }
  TENLAY_KEYED constexpr list<boundary> outputs() const& noexcept {
    return {inputs().end(), listed(made_.boundaries).size() - inputs().size()};
  }

  /// A list points into its plan, so a temporary plan gives none.
  void tensors() const&& = delete;
  void steps() const&& = delete;
  void buffers() const&& = delete;
  void runs() const&& = delete;
  void inputs() const&& = delete;
  void outputs() const&& = delete;

  /// How many layout copies there are, and their bytes. A failed plan gives the largest number, here and for the arena,
  /// so that it passes no budget. In a constant expression it stops the compiler, with an error that names the node.
  TENLAY_KEYED constexpr int copy_count() const noexcept { return has_figures() ? copy_count_ : INT32_MAX; }
  TENLAY_KEYED constexpr std::int64_t bytes_moved() const noexcept { return has_figures() ? bytes_moved_ : INT64_MAX; }
  TENLAY_KEYED constexpr std::int64_t arena_bytes() const noexcept { return has_figures() ? arena_.bytes : INT64_MAX; }
  TENLAY_KEYED constexpr std::int64_t peak_live_bytes() const noexcept {
    return has_figures() ? arena_.peak_live_bytes : INT64_MAX;
  }

 private:
  /// Compilers print an index that is out of bounds, and the name of its array.
  TENLAY_KEYED constexpr bool has_figures() const noexcept {
    if (ok() || !__builtin_is_constant_evaluated()) return ok();
    constexpr bool unknown_name_is_read_by_node_counted_from_1[1] = {};
    constexpr bool the_plan_failed_at_node_counted_from_1[1] = {};
    constexpr bool the_plan_failed_as_its_status_says[1] = {};
    if (culprit_ == none) return the_plan_failed_as_its_status_says[-culprit_];
    if (reads_unknown_name_) return unknown_name_is_read_by_node_counted_from_1[culprit_ + 1];
    return the_plan_failed_at_node_counted_from_1[culprit_ + 1];
  }

  template <class T, std::size_t Room>
  TENLAY_KEYED constexpr list<T> listed(const detail::table<T, Room>& values) const noexcept {
    return {values.data(), ok() ? values.size() : 0};
  }

  TENLAY_KEYED constexpr tenlay::status place(const options& chosen) noexcept {
    const auto count = static_cast<std::size_t>(made_.buffers.size());
    const result<arena_size> arena =
        place_buffers<3 * Capacity>(made_.buffers.data(), count, chosen.memory, chosen.alignment);
    arena_ = *arena;
    return arena.status();
  }

  /// A placement may need more than its peak, and then a lower one is tried. @pre the whole buffers are placed.
  template <class ScratchOf>
  TENLAY_KEYED TENLAY_NOINLINE constexpr tenlay::status stream(const detail::graph<Capacity>& network,
                                                               const options& chosen,
                                                               const ScratchOf& scratch_of) noexcept {
    if (arena_.bytes <= chosen.budget_bytes) return {};
    detail::streamer<Capacity> runs(made_, chosen.alignment);
    TENLAY_TRY(runs.prepare(network, scratch_of));
    std::int64_t budget = chosen.budget_bytes;
    for (int tries_left = 4;; --tries_left) {
      const result<std::int64_t> peak = runs.stream(budget);
      TENLAY_TRY(peak.status());
      TENLAY_TRY(place(chosen));
      if (arena_.bytes <= chosen.budget_bytes || *peak > budget || tries_left == 0) break;
      budget = tries_left == 1
                   ? 1
                   : detail::larger<std::int64_t>(arena_.peak_live_bytes - (arena_.bytes - chosen.budget_bytes), 1);
    }
    // What one run grows and the next shrinks has no place of its own.
    for (const streamed_run& run : made_.runs) {
      if (run.shrinking != none && made_.buffers[run.shrinking].bytes == 0)
        made_.buffers[run.shrinking].offset = made_.buffers[run.work].offset + run.lead;
    }
    return detail::check_runs(made_);
  }

  template <class ScratchOf>
  TENLAY_KEYED constexpr tenlay::status build(detail::graph<Capacity>& network, const options& chosen,
                                              const ScratchOf& scratch_of) noexcept {
    if (chosen.strategy > strategy::streamed) return {errc::invalid_argument, "unknown strategy"};
    if (chosen.budget_bytes < 0)
      return tenlay::status(errc::invalid_argument, "cannot be negative").about("the budget");
    TENLAY_TRY(detail::layout_chooser<Capacity>(network, chosen.strategy).choose());
    detail::scheduler<Capacity, ScratchOf> steps(network, chosen, scratch_of, made_);
    TENLAY_TRY(steps.run());
    TENLAY_TRY(place(chosen));
    if (chosen.strategy == strategy::streamed) TENLAY_TRY(stream(network, chosen, scratch_of));
    for (boundary& declared : made_.boundaries) {
      const planned_tensor& tensor = made_.tensors[declared.tensor];
      declared.offset = tensor.buffer == none ? -1 : made_.buffers[tensor.buffer].offset + tensor.offset;
    }
    for (const step& next : made_.steps) {
      if (next.kind != op::layout_copy) continue;
      ++copy_count_;
      const planned_tensor& copied = made_.tensors[next.output];
      bytes_moved_ += detail::round_up_wide(detail::bytes_of(copied.sizes, copied.type), chosen.alignment);
    }
    return check_placement<3 * Capacity>(made_.buffers.data(), static_cast<std::size_t>(made_.buffers.size()),
                                         arena_.bytes);
  }

  detail::schedule<Capacity> made_;
  arena_size arena_;
  int copy_count_ = 0;
  std::int64_t bytes_moved_ = 0;
  tenlay::status status_;
  int culprit_ = none;
  bool reads_unknown_name_ = false;
  std::string_view culprit_name_;
};

template <std::size_t Count>
network_plan(const node (&)[Count]) -> network_plan<Count>;
template <std::size_t Count>
network_plan(const node (&)[Count], const options&) -> network_plan<Count>;

}  // namespace tenlay::plan

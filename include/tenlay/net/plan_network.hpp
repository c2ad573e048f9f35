#pragma once

#include <vector>

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/net/network.hpp"
#include "tenlay/net/runner.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/plan/network_plan.hpp"

namespace tenlay::net {

/// A schedule that owns its lists, with the plan that it came from. It points into its network.
class planned_network {
 public:
  /// Each means what it does in `schedule`.
  TENLAY_KEYED std::size_t scratch_bytes() const noexcept {
    return plan_.ok() ? scheduled().scratch_bytes() : detail::failed_value<std::size_t>::get();
  }
  TENLAY_KEYED result<any_view> input(int index, scratch arena) const noexcept {
    return scheduled().input(index, arena);
  }
  TENLAY_KEYED result<any_const_view> output(int index, scratch arena) const noexcept {
    return scheduled().output(index, arena);
  }

  TENLAY_KEYED schedule scheduled() const& noexcept {
    return {plan_.ok() ? layers_ : layer_list(nullptr, 0),
            listed(steps_),
            listed(operands_),
            plan_.buffers(),
            listed(inputs_),
            listed(outputs_),
            plan_.ok() ? static_cast<index_t>(plan_.arena_bytes()) : 0,
            alignment_,
            concurrency_,
            copy_views};
  }
  TENLAY_KEYED operator schedule() const& noexcept { return scheduled(); }

  /// Its layouts, copies and buffers.
  TENLAY_KEYED const plan::network_plan<>& details() const& noexcept { return plan_; }

  void scheduled() const&& = delete;
  operator schedule() const&& = delete;
  void details() const&& = delete;

  /// Use `plan_network`.
  template <class Runner>
  TENLAY_KEYED planned_network(detail::unchecked_t /*tag*/, const network& model, const Runner& operators,
                               const plan::options& chosen, const executor& threads)
      : layers_(model.layers()),
        alignment_(static_cast<index_t>(chosen.alignment)),
        concurrency_(threads.concurrency()) {
    // Scratch depends on the layouts. Its queries look at views, but at none of their elements.
    std::vector<plan::node> nodes(model.nodes().begin(), model.nodes().end());
    plan_ = {nodes.data(), nodes.size(), {chosen.strategy, plan::memory_planner::greedy, chosen.alignment}};
    locate(model, false);
    alignas(detail::cache_line) std::byte nowhere{};
    const schedule unplaced = scheduled();
    for (const plan::step& step : unplaced.steps) {
      if (step.kind == plan::op::layout_copy) continue;
      nodes[static_cast<std::size_t>(step.node)].scratch_bytes =
          detail::saturated<std::int64_t>(operators.scratch_bytes(step.node, call(unplaced, step, &nowhere, threads)));
    }
    if (plan_.ok()) plan_ = {nodes.data(), nodes.size(), chosen};
    locate(model, true);
  }

  /// One that every runner refuses.
  TENLAY_KEYED planned_network() noexcept = default;

 private:
  template <class T>
  TENLAY_KEYED static plan::list<T> listed(const std::vector<T>& values) noexcept {
    return {values.data(), static_cast<int>(values.size())};
  }

  TENLAY_KEYED static status copy_views(const any_const_view& source, const any_view& destination,
                                        const executor& threads) noexcept {
    return tenlay::copy(source, destination, threads);
  }

  /// @param placed False to put everything at the arena's start.
  TENLAY_KEYED void locate(const network& model, bool placed) {
    operands_.clear();
    for (const plan::planned_tensor& next : plan_.tensors()) {
      const bool is_constant = next.buffer == plan::none;
      const dims order = next.order();
      operands_.push_back({{detail::unchecked, is_constant ? model.facts({next.node}).values.data() : nullptr,
                            next.type, next.sizes, detail::dense_strides(next.sizes, order), &order},
                           is_constant ? -1
                           : placed    ? static_cast<index_t>(plan_.buffers()[next.buffer].offset)
                                       : 0});
    }
    steps_.assign(plan_.steps().begin(), plan_.steps().end());
    for (plan::step& step : steps_) {
      if (!detail::rules_of(step.kind).takes_image) continue;
      step.inputs[0] = as_image(step.inputs[0]);
      step.output = as_image(step.output);
    }
    inputs_ = as_the_caller_sees(model, plan_.inputs());
    outputs_ = as_the_caller_sees(model, plan_.outputs());
  }

  /// A view needs data to pass its checks.
  template <class Change>
  TENLAY_KEYED operand changed(int index, Change change) const noexcept {
    const operand& original = operands_[static_cast<std::size_t>(index)];
    alignas(detail::cache_line) const std::byte nowhere{};
    const any_const_view view = *change(any_const_view(detail::unchecked, &nowhere, original.view));
    return {{detail::unchecked, original.view.data(), view}, original.offset};
  }

  TENLAY_KEYED int as_image(int index) {
    if (operands_[static_cast<std::size_t>(index)].view.rank() == 4) return index;
    operands_.push_back(changed(index, [](const any_const_view& row) { return unsqueeze(row, 2); }));
    return static_cast<int>(operands_.size()) - 1;
  }

  TENLAY_KEYED std::vector<operand> as_the_caller_sees(const network& model, plan::list<plan::boundary> sides) const {
    std::vector<operand> seen;
    for (const plan::boundary& side : sides) {
      const dims& axes = model.facts({side.tensor}).caller_axes;
      seen.push_back(changed(side.tensor, [&](const any_const_view& own) { return tenlay::permute(own, axes); }));
    }
    return seen;
  }

  layer_list layers_{nullptr, 0};
  plan::network_plan<> plan_{nullptr, 0};
  std::vector<plan::step> steps_;
  std::vector<operand> operands_, inputs_, outputs_;
  index_t alignment_ = 1;
  int concurrency_ = 1;
};

/// Channels-last inputs and outputs where that saves a copy, and tensors that start on a cache line.
inline constexpr plan::options usual_options{plan::strategy::nhwc_io, plan::memory_planner::search, 64};

inline namespace TENLAY_ISA_KEY {

/// Chooses the layouts, and places every tensor and each operator's scratch in one arena. The network must outlive the
/// result, and gain no node. @param threads The most that will run it.
template <class... Layers>
result<planned_network> plan_network(const network& model, const basic_runner<Layers...>& operators,
                                     const plan::options& chosen = usual_options,
                                     const executor& threads = {}) noexcept {
  TENLAY_TRY(operators.check(model.layers()));
  if (chosen.alignment < 8)
    return status(errc::invalid_argument, "must be at least 8, to suit every dtype").about("alignment");
  return detail::guarding_heap([&]() -> result<planned_network> {
    planned_network made(detail::unchecked, model, operators, chosen, threads);
    TENLAY_TRY(made.details().status().at_node(made.details().culprit()));
    if ((detail::checked(made.details().arena_bytes()) + chosen.alignment).overflowed())
      return status(errc::overflow, "is larger than the address space").about("the arena");
    return made;
  });
}

template <class... Rest>
void plan_network(const network&& keep_the_network_in_a_variable, const Rest&... rest) = delete;

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net

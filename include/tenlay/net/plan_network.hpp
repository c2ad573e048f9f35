#pragma once

#include <vector>

#include "tenlay/net/detail/operands.hpp"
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
            detail::listed(steps_),
            detail::listed(operands_),
            detail::listed(calls_),
            detail::listed(inputs_),
            detail::listed(outputs_),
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

  /// What `plan_network` calls. @param nodes The network's, or the same with other sizes.
  /// @param scratch_of As for a `network_plan`.
  template <class ScratchOf>
  TENLAY_KEYED static result<planned_network> create(const network& model, plan::list<plan::node> nodes,
                                                     plan::options chosen, int concurrency,
                                                     const ScratchOf& scratch_of) noexcept {
    chosen.views = true;
    planned_network made;
    made.plan_ = {nodes.begin(), static_cast<std::size_t>(nodes.size()), chosen, scratch_of};
    TENLAY_TRY(made.plan_.status().at_node(made.plan_.culprit()));
    if ((detail::checked(made.plan_.arena_bytes()) + chosen.alignment).overflowed())
      return status(errc::overflow, "is larger than the address space").about("the arena");
    made.layers_ = model.layers();
    made.alignment_ = static_cast<index_t>(chosen.alignment);
    made.concurrency_ = concurrency;
    return detail::guarding_heap([&]() -> result<planned_network> {
      made.locate(model);
      return std::move(made);
    });
  }

  /// One that every runner refuses.
  TENLAY_KEYED planned_network() noexcept = default;

 private:
  TENLAY_KEYED static status copy_views(const any_const_view& source, const any_view& destination,
                                        const executor& threads) noexcept {
    return tenlay::copy(source, destination, threads);
  }

  TENLAY_KEYED void locate(const network& model) {
    for (const plan::planned_tensor& next : plan_.tensors())
      operands_.push_back(detail::operand_of(model, next, plan_.buffers()[next.buffer].offset));
    steps_.assign(plan_.steps().begin(), plan_.steps().end());
    for (plan::step& step : steps_) detail::adapt(step, operands_);
    spell_calls(model);
    inputs_ = as_the_caller_sees(model, plan_.inputs());
    outputs_ = as_the_caller_sees(model, plan_.outputs());
  }

  TENLAY_KEYED void spell_calls(const network& model) {
    std::size_t calls = 0;
    std::size_t words = 0;
    plan_.for_each_call([&](const plan::call& next) {
      ++calls;
      words += static_cast<std::size_t>(call_rows::first_shift + plan_.steps()[next.step].input_count + 1);
    });
    // The calls point into the words, and a plan's visitor may not throw.
    calls_.reserve(calls);
    words_.reserve(words);
    plan_.for_each_call([&](const plan::call& next) {
      const bool is_move = next.moved != plan::none;
      const index_t* const own = words_.data() + words_.size();
      if (is_move) {
        for (const std::int64_t word : {next.offsets[0], next.offsets[1], next.moved_bytes})
          words_.push_back(static_cast<index_t>(word));
      } else if (next.rows.count != 0) {
        spell_band(model, next);
      }
      calls_.push_back({next.step, is_move, own == words_.data() + words_.size() ? nullptr : own,
                        static_cast<index_t>(next.scratch_offset), static_cast<std::size_t>(next.scratch_bytes)});
    });
  }

  TENLAY_KEYED void spell_band(const network& model, const plan::call& next) {
    const plan::step& step = plan_.steps()[next.step];
    detail::add_band_words(
        next, detail::rules_of(step.kind).rows(model.nodes()[step.node]).need == plan::row_need::summed, words_);
    for (int i = 0; i <= step.input_count; ++i) {
      const int index = detail::operand_of(step, i);
      const index_t own = detail::listed(operands_)[index].offset;
      words_.push_back(static_cast<index_t>(next.offsets[i] - (own < 0 ? plan_.tensors()[index].offset : own)));
    }
  }

  TENLAY_KEYED std::vector<operand> as_the_caller_sees(const network& model, plan::list<plan::boundary> sides) const {
    std::vector<operand> seen;
    for (const plan::boundary& side : sides) {
      const dims& axes = model.facts({side.tensor}).caller_axes;
      seen.push_back(detail::changed(detail::listed(operands_)[side.tensor],
                                     [&](const any_const_view& own) { return tenlay::permute(own, axes); }));
    }
    return seen;
  }

  layer_list layers_{nullptr, 0};
  plan::network_plan<> plan_{nullptr, 0};
  std::vector<plan::step> steps_;
  std::vector<scheduled_call> calls_;
  std::vector<index_t> words_;
  std::vector<operand> operands_, inputs_, outputs_;
  index_t alignment_ = 1;
  int concurrency_ = 1;
};

}  // namespace tenlay::net

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Runner>
result<net::planned_network> plan_nodes(const net::network& model, plan::list<plan::node> nodes,
                                        const Runner& operators, const plan::options& chosen,
                                        const executor& threads) noexcept {
  TENLAY_TRY(operators.check(model.layers()));
  if (chosen.alignment < 8)
    return status(errc::invalid_argument, "must be at least 8, to suit every dtype").about("alignment");
  status queries;
  result<net::planned_network> made = net::planned_network::create(
      model, nodes, chosen, threads.concurrency(),
      [&](plan::list<plan::planned_tensor> tensors, const plan::step& step, const plan::call& rows) {
        const result<std::size_t> bytes = guarding_heap([&]() -> result<std::size_t> {
          return ask_about(model, tensors, step, rows, threads,
                           [&](const net::call& with) { return operators.scratch_bytes(step.node, with); });
        });
        if (!bytes.ok()) queries = bytes.status();
        return bytes.ok() ? saturated<std::int64_t>(*bytes) : 0;
      });
  TENLAY_TRY(queries);
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::net {

/// Channels-last inputs and outputs where that saves a copy, and tensors that start on a cache line.
inline constexpr plan::options usual_options{plan::strategy::nhwc_io, plan::memory_planner::search, 64};

inline namespace TENLAY_ISA_KEY {

/// Chooses the layouts, and places every tensor and each operator's scratch in one arena. The network must outlive the
/// result, and gain no node. It always plans with `options::views`. @param threads The most that will run it.
template <class... Layers>
result<planned_network> plan_network(const network& model, const basic_runner<Layers...>& operators,
                                     const plan::options& chosen = usual_options,
                                     const executor& threads = {}) noexcept {
  return detail::plan_nodes(model, model.nodes(), operators, chosen, threads);
}

template <class... Rest>
void plan_network(const network&& keep_the_network_in_a_variable, const Rest&... rest) = delete;

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net

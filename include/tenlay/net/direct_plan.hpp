#pragma once

#include <memory>
#include <vector>

#include "tenlay/net/detail/resizing.hpp"
#include "tenlay/net/plan_network.hpp"

namespace tenlay::net {

/// What a `direct_plan` depends on. It does not on the addresses of the inputs.
struct call_form {
  plan::list<any_const_view> inputs;
  plan::list<dims> output_orders{nullptr, 0};     ///< A dim order for each output, or none if all are contiguous.
  plan::list<std::int64_t> integers{nullptr, 0};  ///< What sizes may follow.
};

/// A plan that reads the caller's inputs and writes the caller's outputs where they lie, in their own layouts. It is
/// immutable, and points into its network.
class direct_plan {
 public:
  /// @param varying In the order of their origins. `direct_plans` calls this.
  template <class Runner>
  TENLAY_KEYED static result<direct_plan> create(const network& model, const Runner& operators,
                                                 const std::vector<varying_size>& varying, const call_form& form,
                                                 const executor& threads) noexcept {
    return detail::guarding_heap([&]() -> result<direct_plan> {
      const auto count_of = [&](plan::op kind) {
        return static_cast<int>(std::count_if(model.nodes().begin(), model.nodes().end(),
                                              [&](const plan::node& node) { return node.kind == kind; }));
      };
      TENLAY_TRY(detail::check_count(form.inputs.size(), count_of(plan::op::input)).about("inputs"));
      if (form.output_orders.size() > 0)
        TENLAY_TRY(detail::check_count(form.output_orders.size(), count_of(plan::op::output)).about("outputs"));
      direct_plan made;
      detail::resized_nodes resized(model, varying, form.integers);
      for (int i = 0; i < model.nodes().size(); ++i) TENLAY_TRY(made.add(model, i, form, resized));
      result<planned_network> planned =
          detail::plan_nodes(model, detail::listed(resized.nodes), operators,
                             {plan::strategy::fused, usual_options.memory, usual_options.alignment}, threads);
      TENLAY_TRY(planned.status());
      made.planned_ = *std::move(planned);
      made.integers_.assign(form.integers.begin(), form.integers.end());
      made.find_loans();
      return made;
    });
  }

  /// Whether it is the plan for such a call.
  TENLAY_KEYED bool suits(const call_form& form, const executor& threads) const noexcept {
    bool same = threads.concurrency() == planned_.scheduled().concurrency && check_side(form.inputs, inputs_).ok() &&
                std::equal(integers_.begin(), integers_.end(), form.integers.begin(), form.integers.end()) &&
                (form.output_orders.size() == 0 || form.output_orders.size() == outputs().size());
    for (int i = 0; same && i < outputs().size(); ++i)
      same = outputs()[i].dim_order() == order_of(form, i, outputs()[i].rank());
    return same;
  }

  /// The dtype, the sizes and the order of each. They have no data.
  TENLAY_KEYED plan::list<any_const_view> outputs() const& noexcept { return detail::listed(outputs_); }
  void outputs() const&& = delete;

  /// The inner tensors and the operators' scratch, at any alignment.
  TENLAY_KEYED std::size_t scratch_bytes() const noexcept {
    return detail::smaller(planned_.scratch_bytes(), SIZE_MAX - table_bytes()) + table_bytes();
  }

  /// Its schedule, which gives the lent tensors no room: run it only by `run`.
  TENLAY_KEYED const planned_network& planned() const& noexcept { return planned_; }
  void planned() const&& = delete;

  /// Never allocates, and changes no input.
  template <class Runner>
  TENLAY_KEYED status run(const Runner& operators, plan::list<any_const_view> inputs, plan::list<any_view> outputs,
                          scratch memory, const executor& threads = {}) const noexcept {
    detail::buffer whole;
    TENLAY_TRY(whole.acquire(memory, scratch_bytes()).about("the arena"));
    TENLAY_TRY(check_side(inputs, inputs_).about("inputs"));
    TENLAY_TRY(check_side(outputs, outputs_).about("outputs"));
    TENLAY_TRY(check_apart(inputs, outputs, whole));

    schedule calls = planned_.scheduled();
    auto* const table = detail::bytes_as<operand>(detail::aligned_up(memory.data, alignof(operand)));
    std::uninitialized_copy(calls.operands.begin(), calls.operands.end(), table);
    for (const loan& next : loans_) {
      const void* const start =
          next.side < inputs.size() ? inputs[next.side].data() : outputs[next.side - inputs.size()].data();
      operand& lent = table[next.operand];
      lent = {{detail::unchecked, static_cast<const std::byte*>(start) + next.offset, lent.view}, -1};
    }
    calls.operands = {table, calls.operands.size()};
    return operators.run(calls, {static_cast<std::byte*>(memory.data) + table_bytes(), memory.size - table_bytes()},
                         threads);
  }

  /// One that refuses to run.
  TENLAY_KEYED direct_plan() noexcept = default;

 private:
  /// An operand that lies in a tensor of the caller's. The outputs count on from the inputs.
  struct loan {
    int operand, side;
    index_t offset;
  };

  /// Each run copies the operands to its scratch, and points those that are lent to its own tensors.
  TENLAY_KEYED std::size_t table_bytes() const noexcept {
    return static_cast<std::size_t>(planned_.scheduled().operands.size() + 1) * sizeof(operand);
  }

  TENLAY_KEYED static dims order_of(const call_form& form, int output, int rank) noexcept {
    return output < form.output_orders.size() ? form.output_orders[output] : contiguous_order(rank);
  }

  TENLAY_KEYED static plan::node lent(const plan::node& node, const dims& sizes, const dims& strides) noexcept {
    bool has_channels_last = detail::layouts_differ(sizes);
    for (int axis = 2; axis < sizes.size(); ++axis) {
      if (sizes[axis] > 1 && detail::magnitude(strides[axis]) <= detail::magnitude(strides[1]))
        has_channels_last = false;
    }
    return node.lent_as(strides, has_channels_last ? layout_need::channels_last : layout_need::planar);
  }

  TENLAY_KEYED status add(const network& model, int index, const call_form& form, detail::resized_nodes& resized) {
    const plan::op kind = model.nodes()[index].kind;
    const node_facts& facts = model.facts({index});
    const dims logical_axes = detail::inverted(facts.caller_axes);
    if (kind == plan::op::input) {
      const any_const_view& given = form.inputs.begin()[inputs_.size()];
      TENLAY_TRY(given.check().about("an input"));
      TENLAY_TRY(detail::check_dtype(given.dtype(), facts.type).about("an input"));
      TENLAY_TRY(detail::check_rank(given.rank(), facts.sizes.size()).about("an input"));
      const dims sizes = detail::gathered(given.sizes(), logical_axes);
      if (const status added = resized.add(sizes); !added.ok())
        return added.axis() == status::none ? added : added.at_axis(logical_axes[added.axis()]);
      resized.nodes.back() = lent(resized.nodes.back(), sizes, detail::gathered(given.strides(), logical_axes));
      inputs_.emplace_back(detail::unchecked, nullptr, given);
      return {};
    }
    TENLAY_TRY(resized.add({}).at_node(index));
    if (kind != plan::op::output) return {};
    const dims sizes = detail::gathered(resized.shapes.back().sizes, facts.caller_axes);
    const dims order = order_of(form, outputs().size(), sizes.size());
    TENLAY_TRY(check_dim_order(order, sizes.size()).about("an output's order"));
    const dims strides = detail::dense_strides(sizes, order);
    resized.nodes.back() =
        lent(resized.nodes.back(), resized.shapes.back().sizes, detail::gathered(strides, logical_axes));
    outputs_.emplace_back(detail::unchecked, nullptr, facts.type, sizes, strides, &order);
    return {};
  }

  TENLAY_KEYED void find_loans() {
    const plan::network_plan<>& made = planned_.details();
    std::vector<int> sides(static_cast<std::size_t>(made.buffers().size()), plan::none);  // By buffer.
    int count = 0;
    for (const plan::list<plan::boundary>& boundaries : {made.inputs(), made.outputs()}) {
      for (const plan::boundary& side : boundaries)
        sides[static_cast<std::size_t>(made.tensors()[side.tensor].buffer)] = count++;
    }
    const plan::step* adapted = planned_.scheduled().steps.begin();
    for (const plan::step& step : made.steps()) {
      for (int i = 0; i <= step.input_count; ++i) {
        const plan::planned_tensor& tensor = made.tensors()[detail::operand_of(step, i)];
        const int side = tensor.buffer == plan::none ? plan::none : detail::listed(sides)[tensor.buffer];
        if (side != plan::none)
          loans_.push_back({detail::operand_of(*adapted, i), side, static_cast<index_t>(tensor.offset)});
      }
      ++adapted;
    }
  }

  template <class View>
  TENLAY_KEYED static status check_side(plan::list<View> given, const std::vector<any_const_view>& wanted) noexcept {
    TENLAY_TRY(detail::check_count(given.size(), detail::listed(wanted).size()));
    const any_const_view* planned = wanted.data();
    for (const View& tensor : given) {
      TENLAY_TRY(tensor.check());
      TENLAY_TRY(detail::check_dtype(tensor.dtype(), planned->dtype()));
      TENLAY_TRY(detail::check_shape(tensor.sizes(), planned->sizes()));
      for (int axis = 0; axis < tensor.rank(); ++axis) {
        if (tensor.size(axis) > 1 && tensor.stride(axis) != planned->stride(axis))
          return status(errc::layout_mismatch, "has another stride than was planned for")
              .at_axis(axis)
              .expecting(planned->stride(axis))
              .got(tensor.stride(axis));
      }
      ++planned;
    }
    return {};
  }

  TENLAY_KEYED static status check_apart(plan::list<any_const_view> inputs, plan::list<any_view> outputs,
                                         const detail::buffer& arena) noexcept {
    for (const any_const_view& input : inputs) TENLAY_TRY(detail::check_outside(input, arena).about("inputs"));
    for (const any_view& output : outputs) {
      TENLAY_TRY(detail::check_outside(output, arena).about("outputs"));
      for (const any_const_view& input : inputs) TENLAY_TRY(detail::check_separate(input, output).about("outputs"));
      for (const any_view* other = outputs.begin(); other != &output; ++other)
        TENLAY_TRY(detail::check_separate(*other, output).about("outputs"));
    }
    return {};
  }

  planned_network planned_;
  std::vector<any_const_view> inputs_, outputs_;
  std::vector<std::int64_t> integers_;
  std::vector<loan> loans_;
};

}  // namespace tenlay::net

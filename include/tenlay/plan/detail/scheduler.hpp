// Turns a graph whose layouts were chosen into tensors, buffers and steps.
#pragma once

#include "tenlay/plan/boundary.hpp"
#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/graph.hpp"
#include "tenlay/plan/schedule.hpp"

namespace tenlay::detail {

/// Each node can bring a tensor, a copy of it, and scratch.
template <std::size_t Capacity>
struct schedule {
  table<plan::planned_tensor, 2 * Capacity> tensors;
  table<plan::step, 2 * Capacity> steps;
  table<plan::buffer, 3 * Capacity> buffers;
  table<plan::boundary, Capacity> boundaries;  // The inputs, and then the outputs.
  int input_count = 0;
};

inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
class scheduler {
 public:
  constexpr scheduler(const graph<Capacity>& network, plan::strategy strategy, schedule<Capacity>& made) noexcept
      : graph_(network), strategy_(strategy), made_(made) {}

  constexpr status run() noexcept {
    const int count = graph_.size();
    int boundaries = 0;
    for (int i = 0; i < count; ++i) boundaries += kind(i) == plan::op::input || kind(i) == plan::op::output ? 1 : 0;
    TENLAY_TRY(made_.tensors.reserve(2 * count));
    TENLAY_TRY(made_.steps.reserve(2 * count));
    TENLAY_TRY(made_.buffers.reserve(3 * count));
    TENLAY_TRY(made_.boundaries.reserve(boundaries));
    TENLAY_TRY(copies_.make(count));
    for (int i = 0; i < count; ++i)
      made_.tensors.push(tensor_of(i, graph_[i].channels_last && kind(i) != plan::op::constant));

    for (const int next : graph_.order()) add(next);
    for (const plan::op side : {plan::op::input, plan::op::output}) {
      made_.input_count = made_.boundaries.size();
      for (int i = 0; i < count; ++i) {
        if (kind(i) == side) declare(i);
      }
    }
    return {};
  }

 private:
  constexpr plan::op kind(int index) const noexcept { return graph_.node(index).kind; }

  /// Inputs are there at time 0, and step i runs at time i + 1.
  constexpr int now() const noexcept { return made_.steps.size() + 1; }

  constexpr plan::planned_tensor tensor_of(int index, bool channels_last) const noexcept {
    const vertex& made = graph_[index];
    return {made.sizes, made.type, channels_last && layouts_differ(made.sizes), index};
  }

  constexpr void allocate(int tensor, int time) noexcept {
    plan::planned_tensor& placed = made_.tensors[tensor];
    placed.buffer = made_.buffers.push({bytes_of(placed.sizes, placed.type), time, time});
  }

  constexpr void use(int tensor) noexcept {
    const int buffer = made_.tensors[tensor].buffer;
    if (buffer != plan::none) made_.buffers[buffer].last = now();
  }

  constexpr void add_step(plan::step step, std::int64_t scratch_bytes) noexcept {
    for (int i = 0; i < step.input_count; ++i) use(step.inputs[i]);
    if (scratch_bytes > 0) step.scratch = made_.buffers.push({scratch_bytes, now(), now()});
    allocate(step.output, now());
    made_.steps.push(step);
  }

  /// The tensor that a node reads for this input: the original, or its copy, which the first such reader brings about.
  constexpr int read(int user, int input) noexcept {
    const bool takes_any =
        strategy_ == plan::strategy::fused || kind(user) == plan::op::permute || kind(input) == plan::op::constant;
    if (takes_any) return input;
    const plan::planned_tensor wanted = tensor_of(input, graph_[user].channels_last);
    if (wanted.channels_last == made_.tensors[input].channels_last) return input;
    if (copies_[input] == 0) {
      copies_[input] = made_.tensors.push(wanted);
      add_step({plan::op::layout_copy, input, {input}, 1, copies_[input]}, 0);
    }
    return copies_[input];
  }

  /// Whether a permute's output lies in memory just as its input does.
  constexpr bool is_view(int permute, int input) const noexcept {
    const plan::planned_tensor& output = made_.tensors[permute];
    return orders_equivalent(output.sizes, output.order(),
                             gathered(inverted(graph_.node(permute).numbers), made_.tensors[input].order()));
  }

  constexpr void add(int index) noexcept {
    if (kind(index) == plan::op::input) allocate(index, 0);
    if (graph_[index].inputs.empty()) return;
    plan::step step{kind(index), index, {}, 0, index};
    for (const int input : graph_[index].inputs) step.inputs[step.input_count++] = read(index, input);

    const plan::planned_tensor& source = made_.tensors[step.inputs[0]];
    plan::planned_tensor& output = made_.tensors[index];
    if (step.kind == plan::op::output) {
      output = source;
    } else if (step.kind == plan::op::reshape || (step.kind == plan::op::permute && is_view(index, step.inputs[0]))) {
      output.node = source.node;
      output.buffer = source.buffer;
    } else {
      add_step(step, graph_.node(index).scratch_bytes);
    }
  }

  constexpr void declare(int index) noexcept {
    const plan::planned_tensor& tensor = made_.tensors[index];
    const bool is_input = kind(index) == plan::op::input;
    plan::boundary declared{is_input ? graph_.node(index).name : graph_.node(index).inputs[0],
                            tensor.sizes,
                            tensor.type,
                            tensor.order(),
                            {},
                            index};
    if (tensor.channels_last && strategy_ == plan::strategy::nhwc_io) {
      declared.sizes = gathered(tensor.sizes, tensor.order());
      declared.order = contiguous_order(tensor.sizes.size());
      declared.permutation = is_input ? tensor.order() : inverted(tensor.order());
    }
    if (!is_input) use(index);
    made_.boundaries.push(declared);
  }

  const graph<Capacity>& graph_;
  plan::strategy strategy_;
  schedule<Capacity>& made_;
  table<int, Capacity> copies_;  // The tensor that is each node's copy, or 0.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

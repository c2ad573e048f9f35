// Turns a graph whose layouts were chosen into tensors, buffers and steps.
#pragma once

#include "tenlay/plan/detail/homes.hpp"
#include "tenlay/plan/detail/layouts.hpp"
#include "tenlay/plan/detail/lists.hpp"

namespace tenlay::detail {

inline namespace TENLAY_ISA_KEY {

/// scratch_of(tensors, step, call) says how much scratch a step needs, beyond what its node says.
template <std::size_t Capacity, class ScratchOf>
class scheduler {
 public:
  constexpr scheduler(const graph<Capacity>& network, const plan::options& chosen, const ScratchOf& scratch_of,
                      schedule<Capacity>& made) noexcept
      : graph_(network),
        strategy_(layouts_of(chosen.strategy)),
        views_(chosen.views),
        scratch_of_(scratch_of),
        made_(made) {}

  constexpr status run() noexcept {
    const int count = graph_.size();
    int boundaries = 0;
    for (int i = 0; i < count; ++i) boundaries += kind(i) == plan::op::input || kind(i) == plan::op::output ? 1 : 0;
    for (int i = 0; i < count; ++i) TENLAY_TRY(check_lent(i));
    TENLAY_TRY(made_.tensors.reserve(2 * count));
    TENLAY_TRY(made_.steps.reserve(2 * count));
    TENLAY_TRY(made_.buffers.reserve(3 * count));
    TENLAY_TRY(made_.boundaries.reserve(boundaries));
    TENLAY_TRY(copies_.make(count));
    for (int i = 0; i < count; ++i)
      made_.tensors.push(tensor_of(i, graph_[i].channels_last && kind(i) != plan::op::constant));
    if (views_) {
      TENLAY_TRY(find_homes(graph_, made_.tensors.data(), homes_));
      TENLAY_TRY(roots_.make(count));
    }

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

  constexpr status check_lent(int index) const noexcept {
    const plan::node& node = graph_.node(index);
    if (!node.is_lent) return {};
    if ((node.kind != plan::op::input && node.kind != plan::op::output) || strategy_ != plan::strategy::fused ||
        !views_)
      return {errc::invalid_argument, "only an input or an output can be lent, and only to a fused plan with views"};
    return check_rank(node.steps.size(), graph_[index].sizes.size()).about("the strides of a lent tensor");
  }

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

  constexpr void set_strides(plan::planned_tensor& tensor, const dims& strides) const noexcept {
    tensor.view_strides = check_dense_in(tensor.sizes, strides, tensor.order()).ok() ? dims() : strides;
  }

  constexpr void make_view(int index, const plan::planned_tensor& source, const dims& strides,
                           std::int64_t offset = 0) noexcept {
    plan::planned_tensor& view = made_.tensors[index];
    view.node = source.node;
    view.buffer = source.buffer;
    view.offset = source.offset + offset * size_of(source.type);
    set_strides(view, strides);
  }

  constexpr bool is_in_root(const plan::planned_tensor& tensor, const home& place) const noexcept {
    return roots_[place.root] > 0 && tensor.buffer == roots_[place.root] - 1;
  }

  /// But for the size of this many axes.
  static constexpr bool lie_alike(const plan::planned_tensor& tensor, const dims& sizes, const dims& strides,
                                  int differing) noexcept {
    if (tensor.sizes.size() != sizes.size()) return false;
    const dims own = tensor.strides();
    for (int axis = 0; axis < sizes.size(); ++axis) {
      if (smaller(tensor.sizes[axis], sizes[axis]) > 1 && own[axis] != strides[axis]) return false;
      differing -= tensor.sizes[axis] != sizes[axis] ? 1 : 0;
    }
    return differing >= 0;
  }

  /// How many of a concatenation's parts are in their places, or `none` if another lies elsewhere in the same root.
  constexpr int parts_at_home(const plan::step& step) const noexcept {
    int count = 0;
    for_each_part(graph_, step.node, homes_[step.node], [&](int i, const home& place) {
      const plan::planned_tensor& part = made_.tensors[step.inputs[i]];
      if (count == plan::none || !is_in_root(part, place)) return;
      count = part.offset == place.offset && lie_alike(part, part.sizes, place.strides, 0) ? count + 1 : plan::none;
    });
    return count;
  }

  /// Operators refuse an output that may overlap an input. Of two in one root, they can tell only sibling slices apart.
  constexpr bool can_go_home(const plan::step& step) const noexcept {
    if (!views_ || homes_[step.node].root == plan::none || step.kind == plan::op::reshape) return false;
    const home& place = homes_[step.node];
    const plan::planned_tensor& output = made_.tensors[step.output];
    if (kind(step.output < graph_.size() ? step.output : step.node) == plan::op::output ||
        !keeps_runs(output, place.strides))
      return false;
    if (step.kind == plan::op::concatenate) return parts_at_home(step) != plan::none;
    for (int i = 0; i < step.input_count; ++i) {
      const plan::planned_tensor& input = made_.tensors[step.inputs[i]];
      if (is_in_root(input, place) && (input.offset == place.offset || input.strides() != place.strides ||
                                       !lie_alike(input, output.sizes, place.strides, 1)))
        return false;
    }
    return true;
  }

  constexpr void go_home(int tensor, const home& place) noexcept {
    const plan::planned_tensor& root = made_.tensors[place.root];
    if (roots_[place.root] == 0)
      roots_[place.root] = 1 + made_.buffers.push({bytes_of(root.sizes, root.type), now(), now()});
    plan::planned_tensor& placed = made_.tensors[tensor];
    placed.buffer = roots_[place.root] - 1;
    placed.offset = place.offset;
    set_strides(placed, place.strides);
  }

  constexpr void add_step(plan::step step) noexcept {
    const bool goes_home = can_go_home(step);
    if (goes_home) go_home(step.output, homes_[step.node]);
    if (goes_home && step.kind == plan::op::concatenate && parts_at_home(step) == step.input_count) return;
    for (int i = 0; i < step.input_count; ++i) use(step.inputs[i]);
    const bool is_copy = step.kind == plan::op::layout_copy || step.kind == plan::op::reshape;
    const std::int64_t scratch_bytes =
        is_copy ? 0
                : larger(graph_.node(step.node).scratch_bytes,
                         scratch_of_(plan::list<plan::planned_tensor>(made_.tensors.data(), made_.tensors.size()), step,
                                     plan::call()));
    if (scratch_bytes > 0) step.scratch = made_.buffers.push({scratch_bytes, now(), now()});
    goes_home ? use(step.output) : allocate(step.output, now());
    made_.steps.push(step);
  }

  /// The tensor that a node reads for this input: the original, or its copy, which the first such reader brings about.
  constexpr int read(int user, int input) noexcept {
    const bool takes_any = strategy_ == plan::strategy::fused || kind(input) == plan::op::constant ||
                           need_of(graph_.node(user), strategy_) == layout_need::converts ||
                           (views_ && kind(user) == plan::op::slice);
    if (takes_any) return input;
    const plan::planned_tensor wanted = tensor_of(input, graph_[user].channels_last);
    if (wanted.channels_last == made_.tensors[input].channels_last) return input;
    if (copies_[input] == 0) {
      copies_[input] = made_.tensors.push(wanted);
      add_step({plan::op::layout_copy, input, {input}, 1, copies_[input]});
    }
    return copies_[input];
  }

  /// The caller gets a dense tensor, so one that is not is copied.
  constexpr void add_output(const plan::step& step) noexcept {
    const plan::planned_tensor& source = made_.tensors[step.inputs[0]];
    const int maker = graph_[step.node].inputs[0];
    const bool channels_last = source.channels_last && strategy_ != plan::strategy::fused;
    const bool is_ready = source.view_strides.empty() && channels_last == source.channels_last;
    made_.tensors[step.node] = is_ready ? source : tensor_of(maker, channels_last);
    if (!is_ready) add_step({plan::op::layout_copy, maker, {step.inputs[0]}, 1, step.node});
  }

  /// Its maker writes straight to it, if that fills a buffer of its own in just this layout.
  constexpr void add_lent_output(const plan::step& step) noexcept {
    const plan::planned_tensor& source = made_.tensors[step.inputs[0]];
    const dims& strides = graph_.node(step.node).steps;
    plan::planned_tensor& output = made_.tensors[step.node];
    if (source.buffer != plan::none && made_.buffers[source.buffer].bytes == bytes_of(source.sizes, source.type) &&
        source.offset == 0 && lie_alike(source, source.sizes, strides, 0)) {
      output = source;
    } else {
      output.node = graph_[step.node].inputs[0];
      set_strides(output, strides);
      add_step({plan::op::layout_copy, output.node, {step.inputs[0]}, 1, step.node});
    }
    made_.buffers[output.buffer].bytes = 0;
  }

  constexpr void add_input(int index) noexcept {
    allocate(index, 0);
    if (!graph_.node(index).is_lent) return;
    set_strides(made_.tensors[index], graph_.node(index).steps);
    made_.buffers[made_.tensors[index].buffer].bytes = 0;
  }

  /// It has its source's layout, if that has one.
  constexpr void add_slice(int index, const plan::planned_tensor& source) noexcept {
    const plan::node& node = graph_.node(index);
    dims strides = source.strides();
    std::int64_t offset = 0;
    for (int axis = 0; axis < strides.size(); ++axis) {
      offset += node.starts[axis] * strides[axis];
      strides[axis] *= node.numbers[axis] == 1 ? 1 : node.steps[axis];
    }
    if (layouts_differ(source.sizes)) made_.tensors[index] = tensor_of(index, source.channels_last);
    make_view(index, source, strides, offset);
  }

  constexpr void add(int index) noexcept {
    if (kind(index) == plan::op::input) return add_input(index);
    if (kind(index) == plan::op::constant) return;
    plan::step step{kind(index), index, {}, 0, index};
    for (const int input : graph_[index].inputs) step.inputs[step.input_count++] = read(index, input);

    const plan::planned_tensor& source = made_.tensors[step.inputs[0]];
    const plan::planned_tensor& output = made_.tensors[index];
    if (step.kind == plan::op::output) return graph_.node(index).is_lent ? add_lent_output(step) : add_output(step);
    if (step.kind == plan::op::slice && views_) return add_slice(index, source);
    if (step.kind == plan::op::reshape) {
      const result<dims> strides = reshaped_strides(source.sizes, source.strides(), output.sizes);
      if (strides.ok()) return make_view(index, source, *strides);
    } else if (step.kind == plan::op::permute) {
      const dims strides = gathered(source.strides(), graph_.node(index).numbers);
      if (views_ ? keeps_runs(output, strides) : check_dense_in(output.sizes, strides, output.order()).ok())
        return make_view(index, source, strides);
    }
    add_step(step);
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
  bool views_;
  const ScratchOf& scratch_of_;
  schedule<Capacity>& made_;
  table<home, Capacity> homes_;
  table<int, Capacity> roots_;   // One more than the buffer of each concatenation that is a root, or 0.
  table<int, Capacity> copies_;  // The tensor that is each node's copy, or 0.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

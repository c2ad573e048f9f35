#pragma once

#include <initializer_list>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/net/detail/operators.hpp"

namespace tenlay::net {

/// The created operators of a network, which can run any schedule of it. It knows these types of layer, and links no
/// others. `runner` knows all of tenlay's.
///
/// A created one is immutable, so threads may share it, each with an arena of its own. A failure names its `node()`.
template <class... Layers>
class basic_runner {
 public:
  /// The same, with more types of layer.
  template <class... More>
  using with = basic_runner<Layers..., More...>;

  /// How much `storage` the operators and their packed weights need.
  TENLAY_KEYED static result<std::size_t> storage_bytes(layer_list layers) noexcept { return bytes_for<false>(layers); }

  /// The same for `create_in_place`.
  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes_in_place(layer_list layers) noexcept {
    return bytes_for<true>(layers);
  }

  /// Creates each layer's operator in `memory`. Never allocates.
  TENLAY_KEYED static result<basic_runner> create(layer_list layers, storage memory) noexcept {
    return create_in<false>(layers, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<basic_runner> create(layer_list layers) noexcept {
    return create_in<false>(layers, detail::buffer::heap{});
  }

  /// The same two, with operators that read their weights where they are.
  TENLAY_KEYED static result<basic_runner> create_in_place(layer_list layers, storage memory) noexcept {
    return create_in<true>(layers, memory);
  }
  TENLAY_KEYED static result<basic_runner> create_in_place(layer_list layers) noexcept {
    return create_in<true>(layers, detail::buffer::heap{});
  }

  /// Runs on the inputs that are in the arena, and leaves the outputs there. Never allocates.
  TENLAY_KEYED status run(const schedule& planned, scratch arena, const executor& threads = {}) const noexcept {
    return run_calls(planned, 0, planned.calls.size(), arena, threads);
  }

  /// The same for the schedule's calls from `first` to before `end`, such as one that is to be timed.
  TENLAY_KEYED status run_calls(const schedule& planned, int first, int end, scratch arena,
                                const executor& threads = {}) const noexcept {
    TENLAY_TRY(check(planned, threads));
    if (first < 0 || end > planned.calls.size()) return {errc::out_of_range, "the schedule has no such call"};
    const result<std::byte*> start = planned.start_of(arena);
    TENLAY_TRY(start.status());
    for (int i = first; i < end; ++i) {
      const scheduled_call& next = planned.calls.begin()[i];
      if (next.is_move) {
        detail::move_bytes(*start + next.rows[1], *start + next.rows[0], next.rows[2]);
        continue;
      }
      const plan::step& step = planned.steps.begin()[next.step];
      const call arguments(planned.operands.begin(), step, *start, {*start + next.scratch_offset, next.scratch_bytes},
                           threads, next.rows);
      TENLAY_TRY(run_step(planned, step, arguments).at_node(step.node));
    }
    return {};
  }

  /// From and to the caller's own tensors, of any layout, by way of an arena that it allocates for the call.
  TENLAY_KEYED status run(const schedule& planned, std::initializer_list<any_const_view> inputs,
                          std::initializer_list<any_view> outputs, const executor& threads = {}) const noexcept {
    TENLAY_TRY(check(planned, threads));
    TENLAY_TRY(check_side(inputs, planned.inputs).about("inputs"));
    TENLAY_TRY(check_side(outputs, planned.outputs).about("outputs"));
    if (planned.copy == nullptr) return {errc::unsupported, "this schedule cannot copy"};
    detail::buffer memory;
    TENLAY_TRY(memory.acquire(detail::buffer::heap{}, planned.scratch_bytes()));
    const scratch arena{const_cast<void*>(memory.start()), memory.size()};
    for (int i = 0; i < planned.inputs.size(); ++i)
      TENLAY_TRY(planned.copy(inputs.begin()[i], *planned.input(i, arena), threads));
    TENLAY_TRY(run(planned, arena, threads));
    for (int i = 0; i < planned.outputs.size(); ++i)
      TENLAY_TRY(planned.copy(*planned.output(i, arena), outputs.begin()[i], threads));
    return {};
  }

  /// How much scratch a node needs for such a call.
  TENLAY_KEYED std::size_t scratch_bytes(int node, const call& arguments) const noexcept {
    std::size_t bytes = 0;
    visit_operator(node, [&](auto tag, const auto& made) { bytes = tag.scratch_bytes(made, arguments); });
    return bytes;
  }

  /// Empty if the node's operator names none.
  TENLAY_KEYED std::string_view kernel_name(int node) const noexcept {
    std::string_view name;
    visit_operator(node, [&](auto tag, const auto& made) { name = tag.kernel_name(made); });
    return name;
  }

  /// Checks that it was created from these layers.
  TENLAY_KEYED status check(layer_list layers) const noexcept {
    if (count() != 0 && layers.begin() == layers_ && layers.size() == count()) return {};
    return {errc::invalid_argument, "the runner and the schedule must come from one network: did either fail?"};
  }

  /// A runner that refuses to run.
  TENLAY_KEYED basic_runner() noexcept = default;
  TENLAY_KEYED basic_runner(basic_runner&&) noexcept = default;
  TENLAY_KEYED basic_runner& operator=(basic_runner&& other) noexcept {
    if (this == &other) return *this;
    destroy();
    memory_ = static_cast<detail::buffer&&>(other.memory_);
    layers_ = other.layers_;
    count_ = other.count_;
    return *this;
  }
  TENLAY_KEYED ~basic_runner() { destroy(); }

 private:
  static constexpr status too_large{errc::overflow, "the memory that the operators need overflows size_t"};
  static constexpr index_t alignment = [] {
    std::size_t most = alignof(detail::created_operator);
    ((most = detail::larger(most, alignof(typename detail::layer_traits<Layers>::operator_type))), ...);
    return static_cast<index_t>(most);
  }();

  /// Calls visit(tag) if it knows the kind.
  template <class Visit>
  TENLAY_KEYED static constexpr bool visit_kind(const layer_kind* kind, [[maybe_unused]] const Visit& visit) noexcept {
    return ((kind == &kind_of<Layers> && (visit(detail::layer_tag<Layers>()), true)) || ...);
  }

  template <class Visit>
  TENLAY_KEYED bool visit_operator(int node, const Visit& visit) const noexcept {
    return node >= 0 && node < count() && visit_kind(operators()[node].kind, [&](auto tag) {
             visit(tag, *static_cast<typename decltype(tag)::operator_type*>(operators()[node].object));
           });
  }

  /// Storage holds a table of the nodes, and then each operator followed by its own storage.
  TENLAY_KEYED static constexpr index_t table_bytes(layer_list layers) noexcept {
    return detail::round_up(layers.size() * index_t{sizeof(detail::created_operator)}, alignment);
  }

  template <bool InPlace>
  TENLAY_KEYED TENLAY_ONE_COPY static constexpr result<index_t> slot_bytes(const layer& next) noexcept {
    result<std::size_t> own = std::size_t{0};
    std::size_t object = 0;
    const bool known = visit_kind(next.kind(), [&](auto tag) {
      using traits = decltype(tag);
      object = sizeof(typename traits::operator_type);
      if constexpr (!InPlace) own = traits::storage_bytes(*next.as<typename traits::layer_type>());
    });
    if (!known && next.kind() != nullptr)
      return status(errc::unsupported, "this runner does not know the type of this layer");
    TENLAY_TRY(own.status());
    const detail::checked bytes = (detail::checked(object) + *own).rounded_up(alignment);
    if (bytes.overflowed()) return too_large;
    return bytes.value();
  }

  template <bool InPlace>
  TENLAY_KEYED static constexpr result<std::size_t> bytes_for(layer_list layers) noexcept {
    if (layers.size() == 0) return status(errc::invalid_argument, "the network is empty: did reading it fail?");
    detail::checked total = table_bytes(layers) + alignment - 1;
    for (int node = 0; node < layers.size(); ++node) {
      const result<index_t> slot = slot_bytes<InPlace>(layers.begin()[node]);
      TENLAY_TRY(slot.status().at_node(node));
      total += *slot;
    }
    if (total.overflowed()) return too_large;
    return static_cast<std::size_t>(total.value());
  }

  template <bool InPlace, class Memory>
  TENLAY_KEYED static result<basic_runner> create_in(layer_list layers, Memory memory) noexcept {
    result<basic_runner> made(detail::blank);
    if (const status filled = made->template fill<InPlace>(layers, memory); !filled.ok()) made = filled;
    return made;
  }

  template <bool InPlace, class Memory>
  TENLAY_KEYED status fill(layer_list layers, Memory memory) noexcept {
    const result<std::size_t> total = bytes_for<InPlace>(layers);
    TENLAY_TRY(total.status());
    TENLAY_TRY(memory_.acquire(memory, *total));
    layers_ = layers.begin();
    std::byte* place = start() + table_bytes(layers);
    for (const layer& next : layers) {
      const auto bytes = static_cast<std::size_t>(*slot_bytes<InPlace>(next));
      status outcome;
      visit_kind(next.kind(), [&](auto tag) {
        using traits = decltype(tag);
        constexpr std::size_t object = sizeof(typename traits::operator_type);
        outcome = traits::template create<InPlace>(*next.as<typename traits::layer_type>(), place,
                                                   {place + object, bytes - object});
      });
      TENLAY_TRY(outcome.at_node(count_));
      ::new (static_cast<void*>(operators() + count_++)) detail::created_operator{next.kind(), place};
      place += bytes;
    }
    return {};
  }

  TENLAY_KEYED status check(const schedule& planned, const executor& threads) const noexcept {
    TENLAY_TRY(check(planned.layers));
    if (threads.concurrency() <= planned.concurrency) return {};
    return status(errc::invalid_argument, "are more than were planned for")
        .about("threads")
        .expecting(planned.concurrency)
        .got(threads.concurrency());
  }

  template <class View>
  TENLAY_KEYED static status check_side(std::initializer_list<View> given, plan::list<operand> wanted) noexcept {
    TENLAY_TRY(detail::check_count(static_cast<std::int64_t>(given.size()), wanted.size()));
    const operand* next = wanted.begin();
    for (const View& tensor : given) {
      TENLAY_TRY(tensor.check());
      TENLAY_TRY(detail::check_dtype(tensor.dtype(), next->view.dtype()));
      TENLAY_TRY(detail::check_shape(tensor.sizes(), next++->view.sizes()));
      if constexpr (std::is_same_v<View, any_view>) {
        if (detail::may_overlap_itself(tensor)) return detail::output_meets_itself;
      }
    }
    return {};
  }

  TENLAY_KEYED status run_step(const schedule& planned, const plan::step& step, const call& arguments) const noexcept {
    if (step.kind == plan::op::layout_copy || step.kind == plan::op::reshape) return copy_step(planned, arguments);
    status outcome{errc::invalid_argument, "has no operator"};
    visit_operator(step.node, [&](auto tag, const auto& made) { outcome = tag.run(made, arguments); });
    return outcome;
  }

  TENLAY_KEYED TENLAY_NOINLINE static status copy_step(const schedule& planned, const call& arguments) noexcept {
    return planned.copy(arguments.input(), arguments.output(), arguments.threads());
  }

  TENLAY_KEYED int count() const noexcept { return memory_.start() == nullptr ? 0 : count_; }
  TENLAY_KEYED std::byte* start() const noexcept {
    return detail::aligned_up(const_cast<void*>(memory_.start()), alignment);
  }
  TENLAY_KEYED detail::created_operator* operators() const noexcept {
    return detail::bytes_as<detail::created_operator>(start());
  }

  TENLAY_KEYED TENLAY_ONE_COPY void destroy() noexcept {
    for (int node = 0; node < count(); ++node) {
      visit_operator(node, [](auto tag, auto& made) {
        using operator_type = typename decltype(tag)::operator_type;
        made.~operator_type();
      });
    }
  }

  detail::buffer memory_;
  const layer* layers_ = nullptr;  // Only compared.
  int count_ = 0;
};

}  // namespace tenlay::net

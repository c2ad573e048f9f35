// Where a toolchain would put each operator of a whole model. It is apart from plan.hpp, since it needs the heap.
#pragma once

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/plan/detail/in_context.hpp"

namespace tenlay::plan {

struct delegated_operation {
  /// Nothing if the target has no rule for it. Unless it accepts, the operation counts as staying on the CPU.
  std::optional<verdict> answer;
  bool stops_toolchain = false;  ///< See the function of that name.
  /// From 0, in the order in which they run. It is -1 on the CPU, and for a conversion that XNNPACK does without.
  int partition = -1;

  TENLAY_KEYED bool accepted() const noexcept { return answer && answer->accepted(); }
};

struct delegation {
  std::vector<delegated_operation> operations;  ///< One for each of the outline's.
  int partitions = 0;                           ///< The fewest that can run in turn with the CPU.
  /// Of the tensors that leave a partition or enter one, each counted once, but not the model's inputs and outputs.
  /// They leave XNNPACK as floats.
  std::int64_t crossing_bytes = 0;
};

}  // namespace tenlay::plan

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class partitioner {
 public:
  partitioner(const plan::outline& model, const target& toolchain)
      : links_(model),
        crosses_as_floats_(std::holds_alternative<xnnpack::options>(toolchain.settings)),
        sources_(model.tensors.size()) {
    for (int index = 0; index < links_.count(); ++index) {
      const std::optional<verdict> answer = check_in_context(links_, index, toolchain, model.is_tflite);
      made_.operations.push_back({answer, answer && stops_toolchain(toolchain, links_.at(index).spec, *answer)});
      place(links_.at(index), made_.operations.back());
    }
  }

  plan::delegation&& take() && noexcept { return std::move(made_); }

 private:
  /// The CPU runs its operations of a round, and then the partition of that number runs.
  struct source {
    int tensor = -1;  // Past any conversions. It stays -1 for an input of the model.
    int round = 0;
    bool is_delegated = false;
    bool has_crossed = false;
  };

  void place(const plan::operation& next, plan::delegated_operation& placed) {
    const bool is_delegated = placed.accepted();
    const auto* const unary = std::get_if<unary_spec>(&next.spec);
    const bool only_converts = unary != nullptr && unary->function.kind == unary_kind::requantize;
    if (crosses_as_floats_ && only_converts && is_delegated && next.inputs.size() == 1) {
      for (const int tensor : next.outputs) sources_[tensor] = sources_[next.inputs[0]];
      return;
    }
    int round = 0;
    for (const int tensor : next.inputs)
      round = larger(round, sources_[tensor].round + (sources_[tensor].is_delegated && !is_delegated ? 1 : 0));
    for (const int tensor : next.inputs) {
      const source& from = sources_[tensor];
      if (from.tensor >= 0 && (from.is_delegated != is_delegated || (is_delegated && from.round != round)))
        count_once(from.tensor);
    }
    for (const int tensor : next.outputs) sources_[tensor] = {tensor, round, is_delegated};
    if (!is_delegated) return;
    placed.partition = round;
    made_.partitions = larger(made_.partitions, round + 1);
  }

  void count_once(int tensor) noexcept {
    if (std::exchange(sources_[tensor].has_crossed, true)) return;
    const tensor_spec& spec = links_.tensor(tensor);
    const auto width =
        static_cast<std::int64_t>(size_of(crosses_as_floats_ && spec.type == dtype::i8 ? dtype::f32 : spec.type));
    made_.crossing_bytes =
        saturating_sum(made_.crossing_bytes, saturating_product(saturating_count(spec.sizes), width));
  }

  outline_links links_;
  bool crosses_as_floats_;
  numbered<source> sources_;
  plan::delegation made_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

/// Fails if the outline names a tensor that it lacks, or writes one twice or after its use.
inline result<delegation> delegation_of(const outline& model, const target& toolchain) noexcept {
  return detail::guarding_heap([&]() -> result<delegation> {
    TENLAY_TRY(detail::check_outline(model));
    return detail::partitioner(model, toolchain).take();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan

// From a plan's tensors to the views that layers get.
#pragma once

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/net/network.hpp"
#include "tenlay/net/schedule.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// @param start Of its buffer in the arena.
inline net::operand operand_of(const net::network& model, const plan::planned_tensor& tensor,
                               std::int64_t start) noexcept {
  const bool is_constant = tensor.buffer == plan::none && model.nodes()[tensor.node].kind == plan::op::constant;
  const auto* const values = static_cast<const std::byte*>(model.facts({tensor.node}).values.data());
  const dims order = tensor.order();
  return {{unchecked, is_constant ? values + tensor.offset : nullptr, tensor.type, tensor.sizes, tensor.strides(),
           tensor.view_strides.empty() ? &order : nullptr},
          is_constant ? -1 : static_cast<index_t>(start + tensor.offset)};
}

/// A view needs data to pass its checks.
template <class Change>
net::operand changed(const net::operand& original, const Change& change) noexcept {
  alignas(cache_line) const std::byte nowhere{};
  const any_const_view view = *change(any_const_view(unchecked, &nowhere, original.view));
  return {{unchecked, original.view.data(), view}, original.offset};
}

/// Points the step to further operands where its layer needs other sizes than the plan has.
inline void adapt(plan::step& step, std::vector<net::operand>& operands) {
  const auto replace = [&](int& index, const auto& change) {
    operands.push_back(changed(listed(operands)[index], change));
    index = listed(operands).size() - 1;
  };
  const dims input_sizes = listed(operands)[step.inputs[0]].view.sizes();
  if (step.kind == plan::op::reshape)
    replace(step.output, [&](const any_const_view& dense) { return reshape(dense, input_sizes); });
  if (!rules_of(step.kind).takes_image || input_sizes.size() == 4) return;
  for (int* const index : {step.inputs, &step.output})
    replace(*index, [](const any_const_view& row) { return unsqueeze(row, 2); });
}

/// Appends the words of a `call_rows` but its shifts.
inline void add_band_words(const plan::call& next, bool sums, std::vector<index_t>& words) {
  words.insert(words.end(), {next.rows.first, sums ? 0 : next.rows.count, next.input_rows.count, next.input_height});
}

/// Gives ask(call) for a step that has no place yet. That may look at its views, but at none of their elements.
template <class Ask>
auto ask_about(const net::network& model, plan::list<plan::planned_tensor> tensors, plan::step step,
               const plan::call& rows, const executor& threads, const Ask& ask) {
  std::vector<net::operand> operands;
  for (int i = 0; i <= step.input_count; ++i) {
    int& index = i < step.input_count ? step.inputs[i] : step.output;
    operands.push_back(operand_of(model, tensors[index], -tensors[index].offset));
    index = i;
  }
  adapt(step, operands);
  std::vector<index_t> words;
  if (rows.rows.count != 0) add_band_words(rows, false, words), words.resize(words.size() + operands.size());
  alignas(cache_line) std::byte nowhere{};
  return ask(net::call(operands.data(), step, &nowhere, {}, threads, words.empty() ? nullptr : words.data()));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

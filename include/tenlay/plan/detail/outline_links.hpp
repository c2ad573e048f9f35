// Who writes and who reads each tensor of an outline.
#pragma once

#include <algorithm>
#include <vector>

#include "tenlay/core/result.hpp"
#include "tenlay/plan/outline.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A vector under the `int` that an outline counts with.
template <class Value>
class numbered {
 public:
  explicit numbered(std::size_t count, const Value& each = {}) : slots_(count, {each}) {}
  Value& operator[](int index) noexcept { return slots_[static_cast<std::size_t>(index)].value; }
  const Value& operator[](int index) const noexcept { return slots_[static_cast<std::size_t>(index)].value; }

 private:
  struct slot {
    Value value;
  };
  std::vector<slot> slots_;
};

inline status check_outline(const plan::outline& model) {
  const auto all_exist = [&](const std::vector<int>& listed) {
    return std::all_of(listed.begin(), listed.end(),
                       [&](int tensor) { return static_cast<std::size_t>(tensor) < model.tensors.size(); });
  };
  constexpr status missing{errc::invalid_argument, "names a tensor that the outline lacks"};
  numbered<bool> is_known(model.tensors.size());
  for (std::size_t i = 0; i < model.operations.size(); ++i) {
    const plan::operation& next = model.operations[i];
    if (!all_exist(next.inputs) || !all_exist(next.outputs)) return missing.at_node(static_cast<int>(i));
    for (const int tensor : next.inputs) is_known[tensor] = true;
    for (const int tensor : next.outputs) {
      if (std::exchange(is_known[tensor], true))
        return status(errc::invalid_argument, "writes a tensor that is already in use").at_node(static_cast<int>(i));
    }
  }
  return all_exist(model.outputs) ? status() : missing.about("outputs");
}

/// Operations go by their index.
class outline_links {
 public:
  static constexpr int none = -1;

  /// @pre `model` passed its check, and outlives this.
  explicit outline_links(const plan::outline& model)
      : model_(model), writers_(model.tensors.size(), none), readers_(model.tensors.size()) {
    for (int i = 0; i < count(); ++i) {
      for (const int tensor : at(i).outputs) writers_[tensor] = i;
      for (const int tensor : at(i).inputs) {
        if (readers_[tensor].empty() || readers_[tensor].back() != i) readers_[tensor].push_back(i);
      }
    }
    for (const int tensor : model.outputs) readers_[tensor].push_back(none);
  }

  int count() const noexcept { return static_cast<int>(model_.operations.size()); }
  const plan::operation& at(int index) const noexcept { return model_.operations[static_cast<std::size_t>(index)]; }
  const tensor_spec& tensor(int index) const noexcept { return model_.tensors[static_cast<std::size_t>(index)]; }

  /// Null unless there is such an operation, with such a spec.
  template <class Spec>
  const Spec* spec_at(int index) const noexcept {
    return index == none ? nullptr : std::get_if<Spec>(&at(index).spec);
  }

  /// In both, `none` stands for the model's caller.
  int writer_of(int tensor) const noexcept { return writers_[tensor]; }
  const std::vector<int>& readers_of(int tensor) const noexcept { return readers_[tensor]; }

  /// The writer of an operation's first input, if nothing else reads that.
  int only_before(int index) const noexcept {
    if (index == none || at(index).inputs.empty()) return none;
    return readers_[at(index).inputs[0]].size() == 1 ? writers_[at(index).inputs[0]] : none;
  }

  /// The one reader of an operation's first output.
  int only_after(int index) const noexcept {
    if (index == none || at(index).outputs.empty()) return none;
    const std::vector<int>& readers = readers_[at(index).outputs[0]];
    return readers.size() == 1 ? readers[0] : none;
  }

 private:
  const plan::outline& model_;
  numbered<int> writers_;
  numbered<std::vector<int>> readers_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

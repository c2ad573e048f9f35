// How many transposes ExecuTorch 1.6's Cortex-M backend leaves under `use_explicit_layout`.
//
// It puts one before and one after each convolution and pool. It then takes them off any connected group of
// elementwise operators that has nothing else round it, and cancels a pair only where one is the other's sole reader.
// So it may leave more than the minimum cut of `strategy::explicit_layout`.
#pragma once

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/plan/detail/in_context.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class transpose_counter {
 public:
  explicit transpose_counter(const plan::outline& model)
      : links_(model),
        roles_(model.operations.size()),
        is_seen_(model.operations.size()),
        turns_nhwc_(model.operations.size()),
        seems_float_(model.operations.size()) {
    for (int index = 0; index < links_.count(); ++index) roles_[index] = role_of(index);
  }

  result<int> count() && {
    for (int index = 0; index < links_.count(); ++index) {
      if (roles_[index] == role::unknown)
        return status(errc::unsupported, "may add or merge transposes in ways that are not predicted").at_node(index);
    }
    for (int index = 0; index < links_.count(); ++index) {
      if (roles_[index] == role::elementwise && !is_seen_[index]) settle_group(index);
    }
    int total = 0;
    for (int index = 0; index < links_.count(); ++index) {
      seems_float_[index] = seems_float(index);
      if (roles_[index] != role::window) continue;
      const int added = (transposes_before(index) ? 1 : 0) + (transposes_after(index) ? 1 : 0);
      if (added > 0 && seems_float_[index]) {
        return status(errc::unsupported,
                      "needs a transpose after a logistic, a tanh, a logarithm or a root, on which "
                      "ExecuTorch 1.6 may fail")
            .at_node(index);
      }
      total += added;
    }
    return total;
  }

 private:
  static constexpr int caller = outline_links::none;

  enum class role : std::uint8_t {
    window,       // Gets its NHWC kernel.
    folded,       // Is part of the operation before it.
    elementwise,  // Works in either layout.
    line_view,    // Reshapes a tensor that has one long axis at most.
    fixed,        // Needs NCHW.
    unknown,
  };

  static bool is_line(const dims& sizes) noexcept {
    return std::count(sizes.begin(), sizes.end(), 1) + 1 >= sizes.size();
  }

  role role_of(int index) const noexcept {
    const plan::operation& next = links_.at(index);
    const any_spec& spec = next.spec;
    if (next.inputs.empty() || next.outputs.size() != 1 || is_unknown_table(spec) ||
        holds_any<std::monostate, permute_spec, matmul_spec>(spec))
      return role::unknown;
    const dims& input = links_.tensor(next.inputs[0]).sizes;
    const dims& output = links_.tensor(next.outputs[0]).sizes;
    const auto* const reduce = std::get_if<reduce_spec>(&spec);
    const bool is_pool = reduce != nullptr && reduce->kind == reduction::mean && is_over_pixels(*reduce);
    if (is_pool || holds_any<conv_spec, pool_spec>(spec)) return input.size() == 4 ? role::window : role::unknown;
    if (holds_any<view_spec>(spec)) {
      if (is_line(input)) return role::line_view;
      return input.size() == 4 && output.size() == 2 ? role::fixed : role::unknown;
    }
    if (folds_on_cortex_m(links_, index) && !links_.spec_at<unary_spec>(index)->function.is(activation::hard_swish))
      return role::folded;
    const auto* const pad = std::get_if<pad_spec>(&spec);
    const bool keeps_axes = holds_any<unary_spec, binary_spec, concatenation_spec>(spec) ||
                            (holds_any<slice_spec>(spec) && next.operator_name == "slice") ||
                            (pad != nullptr && !pad->mode) ||
                            (reduce != nullptr && reduce->keep_axes && !gives_position(reduce->kind));
    return keeps_axes && output.size() == 4 ? role::elementwise : role::fixed;
  }

  /// PyTorch infers a float from some functions of int8, and so for all after them, until something is requantized.
  bool seems_float(int index) const noexcept {
    const any_spec& spec = links_.at(index).spec;
    const std::optional<verdict> answer = check_in_context(links_, index, *target_named("cortex-m:explicit"), false);
    if (!answer->accepted() && !holds_any<concatenation_spec, slice_spec>(spec)) return false;
    bool found = false;
    if (const auto* const unary = std::get_if<unary_spec>(&spec)) {
      for (const activation promotes :
           {activation::logistic, activation::tanh, activation::log, activation::sqrt, activation::rsqrt})
        found = found || unary->function.is(promotes);
    }
    for (const int tensor : links_.at(index).inputs)
      found = found || (links_.writer_of(tensor) != caller && seems_float_[links_.writer_of(tensor)]);
    return found;
  }

  /// The next three see through what is folded.
  int writer_of(int tensor) const noexcept {
    int writer = links_.writer_of(tensor);
    while (writer != caller && roles_[writer] == role::folded) writer = links_.only_before(writer);
    return writer;
  }
  int result_of(int index) const noexcept {
    while (is(links_.only_after(index), role::folded)) index = links_.only_after(index);
    return links_.at(index).outputs[0];
  }
  const std::vector<int>& readers_of(int index) const noexcept { return links_.readers_of(result_of(index)); }

  bool is(int index, role wanted) const noexcept { return index != caller && roles_[index] == wanted; }

  /// A mean that drops its axes is a pool and then a view.
  bool gives_image(int index) const noexcept { return links_.tensor(result_of(index)).sizes.size() == 4; }

  void settle_group(int first) {
    std::vector<int> members;
    const auto takes_in = [&](int index) {
      if (is(index, role::elementwise) && !std::exchange(is_seen_[index], true)) members.push_back(index);
      return is(index, role::elementwise);
    };
    takes_in(first);
    bool follows_a_window = false;
    bool is_enclosed = true;
    for (std::size_t i = 0; i < members.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const int member = members[i];
      for (const int tensor : links_.at(member).inputs) {
        const int writer = writer_of(tensor);
        const dims& sizes = links_.tensor(tensor).sizes;
        const bool from_window = is(writer, role::window) && gives_image(writer);
        const bool from_line =
            is(writer, role::line_view) && sizes.size() == 4 && is_line(sizes) && readers_of(writer).size() == 1;
        follows_a_window = follows_a_window || from_window;
        is_enclosed = (takes_in(writer) || from_window || from_line || saturating_count(sizes) == 1) && is_enclosed;
      }
      for (const int reader : readers_of(member))
        is_enclosed = (takes_in(reader) || is(reader, role::window) || is(reader, role::line_view)) && is_enclosed;
    }
    for (const int member : members) turns_nhwc_[member] = follows_a_window && is_enclosed;
  }

  /// How many still read a window's result in NCHW, and whether the last of them is a window.
  std::pair<int, bool> readers_in_nchw(int window) const noexcept {
    std::pair<int, bool> found{0, false};
    for (const int reader : readers_of(window)) {
      if (reader == caller || !turns_nhwc_[reader]) found = {found.first + 1, is(reader, role::window)};
    }
    return found;
  }

  bool moves_data(int tensor) const noexcept {
    const dims& sizes = links_.tensor(tensor).sizes;
    return sizes.size() == 4 && permute_moves_data(sizes, channels_last_order(4));
  }

  bool cancels_after(int window) const noexcept { return readers_in_nchw(window) == std::pair(1, true); }

  bool transposes_after(int window) const noexcept {
    return moves_data(result_of(window)) && readers_in_nchw(window).first > 0 && !cancels_after(window);
  }

  bool transposes_before(int window) const noexcept {
    const int tensor = links_.at(window).inputs[0];
    const int writer = writer_of(tensor);
    const bool is_spared =
        writer != caller && (turns_nhwc_[writer] || (is(writer, role::window) && cancels_after(writer)));
    return moves_data(tensor) && !is_spared;
  }

  outline_links links_;
  numbered<role> roles_;
  numbered<bool> is_seen_, turns_nhwc_, seems_float_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

/// For the outline of a PyTorch model. It fails, naming the operation, if that has a permute, a matmul, a 1-D window,
/// a table or an operator that is not known, or a reshape that does more than flatten: the backend merges those in
/// other ways. It also fails where the backend may.
inline result<int> explicit_layout_transposes(const outline& model) noexcept {
  return detail::guarding_heap([&]() -> result<int> {
    TENLAY_TRY(detail::check_outline(model));
    if (model.is_tflite) return status(errc::unsupported, "is not a PyTorch model's").about("model");
    return detail::transpose_counter(model).count();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan

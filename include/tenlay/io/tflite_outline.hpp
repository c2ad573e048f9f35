// Describes the operators of a .tflite file as it has them, for `plan::delegation_of`.
#pragma once

#include "tenlay/io/detail/tflite_reader.hpp"
#include "tenlay/io/detail/tflite_specs.hpp"
#include "tenlay/net/outline.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class tflite_outliner {
 public:
  /// @pre `graph` has been read.
  explicit tflite_outliner(tflite_graph& graph) : graph_(graph), file_(graph.file) { made_.is_tflite = true; }

  result<plan::outline> outline() && {
    for (int i = 0; i < file_.operators.count && file_.in.ok(); ++i) {
      const tflite_operator entry = file_.operator_at(i);
      const int first = file_.index_in(entry.outputs, 0);
      if (first >= 0 && graph_.is_folded(first)) continue;
      const std::string custom_name = file_.in.string(entry.code_entry, 1);
      plan::operation next{first < 0 ? "" : graph_.declaration(first)->name,
                           custom_name.empty() ? std::string(tflite_operator_name(entry.code)) : custom_name,
                           i,
                           tflite_spec_of(graph_, entry, tflite_reading_of(entry.code).data_position),
                           {},
                           {}};
      next.inputs = variables_in(entry.inputs, next.declared);
      next.outputs = variables_in(entry.outputs, next.declared);
      // The others go by the sizes of their output.
      if (!holds_any<slice_spec, reduce_spec, pad_spec, permute_spec>(next.spec)) next.declared.are_computed = false;
      next.declared.disagree = next.operator_name == "CONCATENATION"
                                   ? parts_disagree(entry, next.spec)
                                   : holds_any<view_spec>(next.spec) && scales_disagree(entry);
      made_.operations.push_back(std::move(next));
    }
    vela_tflite::declared_sizes unused;
    made_.outputs = variables_in(file_.outputs, unused);
    TENLAY_TRY(file_.in.failure());
    return std::move(made_);
  }

 private:
  std::vector<int> variables_in(const flat_vector& list, vela_tflite::declared_sizes& sizes) {
    std::vector<int> found;
    for (std::int64_t i = 0; i < list.count && file_.in.charge(4); ++i) {
      const int index = file_.index_in(list, i);
      if (index < 0) continue;
      const tflite_tensor& declared = *graph_.declaration(index);
      sizes.are_computed = sizes.are_computed || graph_.is_folded(index);
      if (graph_.is_folded(index) || declared.bytes.count != 0) continue;
      for (int axis = 1; axis < declared.sizes.size(); ++axis)
        sizes.are_free = sizes.are_free || declared.is_free(axis);
      const auto [place, is_new] = places_.emplace(index, static_cast<int>(made_.tensors.size()));
      if (is_new) made_.tensors.push_back(tflite_tensor_spec(graph_, index));
      found.push_back(place->second);
    }
    return found;
  }

  bool scales_disagree(const tflite_operator& entry) {
    const auto scale_of = [&](const flat_vector& list) {
      return float_bits(tflite_tensor_spec(graph_, file_.index_in(list, 0)).largest_scale);
    };
    return scale_of(entry.inputs) != scale_of(entry.outputs);
  }

  bool parts_disagree(const tflite_operator& entry, const any_spec& spec) {
    const auto* const joined = std::get_if<concatenation_spec>(&spec);
    bool differs = false;
    for (std::int64_t i = 0; joined != nullptr && i < entry.inputs.count; ++i) {
      const auto others = [&](int index) { return erased(graph_.declaration(index)->sizes, joined->axis); };
      differs = differs || others(file_.index_in(entry.inputs, i)) != others(file_.index_in(entry.outputs, 0));
    }
    return differs;
  }

  tflite_graph& graph_;
  tflite_file& file_;
  plan::outline made_;
  std::map<int, int> places_;  // Of the file's tensors, in the outline.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// An operation for each of the file's operators, but for its arithmetic on sizes. They may have any dtype, and need
/// not be ones that tenlay runs. It fails as `read_tflite` does.
inline result<plan::outline> outline_tflite(const void* data, std::size_t size) noexcept {
  return detail::guarding_heap([&]() -> result<plan::outline> {
    detail::byte_source source;
    TENLAY_TRY(source.open(data, size));
    detail::tflite_file file(source, data);
    TENLAY_TRY(file.open());
    net::network model;  // Reading it works out the sizes that the file leaves open.
    detail::tflite_reader reader(file, model, {tflite_runtime::micro, true});
    TENLAY_TRY(reader.read());
    return detail::tflite_outliner(reader.graph()).outline();
  });
}

inline result<plan::outline> outline_tflite(const char* path) noexcept {
  const result<any_tensor> bytes = detail::bytes_of_tflite(path);
  TENLAY_TRY(bytes.status());
  return outline_tflite(bytes->view().data(), static_cast<std::size_t>(bytes->view().element_count()));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

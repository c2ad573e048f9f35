// Reads TensorFlow Lite models. It is apart from io.hpp, since it brings in net.hpp.
#pragma once

#include "tenlay/io/detail/tflite_operators.hpp"
#include "tenlay/net.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

inline status read_tflite_operator(tflite_graph& graph, const tflite_operator& entry) {
  tflite_file& file = graph.file;
  const bool is_for_npu = file.in.string(entry.code_entry, 1) == "ethos-u";
  TENLAY_TRY(file.in.failure());
  if (is_for_npu)
    return {errc::unsupported, "Vela has compiled this model for an Ethos-U: use the file from before that"};
  const tflite_reading* const reading = tflite_reading_of(entry.code);
  if (reading == nullptr) return {errc::unsupported, "this operator is not supported"};
  if (reading->options_type != 0 && entry.options.place != 0 && entry.options_type != reading->options_type)
    return {errc::bad_format, "has the options of another operator"};

  tflite_node node(graph, entry);
  const bool follows_image = graph.is_image(node.index_of_input(0)) || graph.is_image(node.index_of_input(1));
  const bool as_image =
      reading->takes == tflite_takes::image || (reading->takes == tflite_takes::either && follows_image);
  TENLAY_TRY(node.open(as_image ? tflite_form::image : tflite_form::declared));
  return reading->read(node);
}

/// An input is an image unless the operator that reads it first wants the file's own sizes.
inline status read_tflite_inputs(tflite_graph& graph) {
  tflite_file& file = graph.file;
  std::vector<tflite_takes> first_use(static_cast<std::size_t>(file.tensors.count), tflite_takes::either);
  for (std::int64_t i = file.operators.count - 1; i >= 0; --i) {
    const tflite_operator entry = file.operator_at(i);
    const tflite_reading* const reading = tflite_reading_of(entry.code);
    const int index = file.index_in(entry.inputs, 0);
    TENLAY_TRY(file.in.failure().at_node(i));
    if (reading != nullptr && index >= 0) first_use[static_cast<std::size_t>(index)] = reading->takes;
  }
  for (std::int64_t i = 0; i < file.inputs.count; ++i) {
    const int index = file.index_in(file.inputs, i);
    const bool may_be_image = index >= 0 && first_use[static_cast<std::size_t>(index)] != tflite_takes::declared;
    TENLAY_TRY(graph.add_input(index, may_be_image).about("an input of the model"));
  }
  return {};
}

inline result<net::network> read_tflite_into(net::network model, const void* data, std::size_t size) {
  byte_source source;
  TENLAY_TRY(source.open(data, size));
  tflite_file file(source, data);
  TENLAY_TRY(file.open());
  if (file.operators.count > std::int64_t{plan::max_nodes})
    return status(errc::unsupported, "too many operators").expecting(plan::max_nodes).got(file.operators.count);
  tflite_graph graph(file, model);
  TENLAY_TRY(read_tflite_inputs(graph));
  for (int i = 0; i < file.operators.count; ++i) {
    model.set_origin(i);
    const tflite_operator entry = file.operator_at(i);
    status outcome = read_tflite_operator(graph, entry);
    if (!file.in.ok()) outcome = file.in.failure();
    TENLAY_TRY((outcome.subject().empty() ? outcome.about(tflite_operator_name(entry.code)) : outcome).at_node(i));
  }
  model.set_origin(plan::none);
  if (file.outputs.count == 0) return status(errc::bad_format, "it has no output");
  for (std::int64_t i = 0; i < file.outputs.count; ++i)
    TENLAY_TRY(graph.add_output(file.index_in(file.outputs, i)).about("an output of the model"));
  return net::simplified(std::move(model));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Reads an int8 model into a `simplified` network that gives TensorFlow Lite Micro's results, bit for bit. Its inputs
/// and outputs have the file's order, sizes and dtypes. The weights stay in `data`, which may have any alignment and
/// must outlive the network.
/// @return `errc::bad_format` or another cause if it is damaged, or `unsupported`. The status's `node()` is the index
/// of the file's operator, and so is each node's `origin`.
inline result<net::network> read_tflite(const void* data, std::size_t size) noexcept {
  return detail::guarding_heap([&] { return detail::read_tflite_into({}, data, size); });
}

/// The same from a file, whose bytes the network then owns.
inline result<net::network> read_tflite(const char* path) noexcept {
  return detail::guarding_heap([&]() -> result<net::network> {
    detail::byte_source source;
    TENLAY_TRY(source.open(path));
    // Before the rest is read, which for a file of another kind could be long.
    TENLAY_TRY(detail::tflite_file(source, nullptr).open());
    result<any_tensor> bytes = any_tensor::create(dtype::u8, {source.size()}, {0});
    TENLAY_TRY(bytes.status());
    const auto size = static_cast<std::size_t>(source.size());
    TENLAY_TRY(source.read(0, bytes->view().data(), size));
    net::network model;
    const result<any_view> kept = model.keep(*std::move(bytes));
    TENLAY_TRY(kept.status());
    return detail::read_tflite_into(std::move(model), kept->data(), size);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

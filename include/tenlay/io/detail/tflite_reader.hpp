// Walks the operators of a .tflite file.
#pragma once

#include <set>

#include "tenlay/io/detail/tflite_operators.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class tflite_reader {
 public:
  tflite_reader(tflite_file& file, net::network& model, const tflite_options& options)
      : file_(file), graph_(file, model), options_(options) {}

  status read() {
    if (file_.operators.count > std::int64_t{plan::max_nodes})
      return status(errc::unsupported, "too many operators").expecting(plan::max_nodes).got(file_.operators.count);
    TENLAY_TRY(read_inputs());
    for (int i = 0; i < file_.operators.count; ++i) {
      graph_.model.set_origin(i);
      const tflite_operator entry = file_.operator_at(i);
      const status outcome = read_or_keep(entry);
      TENLAY_TRY((outcome.subject().empty() ? outcome.about(tflite_operator_name(entry.code)) : outcome).at_node(i));
    }
    graph_.model.set_origin(plan::none);
    if (file_.outputs.count == 0) return {errc::bad_format, "it has no output"};
    for (std::int64_t i = 0; i < file_.outputs.count; ++i)
      TENLAY_TRY(graph_.add_output(file_.index_in(file_.outputs, i)).about("an output of the model"));
    return {};
  }

  tflite_graph& graph() noexcept { return graph_; }

 private:
  /// An input is an image if the first operator that minds, on the way from it, wants one.
  status read_inputs() {
    std::set<int> declared;
    for (std::int64_t i = file_.operators.count - 1; i >= 0; --i) {
      const tflite_operator entry = file_.operator_at(i);
      const tflite_reading reading = tflite_reading_of(entry.code);
      const int index = file_.index_in(entry.inputs, reading.data_position);
      const bool follows =
          reading.takes == tflite_takes::either && declared.count(file_.index_in(entry.outputs, 0)) != 0;
      TENLAY_TRY(file_.in.failure().at_node(i));
      if (reading.read.are_none()) continue;
      declared.erase(index);
      if (follows || reading.takes == tflite_takes::declared) declared.insert(index);
    }
    for (std::int64_t i = 0; i < file_.inputs.count; ++i) {
      const int index = file_.index_in(file_.inputs, i);
      TENLAY_TRY(graph_.add_input(index, declared.count(index) == 0).about("an input of the model"));
    }
    return {};
  }

  status read_or_keep(const tflite_operator& entry) {
    const std::string custom_name = file_.in.string(entry.code_entry, 1);
    TENLAY_TRY(file_.in.failure());
    if (custom_name == "ethos-u")
      return {errc::unsupported, "Vela has compiled this model for an Ethos-U: use the file from before that"};
    const tflite_reading reading = tflite_reading_of(entry.code);
    const status outcome = read_operator(entry, reading);
    // After an opaque node, sizes that do not fit may only be ones that the file leaves open.
    const bool is_sound = outcome.code() == errc::unsupported || outcome.code() == errc::dtype_mismatch ||
                          (has_opaque_ && outcome.code() != errc::bad_format && outcome.code() != errc::out_of_memory);
    if (outcome.ok() || !options_.keeps_unsupported || !is_sound || !file_.in.ok()) return outcome;
    net::opaque stand_in{outcome};
    (custom_name.empty() ? std::string(tflite_operator_name(entry.code)) : custom_name)
        .copy(stand_in.operator_name, sizeof(stand_in.operator_name) - 1);
    has_opaque_ = true;
    return keep(entry, stand_in, reading);
  }

  bool takes_image(const tflite_operator& entry, const tflite_reading& reading) {
    const bool follows =
        graph_.is_image(file_.index_in(entry.inputs, 0)) || graph_.is_image(file_.index_in(entry.inputs, 1));
    return reading.takes == tflite_takes::image || (reading.takes == tflite_takes::either && follows);
  }

  status read_operator(const tflite_operator& entry, const tflite_reading& reading) {
    constexpr status unknown{errc::unsupported, "this operator is not supported"};
    if (reading.name.empty()) return unknown;
    if (reading.options_type != 0 && entry.options.place != 0 && entry.options_type != reading.options_type)
      return {errc::bad_format, "has the options of another operator"};
    tflite_node node(graph_, entry, options_.runtime);
    const int data = node.index_of_input(reading.data_position);
    const tflite_tensor declared = node.declaration(data);
    TENLAY_TRY(node.failure());

    const bool gives_numbers = node.output.type == dtype::i32 || node.output.type == dtype::i64;
    if (gives_numbers && reading.fold != nullptr && (reading.fold == fold_tflite_shape || !graph_.is_made(data))) {
      const bool is_flat =
          reading.fold == fold_tflite_shape || larger(declared.sizes.size(), node.output.sizes.size()) <= 1;
      node.require(is_flat, errc::unsupported, "its arithmetic on sizes is not on a list");
      const dims numbers = reading.fold(node);
      return node.ok() ? graph_.set_numbers(node.index_of_output(0), numbers) : node.failure();
    }
    if (reading.read.are_none()) return unknown;
    if (reading.name == "DEQUANTIZE" && declared.bytes.count > 0 && node.output_count() == 1)
      return graph_.set_dequantized(node.index_of_output(0), data);
    tflite_read_fn* const reader = reading.read.of(declared.inner_type());
    if (reader == nullptr)
      return status(errc::dtype_mismatch, "it is not supported on this dtype").got(static_cast<int>(declared.type));
    if (reading.takes == tflite_takes::image && !declared.sizes.empty())
      TENLAY_TRY(check_rank(declared.sizes.size(), 4).about("input"));
    node.open(reading.data_position, takes_image(entry, reading) && node.output.sizes.size() <= 4
                                         ? tflite_form::image
                                         : tflite_form::declared);
    if (node.ok()) reader(node);
    node.require(node.finished() == node.output_count(), errc::bad_format, "has too many outputs");
    return node.failure();
  }

  /// With the sizes that the file gives. It reads only what other nodes make.
  status keep(const tflite_operator& entry, net::opaque stand_in, const tflite_reading& reading) {
    const bool wants_image = takes_image(entry, reading);
    for (std::int64_t position = 0; position < larger<std::int64_t>(entry.outputs.count, 1); ++position) {
      const int index = file_.index_in(entry.outputs, position);
      if (index >= 0 && graph_.is_made(index)) continue;
      const result<tflite_tensor> declared = index < 0 ? tflite_tensor() : graph_.declaration(index);
      TENLAY_TRY(declared.status());
      const bool is_image = wants_image && declared->sizes.size() == 4;
      const tflite_form form = is_image ? tflite_form::image : tflite_form::declared;
      stand_in.sizes = is_image ? gathered(declared->sizes, to_image_axes) : declared->sizes;
      for (std::int64_t& size : stand_in.sizes) size = size == -1 || size == 0 ? 1 : size;
      stand_in.type = declared->inner_type();
      stand_in.layout = !is_image                              ? layout_need::planar
                        : reading.takes == tflite_takes::image ? layout_need::channels_last
                                                               : layout_need::either;
      const result<net::tensor> made =
          graph_.model.add(declared->name, stand_in, listed(made_inputs(entry, form)), *file_.scheme_of(*declared));
      TENLAY_TRY(index < 0 ? made.status() : graph_.set(index, made, form));
    }
    return file_.in.failure();
  }

  std::vector<net::tensor> made_inputs(const tflite_operator& entry, tflite_form form) {
    std::vector<net::tensor> inputs;
    for (std::int64_t i = 0; i < entry.inputs.count && inputs.size() < plan::max_inputs && file_.in.charge(4); ++i) {
      const int index = file_.index_in(entry.inputs, i);
      if (index < 0 || !graph_.is_made(index)) continue;
      inputs.push_back(*graph_.get(index, graph_.declaration(index)->sizes.size() == 4 ? form : tflite_form::declared));
    }
    return inputs;
  }

  tflite_file& file_;
  tflite_graph graph_;
  tflite_options options_;
  bool has_opaque_ = false;
};

inline result<any_tensor> bytes_of_tflite(const char* path) noexcept {
  return guarding_heap([&]() -> result<any_tensor> {
    byte_source source;
    TENLAY_TRY(source.open(path));
    // Before the rest is read, which for a file of another kind could be long.
    TENLAY_TRY(tflite_file(source, nullptr).open());
    return source.read_all();
  });
}

inline result<net::network> read_tflite_into(net::network model, const void* data, std::size_t size,
                                             const tflite_options& options) {
  byte_source source;
  TENLAY_TRY(source.open(data, size));
  tflite_file file(source, data);
  TENLAY_TRY(file.open());
  TENLAY_TRY(tflite_reader(file, model, options).read());
  return net::simplified(std::move(model));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

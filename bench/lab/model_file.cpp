#include "bench/lab/model_file.hpp"

#include <tenlay/io/tflite.hpp>
#include <tenlay/io/tflite_outline.hpp>

#include <filesystem>
#include <fstream>
#include <map>

#include "bench/lab/layers.hpp"
#include "bench/lab/limits.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;

/// Zeros for a pipe, which looking would use up.
std::string start_of(const std::filesystem::path& path) {
  std::error_code unknown;
  std::string start(8, '\0');
  if (std::filesystem::is_regular_file(path, unknown)) std::ifstream(path, std::ios::binary).read(start.data(), 8);
  return start;
}

/// By its identifier, or else by its name. Throws for a model of a format that the lab does not read.
bool is_tflite(const std::filesystem::path& path) {
  const std::string start = start_of(path);
  const std::string extension = support::lower_case(path.extension());
  const auto has = [&](std::size_t at, std::string_view mark) { return start.compare(at, mark.size(), mark) == 0; };
  if (has(4, "TFL3")) return true;
  const std::pair<bool, const char*> others[] = {
      {has(0, "PK\3\4"), "a zip archive, such as a .keras or a PyTorch file"},
      {has(0, "\x89HDF"), "an HDF5 file, such as a Keras .h5 model"},
      {has(0, "GGUF"), "a GGUF file"},
      {has(4, "ET1"), "an ExecuTorch program"},
      {has(0, "\x08") && (extension == ".onnx" || extension == ".pb"), "an ONNX or a TensorFlow graph"}};
  for (const auto& [matches, format] : others) {
    if (matches)
      throw std::runtime_error(path.string() + ": this is " + format +
                               ". Convert the model to a .tflite file, or export it from PyTorch with `tenlay export`");
  }
  return extension == ".tflite";
}

model load_tflite(const options& given) {
  if (!given.weights.empty()) throw std::runtime_error("--weights: a .tflite file has its own");
  const tenlay::tflite_options how{given.as_litert ? tenlay::tflite_runtime::litert : tenlay::tflite_runtime::micro,
                                   true};
  model made{given.network, ": node ", support::must(tenlay::read_tflite(given.network.c_str(), how), given.network)};
  check_limits(made);
  if (given.needs_outline) made.outline = support::must(tenlay::outline_tflite(given.network.c_str()), given.network);
  return made;
}

/// A slice goes by the PyTorch call that its line names.
plan::outline outline_of(const model& subject, const network_file& file) {
  constexpr std::string_view prefix = "call=";
  std::map<int, std::string> calls;
  for (const file_line& line : file.lines) {
    for (const std::string& setting : line.words) {
      if (setting.rfind(prefix, 0) == 0) calls[line.number] = setting.substr(prefix.size());
    }
  }
  plan::outline made = support::must(tenlay::net::outline_of(subject.network));
  for (plan::operation& next : made.operations) {
    if (calls.count(next.origin) != 0) next.operator_name = calls[next.origin];
  }
  return made;
}

model load_network_file(const options& given, value_source& values) {
  if (given.as_litert) throw std::runtime_error("--litert: is for a .tflite file");
  const network_file file = read_network_file(given.network);
  tenlay::detail::stand_in_arrays nothing;
  check_limits(with_layers(file, nothing));
  model made = with_layers(file, values);
  if (given.needs_outline) made.outline = outline_of(made, file);
  made.network = support::must(tenlay::net::simplified(std::move(made.network)));
  return made;
}

}  // namespace

model read_model(const options& given, value_source& values, support::input_files& files) {
  const bool is_built_in = !built_in_text(support::lower_case(given.network)).empty();
  if (!is_built_in) files.add(given.network);
  return !is_built_in && is_tflite(given.network) ? load_tflite(given) : load_network_file(given, values);
}

void add_inputs(model& subject, const options& given, value_source& values, support::input_files& files) {
  const value_source numbered(given.inputs, files);
  std::vector<tenlay::any_tensor> made;
  for (int i = 0; i < subject.network.nodes().size(); ++i) {
    if (subject.node(i).kind != plan::op::input) continue;
    const tenlay::net::node_facts& input = subject.network.facts({i});
    const tenlay::dims sizes = tenlay::detail::gathered(input.sizes, input.caller_axes);
    made.push_back(given.inputs.empty() ? values.input(std::string(subject.node(i).name), input.type, sizes)
                                        : numbered.read(std::to_string(made.size()), input.type, sizes));
  }
  if (!given.inputs.empty() && numbered.has(std::to_string(made.size()))) {
    throw std::runtime_error(given.inputs + ": has " + std::to_string(made.size()) + ".npy, but the model has " +
                             std::to_string(made.size()) + " input(s)");
  }
  subject.inputs = std::move(made);
}

model load_model(const options& given, support::input_files& files) {
  value_source values(given.weights, files);
  model made = read_model(given, values, files);
  add_inputs(made, given, values, files);
  return made;
}

}  // namespace lab

#include "bench/lab/model.hpp"

#include <tenlay/io/tflite.hpp>

#include <filesystem>
#include <fstream>

#include "bench/lab/layers.hpp"
#include "bench/lab/limits.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;

/// By its name, or else by its identifier. Looking for that would use up a pipe.
bool is_tflite(const std::filesystem::path& path) {
  if (support::lower_case(path.extension()) == ".tflite") return true;
  std::error_code unknown;
  char start[8] = {};
  if (std::filesystem::is_regular_file(path, unknown)) std::ifstream(path, std::ios::binary).read(start, sizeof(start));
  return std::string_view(start + 4, 4) == "TFL3";
}

model load_tflite(const options& given) {
  if (!given.weights.empty()) throw std::runtime_error("--weights: a .tflite file has its own");
  model made{given.network, ": node ", support::must(tenlay::read_tflite(given.network.c_str()), given.network)};
  const plan::list<plan::node> nodes = made.network.nodes();
  check_limits(made, nodes, [&](int index) { return made.network.facts({index}).origin; });
  return made;
}

}  // namespace

std::string model::where(int origin, std::string_view name) const {
  return source + (origin < 0 ? "" : place_word + std::to_string(origin)) +
         (name.empty() ? "" : ": '" + support::printable(name) + "'");
}

void model::must(const tenlay::status& outcome) const {
  if (outcome.ok()) return;
  const int index = outcome.node() == tenlay::status::none ? plan::none : static_cast<int>(outcome.node());
  support::must(outcome.at_node(plan::none), where(network.facts({index}).origin, node(index).name));
}

model load_model(const options& given, support::input_files& files) {
  const bool is_built_in = !built_in_text(support::lower_case(given.network)).empty();
  if (!is_built_in) files.add(given.network);
  value_source values(given.weights, files);
  model made = !is_built_in && is_tflite(given.network) ? load_tflite(given)
                                                        : with_layers(read_network_file(given.network), values);

  const value_source numbered(given.inputs, files);
  for (int i = 0; i < made.network.nodes().size(); ++i) {
    if (made.node(i).kind != plan::op::input) continue;
    const tenlay::net::node_facts& input = made.network.facts({i});
    const tenlay::dims sizes = tenlay::detail::gathered(input.sizes, input.caller_axes);
    made.inputs.push_back(given.inputs.empty() ? values.input(std::string(made.node(i).name), input.type, sizes)
                                               : numbered.read(std::to_string(made.inputs.size()), input.type, sizes));
  }
  if (!given.inputs.empty() && numbered.has(std::to_string(made.inputs.size()))) {
    throw std::runtime_error(given.inputs + ": has " + std::to_string(made.inputs.size()) + ".npy, but the model has " +
                             std::to_string(made.inputs.size()) + " input(s)");
  }
  return made;
}

}  // namespace lab

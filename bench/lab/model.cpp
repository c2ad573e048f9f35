#include "bench/lab/model.hpp"

#include <tenlay/net/layers.hpp>

#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {

namespace plan = tenlay::plan;

std::string model::where(int origin, std::string_view name) const {
  return source + (origin < 0 ? "" : place_word + std::to_string(origin)) +
         (name.empty() ? "" : ": '" + support::printable(name) + "'");
}

void model::must(const tenlay::status& outcome) const {
  if (outcome.ok()) return;
  const int index = outcome.node() == tenlay::status::none ? plan::none : static_cast<int>(outcome.node());
  support::must(outcome.at_node(plan::none), where(network.facts({index}).origin, node(index).name));
}

int model::first_on_floats() const {
  for (int i = 0; i < network.layers().size(); ++i) {
    if (network.layers()[i].as<tenlay::net::pad>() != nullptr &&
        tenlay::detail::is_narrow_float(network.facts({i}).type))
      return i;
  }
  const auto known = tenlay::net::int8_runner::storage_bytes_in_place(network);
  return known.status().code() == tenlay::errc::unsupported ? static_cast<int>(known.status().node()) : plan::none;
}

std::vector<bool> model::outputs_from_floats() const {
  std::vector<bool> by_node;
  std::vector<bool> by_output;
  for (int i = 0; i < network.nodes().size(); ++i) {
    const tenlay::net::node_facts& facts = network.facts({i});
    bool from_floats = node(i).kind != plan::op::input && tenlay::detail::is_narrow_float(facts.type);
    for (const tenlay::net::tensor input : facts.inputs)
      from_floats = from_floats || (input.node != plan::none && by_node[static_cast<std::size_t>(input.node)]);
    by_node.push_back(from_floats);
    if (node(i).kind == plan::op::output) by_output.push_back(from_floats);
  }
  return by_output;
}

std::vector<int> model::unsupported() const {
  std::vector<int> found;
  for (int i = 0; i < network.layers().size(); ++i) {
    const bool is_new = found.empty() || network.facts({found.back()}).origin != network.facts({i}).origin;
    if (is_new && network.layers()[i].as<tenlay::net::opaque>() != nullptr) found.push_back(i);
  }
  return found;
}

void model::check_supported() const {
  for (const int index : unsupported()) {
    const auto& layer = *network.layers()[index].as<tenlay::net::opaque>();
    support::must(layer.reason,
                  where(network.facts({index}).origin, "") + ": " + support::printable(layer.operator_name));
  }
}

}  // namespace lab

#include "bench/lab/layers.hpp"

#include <map>

#include "bench/lab/operators.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;

/// Adds the lines depth first, with a stack of its own since a chain may be long.
class line_walker {
 public:
  line_walker(const network_file& file, value_source& values, model& made) : values_(values), made_(made) {
    for (const network_line& line : file.lines) {
      if (!line.name.empty() && !named_.emplace(line.name, entry{&line}).second)
        refuse(line, "an earlier node has this name");
    }
  }

  void add_with_inputs(const network_line& last) {
    entry unnamed{&last};
    std::vector<entry*> path{last.name.empty() ? &unnamed : &named_.at(last.name)};
    while (!path.empty()) {
      entry& top = *path.back();
      if (top.followed >= top.line->inputs.size()) {
        if (!top.is_added) add(top);
        path.pop_back();
        continue;
      }
      entry& next = find(*top.line, top.line->inputs[top.followed++]);
      if (next.followed > 0 && !next.is_added) refuse(*next.line, "is on a cycle: it needs its own output");
      path.push_back(&next);
    }
  }

 private:
  struct entry {
    const network_line* line;
    std::size_t followed = 0;  // Of its inputs.
    bool is_added = false;
    net::tensor made{};
  };

  [[noreturn]] void refuse(const network_line& line, const std::string& cause) const {
    throw std::runtime_error(made_.where(line.number, line.name) + ": " + cause);
  }

  entry& find(const network_line& reader, const std::string& name) {
    const auto found = named_.find(name);
    if (found == named_.end()) refuse(reader, "reads '" + support::printable(name) + "': no node has this name");
    return found->second;
  }

  void add(entry& next) {
    const network_line& line = *next.line;
    std::vector<net::tensor> inputs;
    for (const std::string& name : line.inputs) inputs.push_back(named_.at(name).made);
    made_.network.set_origin(line.number);
    try {
      line_context context{made_.network, values_, line.name, inputs, {line.settings.begin(), line.settings.end()}};
      const std::optional<net::tensor> on_floats = add_on_floats(line.operator_name, context);
      next.made = on_floats ? *on_floats : form_of(line.operator_name).add(context);
      context.given.finish();
    } catch (const std::runtime_error& error) {
      refuse(line, error.what());
    }
    next.is_added = true;
  }

  value_source& values_;
  model& made_;
  std::map<std::string, entry> named_;
};

}  // namespace

model with_layers(const network_file& file, value_source& values) {
  model made{file.source, ":"};
  line_walker walker(file, values, made);
  // Inputs and outputs keep the order of their lines, and the rest follow what they read.
  for (const network_line& line : file.lines) {
    if (line.operator_name == "input") walker.add_with_inputs(line);
  }
  for (const network_line& line : file.lines) walker.add_with_inputs(line);
  return made;
}

}  // namespace lab

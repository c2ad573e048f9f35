#include "bench/lab/layers.hpp"

#include <tenlay/io/detail/network_text.hpp>

#include <map>

#include "support/text.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;
using tenlay::detail::array_source;

/// Adds the lines depth first, with a stack of its own since a chain may be long.
class line_walker {
 public:
  line_walker(const network_file& file, array_source& arrays, model& made) : arrays_(arrays), made_(made) {
    for (const file_line& line : file.lines) {
      const entry& next = entries_.emplace_back(entry{line.number, tenlay::detail::line_words(line.words)});
      if (const std::string fault = next.parts.fault(); !fault.empty())
        throw std::runtime_error(made_.where(line.number, "") + ": " + fault);
    }
    for (entry& next : entries_) {
      if (!next.parts.name.empty() && !named_.emplace(next.parts.name, &next).second)
        refuse(next, "an earlier node has this name");
    }
  }

  /// Inputs and outputs keep the order of their lines, and the rest follow what they read.
  void add_all() {
    for (entry& next : entries_) {
      if (next.parts.operator_name == "input") add_with_inputs(next);
    }
    for (entry& next : entries_) add_with_inputs(next);
  }

 private:
  struct entry {
    int number;
    tenlay::detail::line_words parts;
    std::size_t followed = 0;  // Of its inputs.
    bool is_added = false;
    net::tensor made{};
  };

  void add_with_inputs(entry& last) {
    std::vector<entry*> path{&last};
    while (!path.empty()) {
      entry& top = *path.back();
      if (top.followed >= top.parts.inputs.size()) {
        if (!top.is_added) add(top);
        path.pop_back();
        continue;
      }
      entry& next = find(top, top.parts.inputs[top.followed++]);
      if (next.followed > 0 && !next.is_added) refuse(next, "is on a cycle: it needs its own output");
      path.push_back(&next);
    }
  }

  [[noreturn]] void refuse(const entry& line, const std::string& cause) const {
    throw std::runtime_error(made_.where(line.number, line.parts.name) + ": " + cause);
  }

  entry& find(const entry& reader, const std::string& name) {
    const auto found = named_.find(name);
    if (found == named_.end()) refuse(reader, "reads '" + support::printable(name) + "': no node has this name");
    return *found->second;
  }

  void add(entry& next) {
    const tenlay::detail::line_words& parts = next.parts;
    tenlay::detail::network_line line{made_.network, arrays_, parts.operator_name,
                                      parts.name,    {},      tenlay::detail::settings(parts.settings)};
    for (const std::string& name : parts.inputs) line.inputs.push_back(named_.at(name)->made);
    made_.network.set_origin(next.number);
    try {
      next.made = add_line(line);
    } catch (const std::runtime_error& error) {
      line.given.refuse(error.what());
    }
    if (!line.given.ok()) refuse(next, line.given.refusal());
    next.is_added = true;
  }

  array_source& arrays_;
  model& made_;
  std::vector<entry> entries_;
  std::map<std::string, entry*> named_;
};

}  // namespace

model with_layers(const network_file& file, array_source& arrays) {
  model made{file.source, ":"};
  line_walker(file, arrays, made).add_all();
  return made;
}

}  // namespace lab

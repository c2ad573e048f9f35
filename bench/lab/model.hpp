// A network with its weights and its inputs.
#pragma once

#include <tenlay/layout/any_tensor.hpp>
#include <tenlay/net/network.hpp>
#include <tenlay/plan/outline.hpp>

#include <string>
#include <vector>

namespace lab {

struct model {
  std::string source;      ///< A file's path or a built-in name.
  std::string place_word;  ///< What goes between that and a node's origin in a message.
  tenlay::net::network network{};
  std::vector<tenlay::any_tensor> inputs{};  ///< As the caller sees them.
  tenlay::plan::outline outline{};           ///< Its operators as the file has them. Only `--target` needs it.

  const tenlay::plan::node& node(int index) const { return network.nodes()[index]; }

  std::string place_header() const { return place_word == ":" ? "line" : "node"; }

  /// The first node that computes on floats, or `plan::none`.
  int first_on_floats() const;
  /// For each output, whether a layer on the way to it makes floats.
  std::vector<bool> outputs_from_floats() const;
  /// An opaque node for each of the file's operators that cannot run.
  std::vector<int> unsupported() const;
  /// Throws if there is one, with its cause.
  void check_supported() const;

  /// The start of a message about a node.
  std::string where(int origin, std::string_view name) const;

  /// Throws a failure of the library's, with the node that it names.
  void must(const tenlay::status& outcome) const;
};

}  // namespace lab

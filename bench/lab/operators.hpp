// The operators of a network file: how each reads its settings, and which layer it adds.
#pragma once

#include <tenlay/net/network.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/lab/values.hpp"
#include "support/settings.hpp"

namespace lab {

/// One line, on its way into a network.
struct line_context {
  tenlay::net::network& network;
  value_source& values;
  std::string name;
  std::vector<tenlay::net::tensor> inputs;
  support::settings given;
};

inline constexpr int any_number = -1;

struct operator_form {
  int inputs;
  std::function<tenlay::net::tensor(line_context&)> add;
};

/// Throws for a name that is no operator's.
const operator_form& form_of(const std::string& name);

/// Adds the line, if its first input is f32 and its operator has a form of its own for that.
std::optional<tenlay::net::tensor> add_on_floats(const std::string& name, line_context& line);

}  // namespace lab

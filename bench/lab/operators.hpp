// Each node of a network as a call of tenlay. All strategies share these, since they take any layout.
#pragma once

#include <tenlay/cpu.hpp>

#include <functional>
#include <string_view>
#include <vector>

#include "bench/lab/network.hpp"
#include "bench/lab/values.hpp"

namespace lab {

/// The arguments of one call.
struct call {
  std::vector<tenlay::any_const_view> inputs;
  tenlay::any_view output;
  tenlay::scratch memory{};
  tenlay::executor threads;
};

struct node_operator {
  std::function<tenlay::status(const call&)> run;
  std::function<std::size_t(const call&)> scratch_bytes;  ///< Empty if it needs none.
  tenlay::any_tensor values;                              ///< Of an input or a constant.
  std::string_view kernel{};                              ///< Empty if the operator names none.
};

/// One for each node. Also gives its input's scale to each layer that has none of its own.
std::vector<node_operator> make_operators(network& net, const tenlay::plan::network_plan<>& shapes,
                                          value_source& values);

/// O,I,H,W, or O,I,K for a 1-D convolution, or out,in.
tenlay::dims weight_sizes(const tenlay::plan::node& node, const tenlay::dims& input);

}  // namespace lab

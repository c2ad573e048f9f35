#pragma once

#include <cstdint>

#include "tenlay/plan/schedule.hpp"

namespace tenlay::net {

/// One number of an input, a reshape or a slice that differs from call to call. An input's size may then be anything
/// up to the network's. Any other number is `offset`, plus what it follows if it follows anything.
struct varying_size {
  int origin = plan::none;  ///< The node's.
  int axis = 0;
  int input_axis = plan::none;  ///< It follows this size of the node's input,
  int integer = plan::none;     ///< or else this one of the call's integers.
  std::int64_t offset = 0;
  bool is_start = false;  ///< Whether it is a slice's start, and no size.
};

}  // namespace tenlay::net

// Whole operators without their data, for whatever reasons about them. Each `with_` function returns a changed copy.
#pragma once

#include <cstdint>

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/core/spec/concatenate.hpp"
#include "tenlay/core/spec/conv.hpp"
#include "tenlay/core/spec/elementwise.hpp"
#include "tenlay/core/spec/layer_norm.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/core/spec/matmul.hpp"
#include "tenlay/core/spec/pad.hpp"
#include "tenlay/core/spec/pool.hpp"
#include "tenlay/core/spec/rearrange.hpp"
#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/core/spec/reshape.hpp"
#include "tenlay/core/spec/resize.hpp"
#include "tenlay/core/spec/slice.hpp"
#include "tenlay/core/spec/softmax.hpp"

namespace tenlay {

/// Operators that need no description but their kind and their input.
enum class operator_kind : std::uint8_t {
  arithmetic,    ///< add, sub, mul
  movement,      ///< cat, expand, repeat, constant pad
  table_lookup,  ///< sigmoid, tanh, exp and the like
  extremum,      ///< amax, amin
  bitwise,
  logical,
  comparison,
  any,
  where,
  gather,
  scatter,
  index,
  unfold,
  grid_sample,
  reflection_pad,
};

}  // namespace tenlay

// Whole operators without their data, for whatever reasons about them. Each `with_` function returns a changed copy.
#pragma once

#include <cstdint>

#include "tenlay/core/spec/conv.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/core/spec/pool.hpp"
#include "tenlay/core/spec/resize.hpp"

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

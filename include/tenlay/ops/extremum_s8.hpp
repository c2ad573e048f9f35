#pragma once

#include "tenlay/core/spec/extremum.hpp"
#include "tenlay/ops/binary_s8.hpp"

namespace tenlay {

/// The larger and the smaller of a and b, under `binary_params`. They are fastest where all three share a scale and a
/// zero point.
using maximum_s8 = basic_binary_s8<detail::maximum_spec>;
using minimum_s8 = basic_binary_s8<detail::minimum_spec>;

}  // namespace tenlay

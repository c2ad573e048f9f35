#pragma once

#include "tenlay/core/spec/squared_difference.hpp"
#include "tenlay/ops/binary_s8.hpp"

namespace tenlay {

/// (a - b) * (a - b), under `binary_params`.
using squared_difference_s8 = basic_binary_s8<detail::squared_difference_spec>;

}  // namespace tenlay

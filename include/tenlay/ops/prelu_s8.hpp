#pragma once

#include "tenlay/core/spec/prelu.hpp"
#include "tenlay/ops/binary_s8.hpp"

namespace tenlay {

/// a where that is not negative, and else a * b, under `binary_params`.
using prelu_s8 = basic_binary_s8<detail::prelu_spec>;

}  // namespace tenlay

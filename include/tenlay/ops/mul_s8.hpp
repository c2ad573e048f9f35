#pragma once

#include "tenlay/core/spec/mul.hpp"
#include "tenlay/ops/binary_s8.hpp"

namespace tenlay {

/// a * b, under `binary_params`.
using mul_s8 = basic_binary_s8<detail::mul_spec>;

}  // namespace tenlay

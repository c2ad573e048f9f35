#pragma once

#include "tenlay/core/spec/add.hpp"
#include "tenlay/ops/binary_s8.hpp"

namespace tenlay {

/// a - b, under `binary_params`.
using sub_s8 = basic_binary_s8<detail::sub_spec>;

}  // namespace tenlay

#pragma once

#include "tenlay/core/spec/add.hpp"
#include "tenlay/ops/binary_s8.hpp"
#include "tenlay/ops/factors.hpp"

namespace tenlay {

/// a + b, under `add_params`.
using add_s8 = basic_binary_s8<detail::add_spec>;

}  // namespace tenlay

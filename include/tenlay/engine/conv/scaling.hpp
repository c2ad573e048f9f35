#pragma once

#include "tenlay/core/rounding.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

/// What a `requantization` holds.
struct scaling_views {
  rounding rule;
  any_const_view factors, shifts;
};

}  // namespace tenlay::detail

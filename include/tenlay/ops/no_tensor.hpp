#pragma once

#include "tenlay/layout/detail/absent.hpp"

namespace tenlay {

/// Pass this for an optional tensor that is left out. An empty view, such as that of a failed `result`, is refused.
inline constexpr any_const_view no_tensor = detail::absent;

/// The same, for an operator that has no bias.
inline constexpr any_const_view no_bias = no_tensor;

}  // namespace tenlay

#pragma once

#include "tenlay/layout/any_view.hpp"

namespace tenlay {

/// Pass this for an optional tensor that is left out. An empty view, such as that of a failed `result`, is refused.
inline constexpr any_const_view no_tensor = {detail::unchecked, nullptr, dtype::boolean, {}, {}};

/// The same, for an operator that has no bias.
inline constexpr any_const_view no_bias = no_tensor;

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Its dtype tells it from an empty view.
constexpr bool is_absent(const any_const_view& tensor) noexcept {
  return tensor.data() == nullptr && tensor.rank() == 0 && tensor.dtype() == no_tensor.dtype();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

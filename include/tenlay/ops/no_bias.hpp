#pragma once

#include "tenlay/layout/any_view.hpp"

namespace tenlay {
namespace detail {

/// Stands for an optional argument that was left out. Its dtype tells it from the empty view of a failed `result`,
/// which must be refused.
inline constexpr any_const_view absent(unchecked, nullptr, dtype::boolean, {}, {});

inline namespace TENLAY_ISA_KEY {

constexpr bool is_absent(const any_const_view& tensor) noexcept {
  return tensor.data() == nullptr && tensor.rank() == 0 && tensor.dtype() == absent.dtype();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// Pass this where an operator has no bias. An empty view, such as that of a failed `result`, is refused.
inline constexpr any_const_view no_bias = detail::absent;

}  // namespace tenlay

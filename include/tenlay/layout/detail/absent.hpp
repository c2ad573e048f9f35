// The view that stands for an optional tensor that was left out.
#pragma once

#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

inline constexpr any_const_view absent = {unchecked, nullptr, dtype::boolean, {}, {}};

inline namespace TENLAY_ISA_KEY {

/// Its dtype tells it from an empty view.
constexpr bool is_absent(const any_const_view& tensor) noexcept {
  return tensor.data() == nullptr && tensor.rank() == 0 && tensor.dtype() == absent.dtype();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// What the rules about windows share.
#pragma once

#include <cstdint>

#include "tenlay/core/operator_spec.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Whether an average must itself skip padding, its own or what ceil mode adds. Counted padding can be added first.
constexpr bool skips_padding(const pool_spec& pool) noexcept {
  if (pool.kind != pool_kind::average || pool.params.count_padding || pool.divisor != 0) return false;
  const auto padded = [&](const sliding_axis& axis) {
    return axis.padded() > axis.input || (pool.params.ceil_mode && axis.has_partial_window());
  };
  return padded(rows_of(pool)) || padded(columns_of(pool));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

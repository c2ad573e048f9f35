#pragma once

#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The positions [first, first + count) along one axis.
struct stripe {
  index_t first, count;
};

/// Piece number `index`, when `total` is cut into pieces of `size`.
constexpr stripe piece(index_t index, index_t size, index_t total) noexcept {
  return {index * size, smaller(size, total - index * size)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Which rows of its input an operator needs for some rows of its output. Rows are along H of N,C,H,W.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"

namespace tenlay {

/// `count` rows from `first` on.
struct row_span {
  index_t first, count;

  TENLAY_KEYED constexpr index_t end() const noexcept { return first + count; }
};

/// Where the views of a call on some rows lie in the whole images.
struct band {
  index_t first_row;     ///< Of the output. For an operator that sums over rows, of the input.
  index_t input_height;  ///< Of the whole input.
};

/// Output row y reads `span` rows of the input, from y * stride - before on. Those outside it are padding.
struct row_window {
  index_t span = 1, stride = 1, before = 0;

  /// None, if they read only padding. @pre the output has those rows.
  TENLAY_KEYED constexpr row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    const index_t first = detail::clamped<index_t>(outputs.first * stride - before, 0, input_height);
    return {first, detail::clamped((outputs.end() - 1) * stride - before + span, first, input_height) - first};
  }

  /// The rows of padding that they read above the input.
  TENLAY_KEYED constexpr index_t padding_above(row_span outputs) const noexcept {
    return detail::clamped<index_t>(before - outputs.first * stride, 0, (outputs.count - 1) * stride + span);
  }

  /// Likewise below it.
  TENLAY_KEYED constexpr index_t padding_below(row_span outputs, index_t input_height) const noexcept {
    return (outputs.count - 1) * stride + span - padding_above(outputs) - input_rows(outputs, input_height).count;
  }
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr int row_axis = 2;

constexpr dims with_height(dims sizes, std::int64_t height) noexcept {
  if (sizes.size() == 4) sizes[row_axis] = height;
  return sizes;
}

/// That some rows, and at least one, are among those of an image.
constexpr status check_rows(row_span rows, std::int64_t height) noexcept {
  if (rows.first >= 0 && rows.count >= 1 && rows.count <= height - rows.first) return {};
  return status(errc::out_of_range, "its rows are none, or not all in the image").about("the band").got(rows.first);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay

// Two ways round a permute that a target refuses: cutting it into pieces, and merging its axes.
#pragma once

#include <cstdint>

#include "tenlay/delegate/well_formed.hpp"

namespace tenlay {

/// A box of a permute's input.
struct permute_piece {
  dims start;
  dims sizes;
};

/// Cuts a permute's input on a grid. Each piece is permuted alone, and lands at its permuted start.
struct split_plan {
  verdict answer;    ///< Accepts if there is a plan. If not, there are no pieces.
  dims input;        ///< The whole input's sizes.
  dims piece_sizes;  ///< The last piece along an axis may be smaller.

  TENLAY_KEYED constexpr std::int64_t pieces_along(int axis) const noexcept {
    return piece_sizes[axis] == 0 ? 1
                                  : detail::larger<std::int64_t>(1, detail::parts_of(input[axis], piece_sizes[axis]));
  }

  TENLAY_KEYED constexpr std::int64_t piece_count() const noexcept {
    if (!answer.accepted()) return 0;
    std::int64_t count = 1;
    for (int axis = 0; axis < input.size(); ++axis) count = detail::saturating_product(count, pieces_along(axis));
    return count;
  }

  /// @pre 0 <= index < piece_count().
  TENLAY_KEYED constexpr permute_piece piece(std::int64_t index) const noexcept {
    permute_piece box{input, input};
    for (int axis = input.size() - 1; axis >= 0; --axis) {
      box.start[axis] = index % pieces_along(axis) * piece_sizes[axis];
      box.sizes[axis] = detail::smaller(piece_sizes[axis], input[axis] - box.start[axis]);
      index /= pieces_along(axis);
    }
    return box;
  }
};

/// View the contiguous input as `sizes`, permute that, and view the result as the original output.
struct merge_plan {
  verdict answer;  ///< Accepts if there is a plan.
  dims sizes;
  dims permutation;
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Drops size-1 axes. Then joins each axis whose bit is in `joins` to the one before it, if it follows that one in the
/// output too. The bits count the axes that are left. @pre The permute is well formed.
constexpr merge_plan merged_at(const dims& sizes, const dims& permutation, std::uint32_t joins) noexcept {
  const dims kept = without_size_one_axes(permutation, sizes);
  merge_plan plan;
  dims starts = sizes;  // The merged axis that each axis starts, or -1.
  std::int64_t previous = -1;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 1) continue;
    bool follows = false;
    for (int i = 1; i < kept.size(); ++i) follows = follows || (kept[i] == axis && kept[i - 1] == previous);
    const bool joined = follows && (joins & 1U) != 0;
    starts[axis] = joined ? -1 : plan.sizes.size();
    if (!joined) plan.sizes.push_back(1);
    std::int64_t& size = plan.sizes[plan.sizes.size() - 1];
    size = saturating_product(size, sizes[axis]);
    previous = axis;
    joins >>= 1U;
  }
  for (const std::int64_t axis : kept) {
    if (starts[axis] >= 0) plan.permutation.push_back(starts[axis]);
  }
  return plan;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The same movement of data with the fewest axes: none of size 1, and no two that stay neighbours.
constexpr merge_plan merge_axes(const dims& sizes, const dims& permutation) noexcept {
  const verdict form = check_well_formed_permute({sizes, dtype::i8}, permutation);
  return form.accepted() ? detail::merged_at(sizes, permutation, UINT32_MAX) : merge_plan{form, {}, {}};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

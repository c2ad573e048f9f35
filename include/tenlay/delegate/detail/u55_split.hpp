// Chooses the size of a permute's pieces, as ExecuTorch does or as is best for Vela.
#pragma once

#include <cstdint>

#include "tenlay/delegate/detail/u55_upstream.hpp"
#include "tenlay/delegate/detail/vela_transpose.hpp"
#include "tenlay/delegate/permute_plans.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

/// The size to which ExecuTorch would cut `axis`, or 0 if it would not cut it.
constexpr std::int64_t upstream_cut(const dims& piece, int axis) noexcept {
  const int rank = piece.size();
  std::int64_t others = 0;
  for (axis_set axes = 0; axes < 1U << rank; ++axes) {
    if (__builtin_popcount(axes) != larger(1, rank - 2) || (axes >> axis & 1U) == 0) continue;
    if (product_over(axes, piece.data()) > ethos_axis_limit)
      others = larger(others, product_over(axes ^ 1U << axis, piece.data()));
  }
  return others == 0 ? 0 : ethos_axis_limit / others;
}

/// Cuts the largest axis that can mend every product that it is in, until none is too large.
constexpr split_plan upstream_split(const dims& input) noexcept {
  dims piece = input;
  while (largest_axis_product(piece) > ethos_axis_limit) {
    int chosen = -1;
    for (int axis = 0; axis < piece.size(); ++axis) {
      if ((chosen < 0 || piece[axis] > piece[chosen]) && upstream_cut(piece, axis) > 0) chosen = axis;
    }
    if (chosen < 0)
      return {verdict::reject(rule::permute_split, largest_axis_product(piece), ethos_axis_limit), {}, {}};
    piece[chosen] = upstream_cut(piece, chosen);
  }
  return {{}, input, piece};
}

/// Finds the grid with the fewest pieces, by branch and bound. A smaller piece never breaks a bound that a larger one
/// meets, so the last pieces need no check. @pre The permute is well formed and within TOSA's limits.
class fewest_pieces {
 public:
  constexpr fewest_pieces(const dims& input, const dims& permutation, dtype type) noexcept
      : rank_(input.size()), input_(input), piece_(input), best_(input) {
    try_pieces_that_move_nothing(permutation);
    for (std::int64_t& size : piece_) size = 1;
    for (int i = 0; i < rank_ - 3; ++i) kept_at_one_ |= 1U << permutation[i];
    search(transpose_bounds(permutation, type, true), 0, 1);
    if (kept_at_one_ == 0) return;
    kept_at_one_ = 0;
    search(transpose_bounds(permutation, type, false), 0, 1);
  }

  constexpr split_plan plan() const noexcept { return {{}, input_, best_}; }

 private:
  constexpr void keep_if_best(std::int64_t count) noexcept {
    if (count >= fewest_) return;
    fewest_ = count;
    best_ = piece_;
  }

  /// If the axes that stay whole keep their order and the rest are cut to 1, any size will do.
  constexpr void try_pieces_that_move_nothing(const dims& permutation) noexcept {
    const std::int64_t* const axis = permutation.data();
    const std::int64_t* const size = input_.data();
    for (axis_set whole = 0; whole < 1U << rank_; ++whole) {
      bool in_order = true;
      for (int i = 0; i < rank_ && in_order; ++i) {
        for (int j = 0; j < i; ++j)
          in_order = in_order && (axis[j] < axis[i] || (whole >> axis[i] & whole >> axis[j] & 1U) == 0);
      }
      if (!in_order) continue;
      for (int i = 0; i < rank_; ++i) piece_[i] = (whole >> i & 1U) != 0 ? size[i] : 1;
      keep_if_best(product_over(whole ^ ((1U << rank_) - 1), size));
    }
  }

  /// The axes before `axis` are cut into `count` pieces, and the others have a piece size of 1 for now.
  constexpr void search(const transpose_bounds& bounds, int axis, std::int64_t count) noexcept {
    if (axis == rank_) return keep_if_best(count);
    const std::int64_t size = input_[axis];
    std::int64_t longest = (kept_at_one_ >> axis & 1U) != 0 ? 1 : size;
    std::int64_t least_more = 1;
    bounds.for_each([&](axis_set axes, std::int64_t limit) {
      const std::int64_t room = limit / product_over(axes, piece_.data());
      if ((axes >> axis & 1U) != 0) longest = smaller(longest, room);
      least_more = larger(least_more, parts_of(product_over(axes >> axis << axis, input_.data()), room));
    });
    while (longest > 0 && count * larger(least_more, parts_of(size, longest)) < fewest_) {
      const std::int64_t parts = parts_of(size, longest);
      piece_[axis] = parts_of(size, parts);
      longest = piece_[axis] - 1;
      search(bounds, axis + 1, count * parts);
    }
    piece_[axis] = 1;
  }

  int rank_;
  dims input_;
  dims piece_;
  dims best_;
  std::int64_t fewest_ = INT64_MAX;
  axis_set kept_at_one_ = 0;
};

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

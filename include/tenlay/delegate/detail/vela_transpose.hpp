// Which permutes Vela places on an Ethos-U55.
//
// The NPU transposes three axes at a time. Vela sorts the axes by swapping two at a time, and for each swap reshapes
// the tensor to three sizes. So a permutation comes down to bounds on the products of some sets of axes.
#pragma once

#include <cstdint>

#include "tenlay/delegate/arm.hpp"
#include "tenlay/delegate/ethos_u55/rules.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

/// Bit i stands for axis i of the input.
using axis_set = unsigned;

constexpr std::int64_t product_over(axis_set axes, const std::int64_t* sizes) noexcept {
  std::int64_t product = 1;
  for (; axes != 0; axes &= axes - 1) product = saturating_product(product, sizes[__builtin_ctz(axes)]);
  return product;
}

/// The bounds that one permutation puts on its input's sizes.
class transpose_bounds {
 public:
  static constexpr std::int64_t int32_depth_limit = 16384;

  /// @param flat Whether all but the output's last three sizes are 1, so that those three need no reshape.
  /// @pre `permutation` is one, of at most 6 axes.
  constexpr transpose_bounds(const dims& permutation, dtype type, bool flat) noexcept
      : rank_(permutation.size()), wide_(type == dtype::i32) {
    const std::int64_t* const wanted = permutation.data();
    for (int i = 0; i < rank_; ++i) at_[i] = 1U << i;
    for (int a = 0; a < rank_; ++a) {
      int b = a;
      while (at_[b] != 1U << wanted[a]) ++b;
      if (b == a) continue;
      if (flat && a >= rank_ - 3) {
        swap_directly(a, b);
      } else {
        swap_by_reshaping(a, b);
      }
      at_[b] = at_[a];
      at_[a] = 1U << wanted[a];
    }
  }

  /// Calls visit(axes, limit) for each bound.
  template <class Visit>
  constexpr void for_each(Visit visit) const noexcept {
    for (std::uint64_t sets = sides_; sets != 0; sets &= sets - 1) visit(first_of(sets), ethos_axis_limit);
    for (std::uint64_t sets = depths_; sets != 0; sets &= sets - 1) visit(first_of(sets), int32_depth_limit);
  }

  constexpr verdict check(const dims& sizes) const noexcept {
    return verdict::at_most(ethos_u55::rule::vela_transpose8, largest(sides_, sizes.data()), ethos_axis_limit,
                            outcome::needs_rewriting) &
           verdict::at_most(ethos_u55::rule::vela_transpose32, largest(depths_, sizes.data()), int32_depth_limit,
                            outcome::needs_rewriting);
  }

 private:
  static constexpr axis_set first_of(std::uint64_t sets) noexcept {
    return static_cast<axis_set>(__builtin_ctzll(sets));
  }

  static constexpr std::int64_t largest(std::uint64_t sets, const std::int64_t* sizes) noexcept {
    std::int64_t most = 1;
    for (; sets != 0; sets &= sets - 1) most = larger(most, product_over(first_of(sets), sizes));
    return most;
  }

  constexpr axis_set between(int begin, int end) const noexcept {
    axis_set axes = 0;
    for (int i = begin; i < end; ++i) axes |= at_[i];
    return axes;
  }

  /// One 3-D transpose. `depth` is the side that stays innermost while the other two change places, if any does.
  constexpr void step(axis_set first, axis_set second, axis_set third, axis_set depth = 0) noexcept {
    sides_ |= std::uint64_t{1} << first | std::uint64_t{1} << second | std::uint64_t{1} << third;
    if (wide_) depths_ |= std::uint64_t{1} << depth;
  }

  /// For int32, swapping the ends takes three steps, and in the second the middle axis is innermost.
  constexpr void swap_directly(int a, int b) noexcept {
    const axis_set other = between(larger(rank_ - 3, 0), rank_) & ~(at_[a] | at_[b]);
    step(at_[a], at_[b], other, a == rank_ - 3 ? other : 0);
  }

  /// Moves the first axis to the front and the second to the back, swaps the ends, and moves both back.
  constexpr void swap_by_reshaping(int a, int b) noexcept {
    const axis_set x = at_[a];
    const axis_set y = at_[b];
    const axis_set before = between(0, a);
    const axis_set middle = between(a + 1, b);
    const axis_set after = between(b + 1, rank_);
    if (b == 1) return step(x, y, after, after);
    if (a == rank_ - 2) return step(before, x, y);
    if (before != 0) {
      step(before, x, middle | y | after, middle | y | after);
      step(y, before, middle | x | after, middle | x | after);
    }
    if (after != 0) {
      step(x | before | middle, y, after);
      step(y | before | middle, after, x);
    }
    step(x, before | middle | after, y, before | middle | after);
  }

  int rank_;
  bool wide_;
  axis_set at_[arm_rank_limit] = {};  // The axis that is at each position so far.
  // Bit s is set if the product over axis_set s is bounded.
  std::uint64_t sides_ = 0;
  std::uint64_t depths_ = 0;
};

/// @pre The permute is well formed, and has at most 6 axes.
constexpr verdict check_vela_transpose(const dims& sizes, const dims& permutation, dtype type) noexcept {
  const int rank = sizes.size();
  const std::int64_t* const size = sizes.data();
  const std::int64_t* const axis = permutation.data();
  bool flat = true;
  bool moves_data = false;
  std::int64_t previous = -1;
  for (int i = 0; i < rank; ++i) {
    if (size[axis[i]] == 1) continue;
    flat = flat && i >= rank - 3;
    moves_data = moves_data || axis[i] < previous;
    previous = axis[i];
  }
  return moves_data ? transpose_bounds(permutation, type, flat).check(sizes) : verdict();
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

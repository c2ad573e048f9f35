// Axes as loops. Every operator that takes any layout sorts its axes and merges them here.
#pragma once

#include "tenlay/core/config.hpp"
#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay::detail {

/// An axis, with each operand's stride along it.
template <int Operands>
struct loop {
  index_t size;
  index_t strides[static_cast<std::size_t>(Operands)];
};

enum class nesting : std::uint8_t { innermost_first, outermost_first };

inline namespace TENLAY_ISA_KEY {

/// Whether, for every operand, the outer loop carries on where the inner one stops.
template <int Operands>
constexpr bool continues(const loop<Operands>& inner, const loop<Operands>& outer) noexcept {
  bool all = true;
  for (int i = 0; i < Operands; ++i) all = all && outer.strides[i] == wrapping_product(inner.strides[i], inner.size);
  return all;
}

/// Puts a loop among the first `count`, which are sorted by rising key, after those with the same.
template <class Loop, class Key>
void insert_loop(Loop* loops, int count, Loop added, Key key) noexcept {
  for (; count > 0 && key(loops[count - 1]) > key(added); --count) loops[count] = loops[count - 1];
  loops[count] = added;
}

/// Joins each loop to its neighbour if joins(inner, outer). @return How many are left.
template <nesting Order, class Loop, class Joins>
int merge_loops(Loop* loops, int count, Joins joins) noexcept {
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    Loop next = loops[i];
    if (kept > 0) {
      const Loop& inner = Order == nesting::innermost_first ? loops[kept - 1] : next;
      const Loop& outer = Order == nesting::innermost_first ? next : loops[kept - 1];
      if (joins(inner, outer)) {
        const index_t size = inner.size * outer.size;
        next = inner;
        next.size = size;
        --kept;
      }
    }
    loops[kept++] = next;
  }
  return kept;
}

/// The fewest loops over some axes, innermost first in the memory of the last operand. There are at least two.
template <int Operands>
struct loop_nest {
  /// @param axis axis(i) gives the loop for each i below `rank`. One of size 1 is left out.
  template <class Axis>
  loop_nest(int rank, Axis axis) noexcept {
    for (int i = 0; i < rank; ++i) {
      const loop<Operands> next = axis(i);
      if (next.size == 1) continue;
      insert_loop(loops, count++, next, [](const loop<Operands>& own) { return magnitude(own.strides[Operands - 1]); });
    }
    count = merge_loops<nesting::innermost_first>(loops, count, continues<Operands>);
    for (; count < 2; ++count) {
      loops[count].size = 1;
      for (index_t& stride : loops[count].strides) stride = 1;
    }
  }

  /// How many times the loops from `first` outward turn in all.
  index_t turns(int first) const noexcept {
    index_t product = 1;
    for (int i = first; i < count; ++i) product *= loops[i].size;
    return product;
  }

  struct offsets {
    index_t of[static_cast<std::size_t>(Operands)];
  };

  /// How far each operand has moved at one of those turns.
  offsets at(int first, index_t turn) const noexcept {
    offsets moved{};
    for (int i = first; i < count && turn != 0; ++i) {
      const index_t position = take_digit(turn, loops[i].size);
      for (int which = 0; which < Operands; ++which) moved.of[which] += position * loops[i].strides[which];
    }
    return moved;
  }

  loop<Operands> loops[max_rank];
  int count = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Finds the first of many blocks that is vacant from one step to another, without asking each.
#pragma once

#include <climits>

#include "tenlay/plan/detail/interval_forest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Level 0 has a set of vacant intervals for each block, level 1 a set for each 16 blocks, and so on. A level leaves
/// out its first group, which those below it cover, so a few blocks need only level 0.
template <std::size_t Capacity>
class vacancies {
 public:
  /// @param count The most blocks, and the most calls of `occupy`.
  constexpr status reserve(int count) noexcept {
    TENLAY_TRY(groups_.reserve(count));
    return forest_.reserve(2 * count * levels_for(count));
  }

  /// The next block, vacant at every step.
  constexpr void add_block() noexcept {
    const int block = groups_.push({});
    add(block, {0, INT_MAX, block});
  }

  /// @return The number of blocks if none is.
  constexpr int first_vacant(int first, int last) const noexcept {
    int level = 0;
    for (int block = 0; block < groups_.size();) {
      if (interval<int> found; forest_.find(groups_[block].at_level[level], first, last, found)) {
        if (level == 0) return block;
        --level;
      } else {
        block += width_of(level);
        if (block == width_of(level + 1)) ++level;
      }
    }
    return groups_.size();
  }

  constexpr void occupy(int block, int first, int last) noexcept {
    carve(*this, block, first, last, [](const interval<int>& /*vacancy*/) {});
  }

  /// @pre the block is occupied at all of these steps.
  constexpr void vacate(int block, int first, int last) noexcept {
    interval<int> joined{first, last, block};
    interval<int> next;
    if (first > 0 && find(block, first - 1, first - 1, next)) joined.first = next.first, remove(block, next);
    if (last < INT_MAX && find(block, last + 1, last + 1, next)) joined.last = next.last, remove(block, next);
    add(block, joined);
  }

  /// These three are those of a forest, with a block in place of a set.
  constexpr bool find(int block, int by, int until, interval<int>& found) const noexcept {
    return forest_.find(groups_[block].at_level[0], by, until, found);
  }
  constexpr void add(int block, const interval<int>& vacancy) noexcept {
    for (int level = levels_for(block + 1); level-- > 0;) forest_.add(set_of(block, level), vacancy);
  }
  constexpr void remove(int block, const interval<int>& vacancy) noexcept {
    for (int level = levels_for(block + 1); level-- > 0;) forest_.remove(set_of(block, level), vacancy);
  }

 private:
  static constexpr int width_of(int level) noexcept { return 1 << (4 * level); }

  static constexpr int levels_for(int blocks) noexcept {
    int levels = 1;
    while (blocks > width_of(levels)) ++levels;
    return levels;
  }

  static constexpr int most_levels = levels_for(Capacity == plan::on_heap ? 3 * plan::max_nodes : Capacity);

  /// The sets of the groups that start at one block.
  struct group {
    interval_set at_level[most_levels] = {};
  };

  constexpr interval_set& set_of(int block, int level) noexcept {
    return groups_[block & -width_of(level)].at_level[level];
  }

  table<group, Capacity> groups_;
  interval_forest<int, 2 * Capacity * most_levels> forest_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

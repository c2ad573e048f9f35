// Sets of intervals that share one pool. Each call takes logarithmic time.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {

/// Both ends are included. No two in one set have the same `first` and `tag`.
template <class Position>
struct interval {
  Position first = 0, last = 0;
  int tag = 0;
};

/// Names one set of a forest, at first an empty one.
struct interval_set {
  int root = -1;
};

inline namespace TENLAY_ISA_KEY {

/// Treaps, ordered by `first`, in which each entry knows the highest `last` beneath it.
template <class Position, std::size_t Capacity>
class interval_forest {
 public:
  using item = interval<Position>;

  /// @param count The most intervals that all the sets hold at once.
  constexpr status reserve(int count) noexcept { return entries_.reserve(count); }

  /// Every set must then start anew.
  constexpr void clear() noexcept {
    entries_.clear();
    unused_ = absent;
  }

  constexpr void add(interval_set& set, const item& added) noexcept {
    const int at = unused_ == absent ? entries_.push({}) : unused_;
    unused_ = entries_[at].child[0];
    noise_ = noise_ * 1664525U + 1013904223U;
    entries_[at] = {added, added.last, noise_, {absent, absent}};
    insert(entries_.data(), set.root, at);
  }

  /// @pre the set holds it.
  constexpr void remove(interval_set& set, const item& removed) noexcept { erase(entries_.data(), set.root, removed); }

  /// Calls visit(interval), in order, for each that has first <= `by` and last >= `until`, while it returns true.
  /// @return Whether it never returned false.
  template <class Visit>
  constexpr bool for_each(interval_set set, Position by, Position until, const Visit& visit) const noexcept {
    const entry* const all = entries_.data();
    for (int at = set.root; at != absent && all[at].reach >= until; at = all[at].child[1]) {
      const entry& here = all[at];
      if (here.child[0] != absent && !for_each({here.child[0]}, by, until, visit)) return false;
      if (here.value.first > by) break;
      if (here.value.last >= until && !visit(here.value)) return false;
    }
    return true;
  }

  /// Sets `found` to the first such interval. @return Whether there is one.
  constexpr bool find(interval_set set, Position by, Position until, item& found) const noexcept {
    return !for_each(set, by, until, [&](const item& first) { return found = first, false; });
  }

 private:
  static constexpr int absent = -1;

  struct entry {
    item value;
    Position reach = 0;
    std::uint32_t priority = 0;
    int child[2] = {absent, absent};  // An unused entry links to the next by its first.
  };

  static constexpr int side_of(const item& value, const item& parent) noexcept {
    return (value.first != parent.first ? value.first > parent.first : value.tag > parent.tag) ? 1 : 0;
  }

  static constexpr void measure(entry* all, entry& parent) noexcept {
    parent.reach = parent.value.last;
    for (const int child : parent.child) {
      if (child != absent && all[child].reach > parent.reach) parent.reach = all[child].reach;
    }
  }

  /// Puts a child in its parent's place.
  static constexpr void lift(entry* all, int& link, int side) noexcept {
    entry& parent = all[link];
    const int lifted = parent.child[side];
    parent.child[side] = all[lifted].child[1 - side];
    all[lifted].child[1 - side] = link;
    all[lifted].reach = parent.reach;
    measure(all, parent);
    link = lifted;
  }

  static constexpr void insert(entry* all, int& link, int added) noexcept {
    if (link == absent) {
      link = added;
      return;
    }
    entry& parent = all[link];
    const int side = side_of(all[added].value, parent.value);
    parent.reach = larger(parent.reach, all[added].value.last);
    insert(all, parent.child[side], added);
    if (all[parent.child[side]].priority > parent.priority) lift(all, link, side);
  }

  constexpr void erase(entry* all, int& link, const item& removed) noexcept {
    entry& here = all[link];
    if (here.value.first == removed.first && here.value.tag == removed.tag) {
      if (here.child[0] == absent || here.child[1] == absent) {
        const int heir = larger(here.child[0], here.child[1]);
        here.child[0] = unused_;
        unused_ = link;
        link = heir;
        return;
      }
      lift(all, link, all[here.child[1]].priority > all[here.child[0]].priority ? 1 : 0);
    }
    entry& parent = all[link];
    erase(all, parent.child[side_of(removed, parent.value)], removed);
    measure(all, parent);
  }

  table<entry, Capacity> entries_;
  int unused_ = absent;
  std::uint32_t noise_ = 0;
};

/// Takes the steps from `first` to `last` out of a set of disjoint intervals, and calls met(interval) for each that
/// had some of them.
template <class Sets, class Set, class Met>
constexpr void carve(Sets& sets, Set&& set, int first, int last, Met met) noexcept {
  for (interval<int> found; sets.find(set, last, first, found);) {
    sets.remove(set, found);
    if (found.first < first) sets.add(set, {found.first, first - 1, found.tag});
    if (found.last > last) sets.add(set, {last + 1, found.last, found.tag});
    met(found);
    if (found.last >= last) return;
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

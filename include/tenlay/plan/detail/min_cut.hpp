// A minimum cut, by Dinic's method.
#pragma once

#include <cstdint>

#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <std::size_t Points, std::size_t Edges>
class min_cut {
 public:
  static constexpr int source = 0;
  static constexpr int sink = 1;
  static constexpr std::int64_t uncuttable = INT64_MAX;

  constexpr status reserve(int points, int edges) noexcept {
    TENLAY_TRY(points_.make(points));
    TENLAY_TRY(work_.reserve(points));
    return arcs_.reserve(2 * edges);
  }

  /// @pre some cut has a finite cost.
  constexpr void connect(int from, int to, std::int64_t cost) noexcept {
    points_[from].first = arcs_.push({to, points_[from].first, cost});
    points_[to].first = arcs_.push({from, points_[to].first, 0});
  }

  constexpr void solve() noexcept {
    while (find_levels()) saturate();
  }

  /// Of all the minimum cuts, this is in the one with the fewest points on that side.
  constexpr bool is_with_source(int point) const noexcept { return points_[point].level >= 0; }

 private:
  struct point_state {
    int first = -1, untried = -1;  // Arcs.
    int level = -1;                // Steps from the source.
  };
  /// Arc i ^ 1 is the reverse of arc i.
  struct arc {
    int to = 0, next = -1;
    std::int64_t room = 0;
  };

  constexpr bool find_levels() noexcept {
    for (point_state& point : points_) point = {point.first, point.first, -1};
    points_[source].level = 0;
    work_.clear();
    for (int at = work_.push(source); at < work_.size(); ++at) {
      const point_state& from = points_[work_[at]];
      for (int i = from.first; i >= 0; i = arcs_[i].next) {
        if (arcs_[i].room == 0 || points_[arcs_[i].to].level >= 0) continue;
        points_[arcs_[i].to].level = from.level + 1;
        work_.push(arcs_[i].to);
      }
    }
    return points_[sink].level >= 0;
  }

  /// Fills every shortest path. `work_` holds the arcs from the source to `at`.
  constexpr void saturate() noexcept {
    work_.clear();
    for (int at = source;;) {
      if (at == sink) at = push_flow();
      int& next = points_[at].untried;
      while (next >= 0 && (arcs_[next].room == 0 || points_[arcs_[next].to].level != points_[at].level + 1))
        next = arcs_[next].next;
      if (next >= 0) {
        work_.push(next);
        at = arcs_[next].to;
        continue;
      }
      if (work_.empty()) return;
      points_[at].level = -1;
      at = arcs_[work_.pop() ^ 1].to;
    }
  }

  /// @return The point before the first arc that it filled, to which the path is cut back.
  constexpr int push_flow() noexcept {
    int fullest = 0;
    for (int i = 1; i < work_.size(); ++i) fullest = arcs_[work_[i]].room < arcs_[work_[fullest]].room ? i : fullest;
    const std::int64_t flow = arcs_[work_[fullest]].room;
    for (const int i : work_) {
      arcs_[i].room -= flow;
      arcs_[i ^ 1].room += flow;
    }
    while (work_.size() > fullest + 1) work_.pop();
    return arcs_[work_.pop() ^ 1].to;
  }

  table<point_state, Points> points_;
  table<arc, 2 * Edges> arcs_;
  table<int, Points> work_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// A minimum cut, by pushing and relabelling in waves.
//
// Each wave moves the excess from the highest points down, so what many points send along one path travels as one
// amount. Augmenting paths would walk a long residual stream once for each of its feeders.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <std::size_t Points, std::size_t Edges>
class min_cut {
 public:
  static constexpr int source = 0;
  static constexpr int sink = 1;

  constexpr status reserve(int points, int edges) noexcept {
    TENLAY_TRY(points_.make(points));
    TENLAY_TRY(wave_.reserve(points));
    TENLAY_TRY(woken_.reserve(points));
    TENLAY_TRY(stuck_.reserve(points));
    return arcs_.reserve(2 * edges);
  }

  /// @pre 0 <= cost <= 2^60
  constexpr void connect(int from, int to, std::int64_t cost) noexcept {
    if (cost == 0 || from == sink || to == source) return;
    if (from == source) return add_excess(points_[to], cost);
    points_[from].first = arcs_.push({to, points_[from].first, cost});
    points_[to].first = arcs_.push({from, points_[to].first, 0});
  }

  constexpr void solve() noexcept {
    // Heights go stale as arcs fill. Measuring them again is worth as much as the work since the last time.
    for (measure_heights(); !wave_.empty(); measure_heights()) {
      const std::int64_t allowance = points_.size() + arcs_.size();
      const std::int64_t start = steps_;
      while (!wave_.empty() && steps_ < start + 2 * allowance) {
        run_wave();
        for (const int point : stuck_) steps_ < start + allowance ? find_way(point) : rise(points_[point]);
        wave_.clear();
        for (const int point : stuck_) {
          if (is_with_sink(point)) wave_.push(point);
        }
      }
    }
  }

  /// Of all the minimum cuts, this is in the one with the fewest points on that side.
  constexpr bool is_with_sink(int point) const noexcept { return points_[point].height != cut_off; }

  /// How many points and arcs `solve` looked at.
  constexpr std::int64_t steps() const noexcept { return steps_; }

 private:
  static constexpr int cut_off = INT32_MAX;
  static constexpr std::int64_t bale = std::int64_t{1} << 60;

  struct point_state {
    int first = -1, untried = -1;        // Arcs.
    int height = cut_off;                // At most its steps to the sink.
    int distance = -1, reached_by = -1;  // During `find_way`.
    int bales = 0;                       // More excess, since the sum of many costs can pass int64.
    std::int64_t excess = 0;
  };
  /// Arc i ^ 1 is the reverse of arc i.
  struct arc {
    int to = 0, next = -1;
    std::int64_t room = 0;
  };

  static constexpr void add_excess(point_state& point, std::int64_t amount) noexcept {
    point.excess += amount;
    if (point.excess > 2 * bale) point.excess -= bale, ++point.bales;
    if (point.bales > 0 && point.excess < bale) point.excess += bale, --point.bales;
  }

  /// Makes each height exact, and lists the points whose excess can still reach the sink.
  constexpr void measure_heights() noexcept {
    point_state* const points = points_.data();
    const arc* const arcs = arcs_.data();
    for (point_state& point : points_) point.height = cut_off, point.untried = point.first;
    steps_ += points_.size();
    points[sink].height = 0;
    wave_.clear();
    woken_.clear();
    for (int at = woken_.push(sink); at < woken_.size(); ++at) {
      const point_state& lower = points[woken_[at]];
      for (int i = lower.first; i >= 0; i = arcs[i].next, ++steps_) {
        point_state& higher = points[arcs[i].to];
        if (higher.height != cut_off || arcs[i ^ 1].room == 0) continue;
        higher.height = lower.height + 1;
        woken_.push(arcs[i].to);
        if (higher.excess > 0) wave_.push(arcs[i].to);
      }
    }
  }

  /// Visits the points of `wave_`, and those that they wake, from the highest down. Those that keep some excess are
  /// stuck.
  constexpr void run_wave() noexcept {
    const auto is_higher = [&](int a, int b) { return points_[a].height > points_[b].height; };
    sort_values(wave_.data(), wave_.size(), is_higher);
    woken_.clear();
    stuck_.clear();
    const int count = wave_.size();
    for (int waiting = 0, woken = 0; waiting < count || woken < woken_.size();) {
      const bool takes_woken = waiting == count || (woken < woken_.size() && is_higher(woken_[woken], wave_[waiting]));
      const int next = takes_woken ? woken_[woken++] : wave_[waiting++];
      if (!push_down(points_[next])) stuck_.push(next);
    }
  }

  /// @return Whether all of its excess went.
  constexpr bool push_down(point_state& from) noexcept {
    for (; from.untried >= 0; from.untried = arcs_[from.untried].next) {
      ++steps_;
      arc& way = arcs_[from.untried];
      point_state& to = points_[way.to];
      if (way.room == 0 || to.height != from.height - 1) continue;
      if (to.excess == 0 && way.to != sink) woken_.push(way.to);
      const std::int64_t amount = smaller(from.excess, way.room);
      way.room -= amount;
      arcs_[from.untried ^ 1].room += amount;
      add_excess(to, amount);
      add_excess(from, -amount);
      if (from.excess == 0) return true;
    }
    return false;
  }

  /// To just above the lowest point that it has room to.
  constexpr void rise(point_state& point) noexcept {
    if (point.height == cut_off) return;
    int lowest = cut_off;
    for (int i = point.first; i >= 0; i = arcs_[i].next, ++steps_) {
      if (arcs_[i].room > 0) lowest = smaller(lowest, points_[arcs_[i].to].height);
    }
    point.height = lowest < points_.size() ? lowest + 1 : cut_off;
    point.untried = point.first;
  }

  /// Searches outward for the sink, raises what it passes, and aims each point of the shortest way at the next. Rising
  /// a step at a time would first flood all the low ground that earlier waves have left behind.
  constexpr void find_way(int start) noexcept {
    if (!is_with_sink(start)) return;
    point_state* const points = points_.data();
    woken_.clear();
    points[start].distance = 0;
    for (int at = woken_.push(start); at < woken_.size() && points[sink].distance < 0; ++at) {
      const point_state& from = points[woken_[at]];
      for (int i = from.first; i >= 0; i = arcs_[i].next, ++steps_) {
        point_state& to = points[arcs_[i].to];
        if (arcs_[i].room == 0 || to.distance >= 0 || to.height == cut_off) continue;
        to.distance = from.distance + 1;
        to.reached_by = i;
        woken_.push(arcs_[i].to);
      }
    }
    const int length = points[sink].distance;
    for (const int passed : woken_) {
      point_state& point = points[passed];
      point.height = length < 0 ? cut_off : larger(point.height, length - point.distance);
      point.untried = point.first;
      point.distance = -1;
    }
    for (int at = sink; length >= 0 && at != start;) {
      const int way = points[at].reached_by;
      at = arcs_[way ^ 1].to;
      points[at].untried = way;
    }
  }

  table<point_state, Points> points_;
  table<arc, 2 * Edges> arcs_;
  table<int, Points> wave_, woken_, stuck_;
  std::int64_t steps_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace lab {

struct candidate {
  std::string name;
  double median, spread;
  std::int64_t arena_bytes;
};

inline std::string listed(const std::vector<candidate>& all) {
  std::string text = all[0].name;
  for (std::size_t i = 1; i < all.size(); ++i) text += (i + 1 == all.size() ? " and " : ", ") + all[i].name;
  return text;
}

inline std::vector<candidate> with_least_arena(std::vector<candidate> all) {
  const std::int64_t least = std::min_element(all.begin(), all.end(), [](auto& a, auto& b) {
                               return a.arena_bytes < b.arena_bytes;
                             })->arena_bytes;
  all.erase(std::remove_if(all.begin(), all.end(), [&](const candidate& next) { return next.arena_bytes > least; }),
            all.end());
  return all;
}

/// Those within the spread of the fastest count as equally fast.
inline std::vector<candidate> fastest_of(std::vector<candidate> all) {
  const candidate fastest =
      *std::min_element(all.begin(), all.end(), [](auto& a, auto& b) { return a.median < b.median; });
  const auto is_slower = [&](const candidate& next) {
    return next.median - fastest.median > std::max(next.spread, fastest.spread);
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_slower), all.end());
  return all;
}

/// For a network that cannot run.
inline std::string recommend_by_arena(const std::vector<candidate>& all) {
  const std::vector<candidate> best = with_least_arena(all);
  if (best.size() == all.size()) return "none. Nothing was run, and the arenas are equal.";
  return (best.size() == 1 ? "" : "any of ") + listed(best) + ", for the smaller arena. Nothing was run.";
}

/// Among the fastest, only the arenas can decide.
inline std::string recommend(std::vector<candidate> all, int runs) {
  if (runs < 5) return "none. Fewer than 5 runs show no spread.";

  const std::size_t given = all.size();
  all = fastest_of(all);
  if (all.size() == 1) return all[0].name + ". It is faster than every other by more than the spread.";

  const std::string tie = "The times of " + listed(all) + " are within the spread";
  const std::size_t tied = all.size();
  all = with_least_arena(all);
  if (all.size() == given) return "none. All the times are within the spread, and the arenas are equal.";
  if (all.size() == tied)
    return "any of " + listed(all) +
           ". They are the fastest, within the spread of each other, and their arenas are equal.";
  return (all.size() == 1 ? "" : "any of ") + listed(all) + ", for the smaller arena. " + tie + ".";
}

}  // namespace lab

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

/// Those within the spread of the fastest count as equally fast, and only their arenas can part them.
inline std::string recommend(std::vector<candidate> all, int runs) {
  if (runs < 5) return "none. Fewer than 5 runs show no spread.";
  const auto drop = [&](auto worse) { all.erase(std::remove_if(all.begin(), all.end(), worse), all.end()); };
  const auto listed = [&] {
    std::string text = all[0].name;
    for (std::size_t i = 1; i < all.size(); ++i) text += (i + 1 == all.size() ? " and " : ", ") + all[i].name;
    return text;
  };

  const std::size_t given = all.size();
  const candidate fastest =
      *std::min_element(all.begin(), all.end(), [](auto& a, auto& b) { return a.median < b.median; });
  drop([&](const candidate& next) { return next.median - fastest.median > std::max(next.spread, fastest.spread); });
  if (all.size() == 1) return fastest.name + ". It is faster than every other by more than the spread.";

  const std::string tie = "The times of " + listed() + " are within the spread";
  const std::size_t tied = all.size();
  const std::int64_t least = std::min_element(all.begin(), all.end(), [](auto& a, auto& b) {
                               return a.arena_bytes < b.arena_bytes;
                             })->arena_bytes;
  drop([&](const candidate& next) { return next.arena_bytes > least; });
  if (all.size() == given) return "none. All the times are within the spread, and the arenas are equal.";
  if (all.size() == tied)
    return "any of " + listed() +
           ". They are the fastest, within the spread of each other, and their arenas are equal.";
  return (all.size() == 1 ? "" : "any of ") + listed() + ", for the smaller arena. " + tie + ".";
}

}  // namespace lab

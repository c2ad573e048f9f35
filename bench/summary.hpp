// The closing table of a benchmark, in Markdown.
#pragma once

#include <string>
#include <vector>

#include "bench/harness.hpp"

namespace bench {

struct measurement {
  double seconds = 0;  ///< 0 if it was not timed.
  bool exact = true;
  std::string implementation;
};

struct row_result {
  std::string name;
  double work;
  std::vector<measurement> measurements;  ///< One for each of the family's contenders.
};

void print_summary(const family& kind, const std::vector<row_result>& rows, const std::string& peers);

}  // namespace bench

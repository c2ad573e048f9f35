// A benchmark's command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

struct options {
  std::string table;
  int passes = 15;
  std::string results, results_format = "json";  ///< Of `--benchmark_out`.
};

/// Also applies `--isa` and Google Benchmark's flags. Empty if it printed the help.
std::optional<options> parse_options(const std::string& family_name, const std::vector<std::string>& words);

}  // namespace bench

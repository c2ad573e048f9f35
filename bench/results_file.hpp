#pragma once

#include <benchmark/benchmark.h>
#include <tenlay/io/detail/file.hpp>

#include <memory>
#include <sstream>
#include <string>

namespace bench {

/// The file of `--benchmark_out`. Google Benchmark would empty it before the first run, and ignore a full disk.
class results_file {
 public:
  /// @param format json, console or csv.
  results_file(std::string path, const std::string& format);

  benchmark::BenchmarkReporter& reporter() { return *reporter_; }
  void commit();

 private:
  std::string path_;
  std::ostringstream text_;
  std::unique_ptr<benchmark::BenchmarkReporter> reporter_;
  tenlay::detail::output_file file_;
};

}  // namespace bench

#include "bench/harness.hpp"

#include <benchmark/benchmark.h>
#include <tenlay/cpu.hpp>

#include <chrono>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "bench/options.hpp"
#include "bench/peers.hpp"
#include "bench/results_file.hpp"
#include "bench/summary.hpp"
#include "support/input_files.hpp"
#include "support/must.hpp"
#include "support/text_file.hpp"

namespace bench {
namespace {

/// Holds every row's data, and gathers the times that Google Benchmark reports. A pass goes through the whole table, so
/// that a busy spell on the machine cannot cover all of one row's turns.
class session : public benchmark::BenchmarkReporter {
 public:
  /// @param copy Also gets every report, unless it is null.
  session(const family& kind, const std::vector<workload>& rows, int passes, BenchmarkReporter* copy)
      : family_(kind), copy_(copy) {
    for (const workload& row : rows) {
      makers_.push_back(kind.parse(row));
      results_.push_back({row.text("name"), 0, std::vector<measurement>(kind.contenders.size())});
    }
    problems_.resize(rows.size());
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t who = 0; who < kind.contenders.size(); ++who) {
          // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what it registers.
          benchmark::RegisterBenchmark(results_[row].name + "/" + kind.contenders[who].name,
                                       [this, row, who](benchmark::State& state) { time(state, row, who); })
              ->UseRealTime();
        }
      }
    }
  }

  const std::vector<row_result>& results() const { return results_; }

  bool ReportContext(const Context& context) override { return copy_ == nullptr || copy_->ReportContext(context); }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (copy_ != nullptr) copy_->ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.skipped != 0) continue;
      const double seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
      if (last_timed_->seconds == 0 || seconds < last_timed_->seconds) last_timed_->seconds = seconds;
    }
  }

 private:
  problem& load(std::size_t row) {
    if (problems_[row] == nullptr) {
      std::fprintf(stderr, "%s\n", results_[row].name.c_str());
      problems_[row] = makers_[row]();
      results_[row].work = problems_[row]->work();
    }
    return *problems_[row];
  }

  const prepared& ready(std::size_t row, std::size_t who) {
    problem& data = load(row);
    if (const auto found = prepared_.find({row, who}); found != prepared_.end()) return found->second;
    const contender& entry = family_.contenders[who];
    const prepared& runner = prepared_[{row, who}] = data.prepare(entry.name);
    measurement& measured = results_[row].measurements[who];
    measured.implementation = runner.implementation;
    if (!runner.run || entry.role == role::limit || entry.role == role::overhead) return runner;

    data.clear_output();
    runner.run();
    measured.exact = data.output_is_right();
    if (measured.exact || entry.role == role::peer) return runner;
    throw std::runtime_error(results_[row].name + ": " + entry.name + " differs from the plain loop");
  }

  void time(benchmark::State& state, std::size_t row, std::size_t who) {
    const prepared& runner = ready(row, who);
    if (!runner.run) return state.SkipWithMessage("not available");
    // Other rows have just filled the caches, and a last-level cache takes several runs to give way.
    const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(8);
    do {
      runner.run();
    } while (std::chrono::steady_clock::now() < warm);
    while (state.KeepRunning()) runner.run();
    last_timed_ = &results_[row].measurements[who];
  }

  const family& family_;
  BenchmarkReporter* copy_;
  std::vector<std::function<std::unique_ptr<problem>()>> makers_;
  std::vector<row_result> results_;
  std::vector<std::unique_ptr<problem>> problems_;
  std::map<std::pair<std::size_t, std::size_t>, prepared> prepared_;
  measurement* last_timed_ = nullptr;
};

}  // namespace

int run(int argc, char** argv, const std::function<family()>& describe) noexcept {
  return support::report_errors(argv[0], [&] {
    const family kind = describe();
    const std::optional<options> chosen = parse_options(kind.name, {argv + 1, argv + argc});
    if (!chosen) return 0;
    const std::vector<workload> rows = parse_workloads(support::read_text(chosen->table), chosen->table);
    support::input_files inputs;
    inputs.add(chosen->table);
    inputs.check_output(chosen->results);
    std::optional<results_file> results;
    if (!chosen->results.empty()) results.emplace(chosen->results, chosen->results_format);

    session timing(kind, rows, chosen->passes, results ? &results->reporter() : nullptr);
    const std::string peers = set_up_peers(tenlay::isa_limit());
    if (benchmark::RunSpecifiedBenchmarks(&timing) == 0) return 1;
    print_summary(kind, timing.results(), peers);
    if (results) results->commit();
    return 0;
  });
}

}  // namespace bench

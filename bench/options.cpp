#include "bench/options.hpp"

#include <benchmark/benchmark.h>

#include "support/command_line.hpp"
#include "support/isa_limit.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

void pass_to_google_benchmark(const std::string& program, const std::vector<std::string>& flags) {
  // It keeps a pointer to the first. A later flag overrides the default.
  static std::vector<std::string> words;
  words = {program, "--benchmark_min_time=0.005s"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<char*> arguments(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  // On a bad value it would print its help and exit with 0.
  const auto refuse = [] { throw std::runtime_error("a --benchmark_ flag has a value that it does not take"); };
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), refuse);
  if (count > 1) throw support::unexpected_argument(arguments[1]);
}

}  // namespace

std::optional<options> parse_options(const std::string& family_name, const std::vector<std::string>& words) {
  using value = const std::string&;
  const std::string program = "bench_" + family_name;
  options given;
  given.table = TENLAY_WORKLOADS "/" + family_name + ".tsv";
  support::command_line line(program, "Times tenlay, its peers and the physical limit on each row of a table.",
                             "Google Benchmark's flags also apply:");
  line.optional("TABLE", "Shapes to time, with the columns of bench/workloads/" + family_name + ".tsv", given.table);
  line.option("--isa", "TIER", "Cap tenlay and its peers at one of:" + support::tier_names(), support::limit_isa_to);
  line.count("--passes", "How many times each contender takes its turn (15)", 1000, given.passes);
  line.option("--benchmark_out", "FILE", "Also write every run there", [&](value path) { given.results = path; });
  line.option("--benchmark_out_format", "FORMAT", "json, console or csv (json)",
              [&](value name) { given.results_format = name; });

  std::vector<std::string> flags;
  if (!line.parse(words, &flags)) {
    benchmark::PrintDefaultHelp();
    return std::nullopt;
  }
  pass_to_google_benchmark(program, flags);
  return given;
}

}  // namespace bench

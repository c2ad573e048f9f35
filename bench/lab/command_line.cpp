#include "bench/lab/command_line.hpp"
#include "examples/support/text.hpp"

#include <functional>
#include <map>

#include "bench/lab/verdicts.hpp"
#include "bench/lower_case.hpp"
#include "examples/support/must.hpp"
#include "examples/support/tier_named.hpp"

namespace lab {

const char* const usage = R"(usage: layout_lab NETWORK [OPTION...]

Plans a network under each layout strategy, runs it, and compares time and memory.
NETWORK is a file, or one of: one_conv ds_cnn mobilenet_v2 resnet18

  --csv             print only one row for each strategy
  --html FILE       also write a page, with time by layer and a map of the arena
  --target NAME     add each layer's verdict: ethos-u55, ethos-u85, tosa-8k, cortex-m or xnnpack
  --weights FOLDER  take weights, and any inputs, from .npy files (seeded ones otherwise)
  --outputs FOLDER  write the outputs there, as 0.npy, 1.npy and so on
  --threads N       (1)
  --isa TIER        cap the instruction set, such as at avx2
  --runs N          timed runs of each strategy (about two seconds' worth)
  --print           print a built-in network as a file to start from
  --help
)";

namespace {

int count_from(const std::string& word, int most) {
  const std::int64_t count = support::must(support::parse_integer(word), "'" + word + "'");
  if (count < 1 || count > most) throw std::runtime_error("must be from 1 to " + std::to_string(most));
  return static_cast<int>(count);
}

}  // namespace

command_line parse_command_line(const std::vector<std::string>& words) {
  command_line given;
  using value = const std::string&;
  const std::map<std::string, bool*> flags = {
      {"--csv", &given.csv}, {"--print", &given.print}, {"--help", &given.help}, {"-h", &given.help}};
  const std::map<std::string, std::function<void(value)>> options = {
      {"--html", [&](value path) { given.html = path; }},
      {"--weights", [&](value path) { given.weights = path; }},
      {"--outputs", [&](value path) { given.outputs = path; }},
      {"--target", [&](value name) { check_target(given.target = bench::lower_case(name)); }},
      {"--threads", [&](value count) { given.threads = count_from(count, 256); }},
      {"--runs", [&](value count) { given.runs = count_from(count, 1'000'000); }},
      {"--isa", [](value name) { tenlay::set_isa_limit(support::tier_named(bench::lower_case(name))); }},
  };

  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (flags.count(*word) != 0) {
      *flags.at(*word) = true;
    } else if (options.count(name) != 0) {
      const bool apart = name == *word && word + 1 != words.end() && word[1].rfind("--", 0) != 0;
      const std::string argument = apart ? *++word : word->substr(std::min(name.size() + 1, word->size()));
      try {
        if (argument.empty()) throw std::runtime_error("needs a value");
        options.at(name)(argument);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(name + ": " + error.what());
      }
    } else if (word->rfind('-', 0) == 0 || !given.network.empty()) {
      throw std::runtime_error("unexpected argument '" + *word + "'; see --help");
    } else {
      given.network = *word;
    }
  }
  if (given.network.empty() && !given.help) throw std::runtime_error(std::string("needs a network\n") + usage);
  return given;
}

}  // namespace lab

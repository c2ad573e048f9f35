#include "bench/lab/options.hpp"

#include "bench/lab/verdicts.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"
#include "support/tier_named.hpp"

namespace lab {

std::optional<options> parse_options(const std::vector<std::string>& words) {
  using value = const std::string&;
  options given;
  support::command_line line("layout_lab",
                             "Plans a network under each layout strategy, runs it, and compares time and memory.");
  line.required("NETWORK", "A .tflite file, a network file, or one of: one_conv ds_cnn mobilenet_v2 resnet18",
                given.network);
  line.flag("--csv", "Print only one row for each strategy", [&] { given.csv = true; });
  line.option("--html", "FILE", "Also write a page, with time by layer and a map of the arena",
              [&](value path) { given.html = path; });
  line.option("--target", "NAME", "Add each layer's verdict: ethos-u55, ethos-u85, tosa-8k, cortex-m or xnnpack",
              [&](value name) { check_target(given.target = support::lower_case(name)); });
  line.option("--weights", "FOLDER",
              "Take a network file's weights, and any inputs, from .npy files (seeded ones otherwise)",
              [&](value path) { given.weights = path; });
  line.option("--inputs", "FOLDER", "Take the inputs from there, as 0.npy, 1.npy and so on (seeded ones otherwise)",
              [&](value path) { given.inputs = path; });
  line.option("--outputs", "FOLDER", "Write the outputs there, as 0.npy, 1.npy and so on",
              [&](value path) { given.outputs = path; });
  line.flag("--litert", "Round a .tflite file's fully connected layers as LiteRT does",
            [&] { given.as_litert = true; });
  line.count("--threads", "Threads to run on (1)", 256, given.threads);
  line.option("--isa", "TIER", "Cap the instruction set at one of:" + support::tier_names(),
              [](value name) { tenlay::set_isa_limit(support::tier_named(support::lower_case(name))); });
  line.count("--runs", "Timed runs of each strategy (about two seconds' worth)", 1'000'000, given.runs);
  line.flag("--print", "Print a built-in network as a file to start from", [&] { given.print = true; });
  if (!line.parse(words)) return std::nullopt;
  return given;
}

}  // namespace lab

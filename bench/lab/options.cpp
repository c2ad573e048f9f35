#include "bench/lab/options.hpp"

#include <tenlay/delegate/targets.hpp>

#include "support/isa_limit.hpp"
#include "support/text.hpp"

namespace lab {

namespace {

using value = const std::string&;

std::string target_names() {
  std::string all;
  for (const tenlay::target& known : tenlay::delegate_targets) all += " " + std::string(known.name);
  return all;
}

}  // namespace

const tenlay::target& toolchain_named(const std::string& name) {
  if (const tenlay::target* const found = tenlay::target_named(name)) return *found;
  throw std::runtime_error("unknown target '" + name + "'; there are:" + target_names());
}

tenlay::plan::strategy strategy_named(const std::string& name) {
  std::string names;
  for (const tenlay::plan::strategy next : tenlay::plan::all_strategies) {
    if (name_of(next) == name) return next;
    names += " " + std::string(name_of(next));
  }
  throw std::runtime_error("'" + name + "' is not one of:" + names);
}

void add_model_options(support::command_line& line, options& given) {
  line.option("--weights", "FOLDER",
              "Take a network file's weights, and any inputs, from .npy files (seeded ones otherwise)",
              [&](value path) { given.weights = path; });
  line.option("--inputs", "FOLDER", "Take the inputs from there, as 0.npy, 1.npy and so on (seeded ones otherwise)",
              [&](value path) { given.inputs = path; });
  line.flag("--litert", "Round a .tflite file's fully connected layers as LiteRT does",
            [&] { given.as_litert = true; });
}

std::optional<options> parse_options(const std::vector<std::string>& words) {
  options given;
  support::command_line line("layout_lab",
                             "Plans a network under each layout strategy, runs it, and compares time and memory.");
  line.required("NETWORK", "A .tflite file, a network file, or one of: one_conv ds_cnn mobilenet_v2 resnet18",
                given.network);
  line.flag("--csv", "Print only one row for each strategy", [&] { given.csv = true; });
  line.option("--html", "FILE", "Also write a page, with time by layer and a map of the arena",
              [&](value path) { given.html = path; });
  line.option("--target", "NAME", "Say where a toolchain would put each operator. One of:" + target_names(),
              [&](value name) { given.target = &toolchain_named(support::lower_case(name)); });
  add_model_options(line, given);
  line.option("--outputs", "FOLDER", "Write the outputs there, as 0.npy, 1.npy and so on",
              [&](value path) { given.outputs = path; });
  line.option("--core", "NAME", "Run it as firmware under QEMU, on one of: m0 m4 m7 m33 m55",
              [&](value name) { given.core = &core_named(support::lower_case(name)); });
  line.bytes("--ram", "With --core: exit with 2 unless the arena and the stack fit in this", given.ram);
  line.bytes("--flash", "With --core: exit with 2 unless the code and the constants fit in this", given.flash);
  line.count("--threads", "Threads to run on (1)", 256, given.threads);
  line.option("--isa", "TIER", "Cap the instruction set at one of:" + support::tier_names(), support::limit_isa_to);
  line.count("--runs", "Timed runs of each strategy (about two seconds' worth)", 1'000'000, given.runs);
  line.flag("--print", "Print a built-in network as a file to start from", [&] { given.print = true; });
  if (!line.parse(words)) return std::nullopt;
  given.needs_outline = given.target != nullptr;
  if (given.core == nullptr && (given.ram || given.flash))
    throw std::runtime_error(std::string(given.ram ? "--ram" : "--flash") + ": needs --core");
  if (given.core != nullptr && given.threads != 1) throw std::runtime_error("--threads: a board has one");
  return given;
}

}  // namespace lab

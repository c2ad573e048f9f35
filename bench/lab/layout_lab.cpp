// Which layout should a network take, and what does the choice cost in time and memory?
#include <tenlay/interop/openmp.hpp>
#include <tenlay/io.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>

#include "bench/lab/agreement.hpp"
#include "bench/lab/embed/board_plan.hpp"
#include "bench/lab/embed/header.hpp"
#include "bench/lab/model_file.hpp"
#include "bench/lab/network_file.hpp"
#include "bench/lab/options.hpp"
#include "bench/lab/report.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using support::must;
using tenlay::any_tensor;

std::vector<std::string> output_paths(const std::filesystem::path& folder, int count) {
  std::vector<std::string> paths;
  for (int i = 0; i < count && !folder.empty(); ++i) paths.push_back(folder / (std::to_string(i) + ".npy"));
  return paths;
}

/// @param inputs The files that were read. The page must also spare the rest of the weights' folder, while the outputs
/// may replace those that an earlier run put there.
void check_nothing_is_lost(const options& given, const std::vector<std::string>& outputs, support::input_files inputs) {
  const auto resolved = [](const std::string& path) {
    std::error_code unknown;  // Opening it says why.
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  };
  const std::filesystem::path page = resolved(given.html);
  for (const std::string& path : outputs) {
    inputs.check_output(path);
    if (!page.empty() && page == resolved(path)) throw std::runtime_error(path + ": is both the page and an output");
  }
  inputs.add_folder(given.weights);
  inputs.add_folder(given.inputs);
  inputs.check_output(given.html);
}

void save_outputs(const std::vector<any_tensor>& outputs, const std::string& folder,
                  const std::vector<std::string>& paths) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::runtime_error(folder + ": " + error.message());
  for (std::size_t i = 0; i < outputs.size(); ++i) must(tenlay::write_npy(paths[i].c_str(), outputs[i]), paths[i]);
}

std::string kernels_of(const model& subject, const tenlay::net::runner& operators) {
  std::map<std::string_view, int> layers;
  for (int node = 0; node < subject.network.nodes().size(); ++node) {
    if (!operators.kernel_name(node).empty()) ++layers[operators.kernel_name(node)];
  }
  std::string text;
  for (const auto& [kernel, count] : layers)
    text += "Kernel " + std::string(kernel) + " in " + std::to_string(count) + (count == 1 ? " layer\n" : " layers\n");
  return text;
}

std::string last_words(const report& found) {
  std::string text;
  for (const std::string& line : trade_off(found)) text += "\n" + line;
  if (!built_in_text(found.net->source).empty())
    text += "\nFor your own model, run " + support::invoked_name("layout_lab") +
            " MODEL.tflite. For a microcontroller, add --core m55.";
  return text.empty() ? "" : text + "\n";
}

/// Where the answer goes. Making it checks the paths and opens the page, so that a bad one costs no wait.
class destinations {
 public:
  destinations(const options& given, const placement& any, const support::input_files& inputs)
      : given_(given), paths_(output_paths(given.outputs, any.plan().outputs().size())) {
    check_nothing_is_lost(given, paths_, inputs);
    if (!given.html.empty()) must(page_.open(given.html.c_str()), given.html);
  }

  /// @param ending Follows the text.
  void write(const report& found, const std::vector<any_tensor>& outputs, const std::string& ending = "") {
    if (found.was_run && !given_.outputs.empty()) save_outputs(outputs, given_.outputs, paths_);
    if (!given_.html.empty()) {
      const std::string html = as_html(found);
      page_.write(html.data(), html.size());
      must(page_.commit(), given_.html);
    }
    for (const finding& notice : found.notices) std::fputs(given_.csv ? as_text(notice).c_str() : "", stderr);
    const std::string wrote = given_.html.empty() ? "" : "Wrote " + given_.html + "\n";
    std::fputs((given_.csv ? as_csv(found) : as_text(found) + ending + wrote + last_words(found)).c_str(), stdout);
    if (!found.was_run && !given_.outputs.empty())
      throw std::runtime_error("--outputs: there are none, since nothing was run");
  }

 private:
  const options& given_;
  std::vector<std::string> paths_;
  tenlay::detail::output_file page_;
};

void compare_here(const options& given) {
  const tenlay::openmp_pool pool(given.threads);
  if (pool.concurrency() != given.threads) throw std::runtime_error("--threads: this build has no OpenMP");
  support::input_files inputs;
  const model subject = load_model(given, inputs);
  const auto operators = tenlay::net::runner::create(subject.network);
  subject.must(operators.status());
  std::vector<trial> trials;
  for (const plan::strategy strategy : plan::all_strategies) trials.emplace_back(subject, *operators, strategy, pool);
  destinations answer(given, trials[0], inputs);
  if (!subject.unsupported().empty()) return answer.write(make_report(subject, trials, {}, given), {});

  std::vector<any_tensor> outputs;
  for (const trial& next : trials) check_agreement(outputs, next.run_once(), next);
  answer.write(make_report(subject, trials, measure(trials, given.runs), given), outputs,
               kernels_of(subject, *operators));
}

/// What a streamed plan leaves of `--ram` for the stack.
constexpr std::int64_t usual_stack_bytes = 2048;

/// @return The exit status.
int compare_on_board(const options& given) {
  support::input_files inputs;
  const model subject = load_model(given, inputs);
  subject.must(tenlay::net::runner::create_in_place(subject.network).status());  // Nothing is checked on the board.
  const std::int64_t budget = given.ram ? std::max<std::int64_t>(*given.ram - usual_stack_bytes, 1) : 0;
  std::vector<placement> placements;
  for (const plan::strategy strategy : plan::all_strategies)
    placements.push_back(place_on_board(subject, strategy, given.core, budget));
  destinations answer(given, placements[0], inputs);
  const emulation emulated = emulate(placements, *given.core);
  const report found = make_board_report(placements, emulated, given);
  answer.write(found, emulated.outputs);

  if (!given.ram && !given.flash) return 0;
  const auto any = [&](std::optional<bool> fits) {
    return std::any_of(found.strategies.begin(), found.strategies.end(), [&](auto& next) { return next.fits == fits; });
  };
  if (any(std::nullopt)) throw std::runtime_error("whether it fits is not known, since nothing was run");
  return any(true) ? 0 : 2;
}

void print_built_in(const std::string& name) {
  const std::string text = built_in_text(support::lower_case(name));
  if (text.empty()) throw std::runtime_error("--print: '" + name + "' is no built-in network");
  std::fputs(text.c_str(), stdout);
}

int answer(const options& given) {
  if (given.core != nullptr && !given.print) return compare_on_board(given);
  given.print ? print_built_in(given.network) : compare_here(given);
  return 0;
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) {
  return support::report_errors("layout_lab", [&] {
    const std::optional<lab::options> given = lab::parse_options({argv + 1, argv + argc});
    return given ? lab::answer(*given) : 0;
  });
}

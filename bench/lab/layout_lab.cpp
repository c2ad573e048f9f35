// Which layout should a network take, and what does the choice cost in time and memory?
#include <tenlay/interop/openmp.hpp>
#include <tenlay/io.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "bench/lab/limits.hpp"
#include "bench/lab/network_file.hpp"
#include "bench/lab/options.hpp"
#include "bench/lab/report.hpp"
#include "bench/lab/values.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using support::must;
using tenlay::any_tensor;

tenlay::scratch as_arena(any_tensor& memory) {
  return {memory.view().data(), static_cast<std::size_t>(memory.view().element_count())};
}

/// Each strategy runs once, in an arena of its own that starts as poison.
std::vector<any_tensor> agreed_outputs(const model& subject, std::vector<trial>& trials) {
  std::vector<any_tensor> first;
  for (trial& next : trials) {
    check_arena(subject, next.plan().arena_bytes());
    any_tensor arena = make_tensor(tenlay::dtype::u8, {next.scratch_bytes()});
    std::memset(arena.view().data(), 0xA5 + static_cast<int>(next.strategy()), next.scratch_bytes());
    next.bind(as_arena(arena));
    next.load_inputs();
    next.run();
    std::vector<any_tensor> outputs = next.outputs();
    for (std::size_t i = 0; i < first.size(); ++i) {
      const tenlay::any_view found = outputs[i].view();
      const auto bytes = static_cast<std::size_t>(found.element_count() * size_of(found.dtype()));
      if (std::memcmp(found.data(), first[i].view().data(), bytes) == 0) continue;
      throw std::runtime_error("output " + std::to_string(i) + " differs under " +
                               std::string(name_of(next.strategy())) + ", which is a fault in tenlay");
    }
    if (first.empty()) first = std::move(outputs);
  }
  return first;
}

/// In one arena, so that all see the same addresses and caches.
std::vector<timing> measure_together(std::vector<trial>& trials, int runs) {
  std::size_t size = 0;
  for (const trial& next : trials) size = std::max(size, next.scratch_bytes());
  any_tensor arena = make_tensor(tenlay::dtype::u8, {size});
  for (trial& next : trials) next.bind(as_arena(arena));
  return measure(trials, runs);
}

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

void compare_strategies(const options& given) {
  const tenlay::openmp_pool pool(given.threads);
  if (pool.concurrency() != given.threads) throw std::runtime_error("--threads: this build has no OpenMP");
  support::input_files inputs;
  const model subject = load_model(given, inputs);
  const auto operators = tenlay::net::runner::create(subject.network);
  subject.must(operators.status());
  std::vector<trial> trials;
  for (const plan::strategy strategy : plan::all_strategies) trials.emplace_back(subject, *operators, strategy, pool);
  const std::vector<std::string> paths = output_paths(given.outputs, trials[0].plan().outputs().size());
  check_nothing_is_lost(given, paths, inputs);

  // Opened now, so that a bad path costs no wait.
  tenlay::detail::output_file page;
  if (!given.html.empty()) must(page.open(given.html.c_str()), given.html);

  const bool can_run = subject.unsupported().empty();
  const std::vector<any_tensor> outputs = can_run ? agreed_outputs(subject, trials) : std::vector<any_tensor>();
  const report found =
      make_report(subject, trials, can_run ? measure_together(trials, given.runs) : std::vector<timing>(), given.target,
                  given.threads);
  if (can_run && !given.outputs.empty()) save_outputs(outputs, given.outputs, paths);
  if (!given.html.empty()) {
    const std::string html = as_html(found);
    page.write(html.data(), html.size());
    must(page.commit(), given.html);
  }
  if (given.csv && !can_run) std::fputs(as_text(findings_of(found)[0]).c_str(), stderr);
  const std::string kernels = can_run ? kernels_of(subject, *operators) : "";
  std::fputs(
      (given.csv ? as_csv(found) : as_text(found) + kernels + (given.html.empty() ? "" : "Wrote " + given.html + "\n"))
          .c_str(),
      stdout);
  if (!can_run && !given.outputs.empty()) throw std::runtime_error("--outputs: there are none, since nothing was run");
}

void answer(const options& given) {
  if (!given.print) return compare_strategies(given);
  const std::string text = built_in_text(support::lower_case(given.network));
  if (text.empty()) throw std::runtime_error("--print: '" + given.network + "' is no built-in network");
  std::fputs(text.c_str(), stdout);
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) {
  return support::report_errors("layout_lab", [&] {
    if (const std::optional<lab::options> given = lab::parse_options({argv + 1, argv + argc})) lab::answer(*given);
    return 0;
  });
}

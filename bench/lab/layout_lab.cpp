// Which layout should a network take, and what does the choice cost in time and memory?
#include <tenlay/interop/openmp.hpp>
#include <tenlay/io.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>

#include "bench/lab/command_line.hpp"
#include "bench/lab/report.hpp"
#include "bench/lower_case.hpp"
#include "examples/support/must.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using support::must;
using tenlay::any_tensor;

constexpr std::int64_t largest_arena = std::int64_t{1} << 31;

void check_arena(const network& net, std::int64_t bytes) {
  if (bytes > largest_arena)
    throw std::runtime_error(net.source + ": needs " + std::to_string(bytes) +
                             " bytes of arena, and the lab takes at most 2 GiB");
}

std::byte* bytes_of(any_tensor& memory) { return static_cast<std::byte*>(memory.view().data()); }

/// Each strategy runs once, in an arena of exactly its planned size.
std::vector<any_tensor> agreed_outputs(const network& net, std::vector<trial>& trials) {
  std::vector<any_tensor> first;
  for (trial& next : trials) {
    const std::int64_t size = next.plan().arena_bytes();
    check_arena(net, size);
    any_tensor arena = make_tensor(tenlay::dtype::u8, {size});
    std::memset(bytes_of(arena), 0xA5 + static_cast<int>(next.strategy()), static_cast<std::size_t>(size));
    next.bind(bytes_of(arena));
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
  std::int64_t size = 0;
  for (const trial& next : trials) size = std::max(size, next.plan().arena_bytes());
  any_tensor arena = make_tensor(tenlay::dtype::u8, {size});
  for (trial& next : trials) next.bind(bytes_of(arena));
  return measure(trials, runs);
}

void save_outputs(const std::vector<any_tensor>& outputs, const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::runtime_error(folder.string() + ": " + error.message());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string path = folder / (std::to_string(i) + ".npy");
    must(tenlay::write_npy(path.c_str(), outputs[i]), path);
  }
}

std::string compare_strategies(const command_line& given) {
  const tenlay::openmp_pool pool(given.threads);
  if (pool.concurrency() != given.threads) throw std::runtime_error("--threads: this build has no OpenMP");
  network net = read_network(given.network);
  const plan::network_plan<> shapes = plan_nodes(net, net.nodes, {plan::strategy::fused, plan::memory_planner::greedy});
  check_arena(net, shapes.peak_live_bytes());

  // Opened now, so that a bad path costs no wait.
  tenlay::detail::output_file page;
  std::error_code absent;
  if (std::filesystem::equivalent(given.html, given.network, absent))
    throw std::runtime_error("--html: would overwrite the network's file");
  if (!given.html.empty()) must(page.open(given.html.c_str()), given.html);

  value_source values(given.weights);
  const std::vector<node_operator> operators = make_operators(net, shapes, values);
  std::vector<trial> trials;
  for (const plan::strategy strategy : plan::all_strategies) trials.emplace_back(net, operators, strategy, pool);

  const std::vector<any_tensor> outputs = agreed_outputs(net, trials);
  const report found = make_report(net, trials, measure_together(trials, given.runs), given.target, given.threads);
  if (!given.outputs.empty()) save_outputs(outputs, given.outputs);
  if (!given.html.empty()) {
    const std::string html = as_html(found);
    page.write(html.data(), html.size());
    must(page.commit(), given.html);
  }
  return given.csv ? as_csv(found) : as_text(found) + (given.html.empty() ? "" : "Wrote " + given.html + "\n");
}

std::string answer(const command_line& given) {
  if (given.help) return usage;
  if (!given.print) return compare_strategies(given);
  std::string text = built_in_text(bench::lower_case(given.network));
  if (text.empty()) throw std::runtime_error("--print: '" + given.network + "' is no built-in network");
  return text;
}

}  // namespace
}  // namespace lab

int main(int argc, char** argv) {
  return support::report_errors("layout_lab", [&] {
    const std::string text = lab::answer(lab::parse_command_line({argv + 1, argv + argc}));
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return 0;
  });
}

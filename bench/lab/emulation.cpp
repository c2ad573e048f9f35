#include "bench/lab/emulation.hpp"

#include <tenlay/core/detail/read.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <future>
#include <map>

#include "bench/lab/agreement.hpp"
#include "bench/lab/embed/header.hpp"
#include "bench/lab/firmware/figures.hpp"
#include "bench/lab/host.hpp"
#include "support/must.hpp"
#include "support/temp_folder.hpp"

namespace lab {
namespace {

using words = std::vector<std::string>;
using support::contents_of;
using support::temp_folder;

/// Its errors go to the folder's file `log`.
bool succeeds(const words& command, const temp_folder& folder) {
  return exits_with_zero(command, folder.path(), folder.write("log", ""));
}

void run_program(const words& command, const temp_folder& folder) {
  if (!succeeds(command, folder))
    throw std::runtime_error(command[0] + " failed:\n" + contents_of(folder.path() + "/log").substr(0, 4000));
}

std::string in_sources(const char* path) { return source_folder() + "/" + path; }

words compiler_for(const core& target, const words& rest) {
  words command{"arm-none-eabi-g++",
                "-std=c++17",
                "-O2",
                "-mthumb",
                std::string("-mcpu=cortex-") + target.name,
                std::string("-mfloat-abi=") + target.float_abi,
                "-fno-exceptions",
                "-fno-rtti",
                "-ffunction-sections",
                "-fdata-sections",
                "-Wno-psabi",
                "-DTENLAY_STRIP_MESSAGES",
                "-I.",
                "-I" + in_sources(""),
                "-I" + in_sources("include")};
  command.insert(command.end(), rest.begin(), rest.end());
  return command;
}

std::string missing_packages(const core& target, const temp_folder& folder) {
  folder.write("empty.cpp", "#include <cstdint>\nint main() {}\n");
  const bool links = succeeds(compiler_for(target, {"empty.cpp", "-nostartfiles", "-Wl,--entry=main"}), folder);
  const bool emulates = succeeds({"qemu-system-arm", "--version"}, folder);
  return std::string(links ? "" : " gcc-arm-none-eabi libstdc++-arm-none-eabi-dev libstdc++-arm-none-eabi-newlib") +
         (emulates ? "" : " qemu-system-arm");
}

struct firmware {
  const placement* placed;  // The first of those that have this header.
  std::string strategies;
  int rank;
  board_run figures;
  std::vector<tenlay::any_tensor> outputs{};
};

void check_room(const firmware& made, const core& target) {
  const auto steps = std::int64_t{made.placed->planned().scheduled().calls.size()};
  const std::int64_t bytes = made.figures.flash_bytes + made.placed->plan().arena_bytes() + 64 * steps +
                             std::int64_t{4096} * (made.placed->plan().steps().size() + 1);
  if (bytes <= target.external_bytes) return;
  throw std::runtime_error(made.placed->subject().source + ": its constants and its arena take about " +
                           std::to_string(bytes) + " bytes, and QEMU's " + target.board + " has " +
                           std::to_string(target.external_bytes));
}

void read_figures(const std::string& bytes, const tenlay::net::schedule& planned, board_run& found) {
  if (bytes.size() < sizeof(firmware_figures) + static_cast<std::size_t>(planned.calls.size()) * sizeof(step_figures))
    throw std::runtime_error("the firmware did not write its figures");
  const auto whole = tenlay::detail::read<firmware_figures>(bytes.data());
  found.code_bytes = whole.code_bytes;
  found.flash_bytes = found.code_bytes + whole.constant_bytes;
  const char* next = bytes.data() + sizeof(whole);
  for (const tenlay::net::scheduled_call& call : planned.calls) {
    board_step& step = found.steps[static_cast<std::size_t>(call.step)];
    const auto own = tenlay::detail::read<step_figures>(next);
    next += sizeof(own);
    const std::int64_t instructions =
        std::llround(static_cast<double>(own.ticks) * whole.known_instructions / whole.known_ticks);
    step.instructions += instructions;
    step.stack_bytes = std::max(step.stack_bytes, own.stack_bytes);
    found.instructions += instructions;
    found.stack_bytes = std::max(found.stack_bytes, step.stack_bytes);
  }
}

void build_and_run(const std::string& header, firmware& made, const core& target) {
  const temp_folder folder;
  const placement& placed = *made.placed;
  std::fprintf(stderr, "Building the firmware for %s\n", made.strategies.c_str());
  folder.write("model.hpp", header);
  run_program(compiler_for(target, {"-c", in_sources("examples/cortex_m/board.cpp")}), folder);
  run_program(
      compiler_for(target, {"-DTENLAY_MAX_RANK=" + std::to_string(made.rank), in_sources("bench/lab/firmware/main.cpp"),
                            "board.o", "-nostartfiles",
                            "-Wl,--gc-sections,--defsym=external_start=" + std::to_string(target.external_start), "-T",
                            in_sources("examples/cortex_m/firmware.ld"), "-o", "firmware.elf"}),
      folder);

  std::fprintf(stderr, "Running the firmware for %s on QEMU's %s\n", made.strategies.c_str(), target.board);
  tenlay::any_tensor memory = placed.make_arena();
  placed.load_inputs(as_arena(memory));
  auto* const arena = reinterpret_cast<char*>(support::must(placed.planned().scheduled().start_of(as_arena(memory))));
  const auto size = static_cast<std::size_t>(placed.plan().arena_bytes());
  folder.write("arena", {arena, size});
  run_program({"qemu-system-arm", "-M", target.board, "-display", "none", "-serial", "none", "-monitor", "none",
               "-semihosting", "-icount", "shift=0", "-kernel", "firmware.elf"},
              folder);
  contents_of(folder.path() + "/arena").copy(arena, size);
  made.outputs = placed.outputs(as_arena(memory));
  read_figures(contents_of(folder.path() + "/figures"), placed.planned(), made.figures);
}

}  // namespace

emulation emulate(const std::vector<placement>& placements, const core& target) {
  emulation found;
  if (!placements[0].subject().unsupported().empty()) {
    for (const placement& placed : placements)
      found.runs.push_back({std::vector<board_step>(static_cast<std::size_t>(placed.plan().steps().size()))});
    return found;
  }

  std::map<std::string, firmware> by_header;
  std::vector<const firmware*> each;
  for (const placement& placed : placements) {
    header_writer header("model", &target);
    board_run figures;
    for (const std::int64_t bytes : header.add(placed)) figures.steps.push_back({bytes}), figures.flash_bytes += bytes;
    firmware& made = by_header.emplace(header.text(), firmware{&placed, "", header.rank(), figures}).first->second;
    made.strategies += (made.strategies.empty() ? "" : ", ") + std::string(name_of(placed.strategy()));
    each.push_back(&made);
  }

  found.missing_packages = missing_packages(target, temp_folder());
  found.was_run = found.missing_packages.empty();
  if (found.was_run) {
    for (const auto& entry : by_header) check_room(entry.second, target);
    std::vector<std::future<void>> jobs;
    jobs.reserve(by_header.size());
    for (auto& entry : by_header)
      jobs.push_back(std::async(std::launch::async, [&] { build_and_run(entry.first, entry.second, target); }));
    for (std::future<void>& job : jobs) job.get();
    for (auto& [header, made] : by_header) check_agreement(found.outputs, std::move(made.outputs), *made.placed);
  }
  for (const firmware* const made : each) found.runs.push_back(made->figures);
  return found;
}

}  // namespace lab

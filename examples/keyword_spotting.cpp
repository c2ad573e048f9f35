// Runs DS-CNN, a keyword-spotting network, in int8: nine convolutions, an average pool and a linear layer.
#include <algorithm>
#include <cstdio>
#include <set>

#include "examples/support/model_folder.hpp"
#include "support/command_line.hpp"
#include "support/stopwatch.hpp"

namespace {

using support::must;

support::chain load(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> layers;
  for (int i = 1; i <= 9; ++i) layers.push_back(folder / ("0" + std::to_string(i) + "_conv"));
  layers.insert(layers.end(), {folder / "10_avg_pool", folder / "11_linear"});
  support::chain model = support::read_model(folder, layers, 26);
  if (model.input.sizes() != tenlay::dims{1, 49, 10, 1})
    throw std::runtime_error((folder / "input.npy").string() + " must have the shape 1,49,10,1");
  return model;
}

/// Plans every tensor and all scratch in one arena first, so that inference never allocates.
void classify(const support::chain& model) {
  const auto runner = model.create<support::chain_runner>();
  const auto planned = must(tenlay::net::plan_network(model.network, runner));
  std::vector<std::byte> memory(planned.scratch_bytes());
  const tenlay::scratch arena{memory.data(), memory.size()};

  const double seconds = support::best_seconds([&] {
    must(tenlay::copy(model.input, must(planned.input(0, arena))));
    must(runner.run(planned, arena));
  });

  using twelve = tenlay::view<const std::int8_t, tenlay::extents<1, 1, 1, 12>>;
  const std::int8_t* const logits = must(must(planned.output(0, arena)).as<twelve>(), "the logits").data();
  std::printf("logits:");
  for (int i = 0; i < 12; ++i) std::printf(" %d", logits[i]);
  std::printf("\nclass: %td\n", std::max_element(logits, logits + 12) - logits);

  std::set<std::string> kernels;
  for (const tenlay::plan::step& step : planned.details().steps()) kernels.emplace(runner.kernel_name(step.node));
  std::printf("time: %.1f us\nkernels:", seconds * 1e6);
  for (const std::string& name : kernels) std::printf(" %s", name.c_str());
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("keyword_spotting", [&] {
    std::string folder;
    support::command_line line("keyword_spotting", "Runs DS-CNN in int8, and prints its logits and its time.");
    line.optional("FOLDER", "Holds input.npy and 01_conv to 11_linear (seeded weights otherwise)", folder);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    if (folder.empty()) std::puts("No folder given: using seeded random weights, so the class means nothing.");
    classify(folder.empty() ? support::seeded_ds_cnn() : load(folder));
    return 0;
  });
}

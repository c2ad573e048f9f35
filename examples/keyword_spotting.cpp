// Runs DS-CNN, a keyword-spotting network, in int8: nine convolutions, an average pool and a linear layer.
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "examples/support/command_line.hpp"
#include "examples/support/int8_model.hpp"
#include "examples/support/layer_folder.hpp"
#include "examples/support/must.hpp"
#include "examples/support/stopwatch.hpp"
#include "examples/support/text_file.hpp"

namespace {

using support::must;
using tenlay::index_t;
using activation = support::activation<26>;

constexpr int conv_count = 9;
constexpr index_t classes = 12;

struct network {
  activation input{{1, 1, 49, 10}};
  std::vector<tenlay::conv2d_s8> convs;
  tenlay::avg_pool2d_s8 pool;
  tenlay::linear_s8 classifier;
};

std::string conv_name(std::size_t index) { return "0" + std::to_string(index + 1) + "_conv"; }

network load(const std::filesystem::path& folder) {
  network net;
  const std::string input_path = folder / "input.npy";
  const tenlay::any_tensor input = support::read_array(input_path);
  must(tenlay::copy(support::channels_second(input.view(), input_path), net.input.image()),
       input_path + " must have the shape 1,49,10,1");
  const auto layer = [&](const std::string& name) { return support::layer_folder(folder / name, support::read_text); };
  for (std::size_t i = 0; i < conv_count; ++i) net.convs.push_back(layer(conv_name(i)).conv());
  net.pool = layer("10_avg_pool").avg_pool();
  net.classifier = layer("11_linear").linear();
  return net;
}

network seeded() {
  const support::int8_model model = support::seeded_ds_cnn();
  network net;
  net.input.values = model.input;
  for (std::size_t i = 0; i < conv_count; ++i) net.convs.push_back(model.layers[i].make_conv());
  net.pool = must(tenlay::avg_pool2d_s8::create(model.layers[conv_count].pool));
  net.classifier = model.layers.back().make_linear();
  return net;
}

/// Sizes every tensor and one scratch buffer first, as a runtime would, so that inference never allocates.
void classify(network& net) {
  std::vector<activation> tensors{net.input};
  std::size_t scratch_bytes = 0;
  std::set<std::string_view> kernels{net.classifier.kernel_name()};
  for (std::size_t i = 0; i < conv_count; ++i) {
    tensors.emplace_back(must(net.convs[i].output_sizes(tensors[i].sizes), conv_name(i)));
    scratch_bytes = std::max(scratch_bytes, net.convs[i].scratch_bytes(tensors[i].image(), tensors[i + 1].image()));
    kernels.insert(net.convs[i].kernel_name());
  }
  activation pooled(must(net.pool.output_sizes(tensors.back().sizes), "10_avg_pool"));
  activation logits({1, classes, 1, 1});
  scratch_bytes = std::max(scratch_bytes, net.classifier.scratch_bytes(pooled.rows(), logits.rows()));
  std::vector<std::byte> memory(scratch_bytes);
  const tenlay::scratch scratch{memory.data(), memory.size()};

  const double seconds = support::best_seconds([&] {
    for (std::size_t i = 0; i < conv_count; ++i)
      must(net.convs[i].run(tensors[i].image(), tensors[i + 1].image(), scratch));
    must(net.pool.run(tensors.back().image(), pooled.image()));
    must(net.classifier.run(pooled.rows(), logits.rows(), scratch), "11_linear");
  });

  const std::vector<std::int8_t>& values = logits.values;
  std::printf("logits:");
  for (const std::int8_t value : values) std::printf(" %d", value);
  std::printf("\nclass: %td\n", std::max_element(values.begin(), values.end()) - values.begin());
  std::printf("time: %.1f us\nkernels:", seconds * 1e6);
  for (const std::string_view name : kernels) std::printf(" %s", std::string(name).c_str());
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
    network net = folder.empty() ? seeded() : load(folder);
    classify(net);
    return 0;
  });
}

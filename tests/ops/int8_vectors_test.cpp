// CMSIS-NN's unit-test data (Arm, Apache-2.0), whose outputs come from the TensorFlow Lite interpreter.
#include <deque>
#include <filesystem>

#include "examples/support/layer_folder.hpp"
#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace testing;

namespace {

template <class Operator>
void check_case(const Operator& layer, support::layer_folder& folder) {
  const tenlay::any_const_view input = folder.image("input");
  const tenlay::any_const_view expected = folder.image("expected");
  const tenlay::dims& sizes = expected.sizes();
  int8s output(static_cast<std::size_t>(expected.element_count()));
  must(layer.run(input, tenlay::make_view<tenlay::nhwc>(output.data(), sizes[0], sizes[1], sizes[2], sizes[3])));
  CHECK(output == stored_values<std::int8_t>(expected));
}

template <class Check>
void check_cases(const std::string& name, int expected_count, Check check) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(vector_path(name))) {
    INFO(entry.path());
    support::layer_folder folder(entry.path());
    check(folder);
    ++count;
  }
  CHECK(count == expected_count);
}

}  // namespace

TEST_CASE("CMSIS-NN's convolution cases match bit for bit on every kernel") {
  for_each_tier(family::conv, [](const tier& /*current*/) {
    check_cases("conv_s8", 28, [](support::layer_folder& folder) { check_case(folder.conv(), folder); });
  });
}

TEST_CASE("CMSIS-NN's pool cases match bit for bit on every kernel") {
  for_each_tier(family::pool, [](const tier& /*current*/) {
    check_cases("avg_pool_s8", 6, [](support::layer_folder& folder) { check_case(folder.avg_pool(), folder); });
    check_cases("max_pool_s8", 8, [](support::layer_folder& folder) { check_case(folder.max_pool(), folder); });
  });
}

TEST_CASE("DS-CNN's logits and softmax match bit for bit on every kernel") {
  const std::filesystem::path folder = vector_path("ds_cnn_s");
  const auto read = [&](const char* name) { return must(tenlay::read_npy((folder / name).c_str())); };
  const tenlay::any_tensor input = read("input.npy");
  const tenlay::any_tensor logits = read("logits.npy");
  const tenlay::any_tensor expected = read("expected.npy");
  for_each_tier(family::conv, [&](const tier& /*current*/) {
    std::deque<test_tensor> outputs;
    tenlay::any_const_view x = support::channels_second(input.view(), "input");
    const auto apply = [&](const auto& layer) {
      const tenlay::dims sizes = must(layer.output_sizes(x.sizes()));
      const test_tensor& y = outputs.emplace_back(tenlay::dtype::i8, dense(as_shape(sizes), {0, 2, 3, 1}));
      must(layer.run(x, y));
      x = y.view();
    };
    for (int i = 1; i <= 9; ++i) apply(support::layer_folder(folder / ("0" + std::to_string(i) + "_conv")).conv());
    apply(support::layer_folder(folder / "10_avg_pool").avg_pool());

    const test_tensor scores(tenlay::dtype::i8, dense({1, 12}));
    const test_tensor features = test_tensor::of(dense({1, 64}), outputs.back().values<std::int8_t>());
    must(support::layer_folder(folder / "11_linear").linear().run(features, scores));
    CHECK(scores.values<std::int8_t>() == stored_values<std::int8_t>(logits.view()));
    must(must(tenlay::softmax_s8::create({0.2190173715353012})).run(scores, scores));
    CHECK(scores.values<std::int8_t>() == stored_values<std::int8_t>(expected.view()));
  });
}

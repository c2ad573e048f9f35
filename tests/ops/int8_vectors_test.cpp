// CMSIS-NN's unit-test data (Arm, Apache-2.0), whose outputs come from the TensorFlow Lite interpreter.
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
  const auto* const first = static_cast<const std::int8_t*>(expected.data());
  const tenlay::dims& sizes = expected.sizes();
  int8s output(static_cast<std::size_t>(expected.element_count()));
  must(layer.run(input, tenlay::make_view<tenlay::nhwc>(output.data(), sizes[0], sizes[1], sizes[2], sizes[3])));
  CHECK(output == int8s(first, first + output.size()));
}

/// @return How many cases there were.
template <class Check>
int for_each_case(const std::string& name, Check check) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(vector_path(name))) {
    INFO(entry.path());
    support::layer_folder folder(entry.path());
    check(folder);
    ++count;
  }
  return count;
}

}  // namespace

TEST_CASE("CMSIS-NN's convolution cases match bit for bit on every kernel") {
  for_each_tier(family::conv, [](const tier& /*current*/) {
    CHECK(for_each_case("conv_s8", [](support::layer_folder& folder) { check_case(folder.conv(), folder); }) == 28);
  });
}

TEST_CASE("CMSIS-NN's average pool cases match bit for bit") {
  CHECK(for_each_case("avg_pool_s8", [](support::layer_folder& folder) { check_case(folder.avg_pool(), folder); }) ==
        6);
}

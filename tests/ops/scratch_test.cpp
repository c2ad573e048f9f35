// Scratch that was planned for a job serves every smaller one.
#include <tenlay/ops.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Checks that bound(sizes, threads) never falls as one of those grows by a step.
template <class Bound>
void check_never_falls(random_source& random, const shape& largest, const Bound& bound) {
  for (int trial = 0; trial < 40; ++trial) {
    shape sizes = largest;
    for (std::int64_t& size : sizes)
      size = random.between(1, random.one_in(2) ? std::min<std::int64_t>(size, 20) : size);
    const int threads = random.between(1, 5);
    const std::size_t here = must(bound(sizes, threads));
    CAPTURE(sizes, threads);
    REQUIRE(here <= must(bound(sizes, threads + 1)));
    for (std::int64_t& size : sizes) {
      ++size;
      REQUIRE(here <= must(bound(sizes, threads)));
      --size;
    }
    REQUIRE(here <= must(bound(largest, 5)));
  }
}

}  // namespace

TEST_CASE("a convolution's scratch never falls as its batch, image or pool grows") {
  for_each_tier(family::conv, [](const tier& /*current*/) {
    random_source random(60);
    for (int trial = 0; trial < 24; ++trial) {
      conv2d_params params;
      const int channels = random.pick({3, 16, 64, 200, 2048});
      const int side = random.pick({1, 3, 3, 5});
      const int stride = random.pick({1, 1, 2});
      const int dilation = random.pick({1, 1, 1, 9});
      const int padding = side / 2 * dilation;
      params = {
          {stride, stride}, {dilation, dilation}, {padding, padding, padding, padding}, random.pick({1, channels})};
      const dims weights{channels, channels / params.groups, side, side};
      const auto bound = random.one_in(2) ? conv2d_s8::scratch_bound : conv2d_s8::scratch_bound_in_place;
      check_never_falls(random, {3, 150, 150}, [&](const shape& sizes, int threads) {
        return bound(weights, params, {sizes[0], channels, sizes[1], sizes[2]}, threads);
      });
    }
  });
}

TEST_CASE("a product's scratch never falls as its rows, sizes or pool grow") {
  for_each_tier(family::gemm, [](const tier& /*current*/) {
    random_source random(61);
    for (const dims& weights : {dims{64, 14336}, dims{4096, 600}, dims{5, 7}}) {
      for (const auto bound : {linear_bf16::scratch_bound, linear_bf16::scratch_bound_in_place}) {
        check_never_falls(random, {400}, [&](const shape& rows, int threads) {
          return bound(weights, static_cast<index_t>(rows[0]), threads);
        });
      }
    }
    check_never_falls(random, {4, 300, 1100, 900}, [](const shape& sizes, int threads) {
      return gemm_scratch_bound({sizes[0], sizes[1], sizes[2]}, {sizes[0], sizes[2], sizes[3]}, threads);
    });
  });
  for_each_tier(family::dynamic, [](const tier& /*current*/) {
    random_source random(62);
    for (const int outputs : {5, 4096}) {
      check_never_falls(random, {600}, [&](const shape& rows, int threads) {
        return linear_8da4w::scratch_bound({outputs, 2048}, {outputs, 128}, static_cast<index_t>(rows[0]), threads);
      });
    }
  });
}

TEST_CASE("the scratch that a run asks for serves a run of fewer rows, which streams its weights") {
  const test_tensor weights = test_tensor::of(dense({2, 14336}), std::vector<bf16>(28672, bf16(1.0F)));
  const linear_bf16 layer = must(linear_bf16::create_in_place(weights));
  const auto rows_of_ones = [&](int rows) {
    return must(broadcast(must(select(weights.view(), 0, 0)), {rows, 14336}));
  };
  const fenced_bytes memory(layer.scratch_bytes(rows_of_ones(17), test_tensor(dtype::f32, dense({17, 2}))));
  const test_tensor sums(dtype::f32, dense({16, 2}));
  must(layer.run(rows_of_ones(16), sums, memory.as<scratch>()));
  CHECK(sums.values<float>() == floats(32, 14336));
}

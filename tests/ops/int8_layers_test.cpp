// The int8 linear layer and average pool.
#include <tenlay/ops/avg_pool2d_s8.hpp>
#include <tenlay/ops/linear_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

int8s plain_average(const int8s& input, const shape& in, const dims& out, const pool2d_params& params) {
  int8s means;
  for (std::int64_t i = 0; i < out[0] * out[1] * out[2] * out[3]; ++i) {
    double sum = 0;
    int count = 0;
    for (std::int64_t tap = 0; tap < params.kernel.height * params.kernel.width; ++tap) {
      const std::int64_t y =
          i / out[3] % out[2] * params.stride.height - params.padding.top + tap / params.kernel.width;
      const std::int64_t x = i % out[3] * params.stride.width - params.padding.left + tap % params.kernel.width;
      if (y < 0 || y >= in[2] || x < 0 || x >= in[3]) continue;
      sum += input[static_cast<std::size_t>((i / out[3] / out[2] * in[2] + y) * in[3] + x)];
      ++count;
    }
    means.push_back(
        static_cast<std::int8_t>(std::clamp<double>(std::round(sum / count), params.clamp.low, params.clamp.high)));
  }
  return means;
}

}  // namespace

TEST_CASE("linear_s8 is exact in any layout") {
  random_source random(8);
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t rows = random.between(0, 70);
    const std::int64_t inputs = random.between(1, 90);
    const std::int64_t outputs = random.between(1, 40);
    conv_case same{{rows, inputs, 1, 1}, {outputs, inputs, 1, 1}, {}, {}};
    randomize_values(same, random);
    same.rule = rounding::fp32;
    const int8s expected = same.expected();

    for_each_tier(family::conv, [&](const tier& /*current*/) {
      const test_tensor weights = test_tensor::of(random_layout(random, {outputs, inputs}), same.weights);
      const test_tensor bias = test_tensor::vector(same.bias);
      const test_tensor scales = test_tensor::vector(same.scales);
      const fenced_bytes packed(must(linear_s8::storage_bytes({outputs, inputs})));
      const linear_params params{same.params.input_zero_point, same.params.output_zero_point, same.params.clamp};
      const linear_s8 linear = must(linear_s8::create(weights, same.bias.empty() ? no_bias : bias,
                                                      requantization::fp32(scales), params, packed.as<storage>()));

      const test_tensor x = test_tensor::of(random_layout(random, {rows, inputs}), same.input);
      const test_tensor y(dtype::i8, random_layout(random, {rows, outputs}));
      const fenced_bytes working(linear.scratch_bytes(x, y));
      REQUIRE(working.size() <= must(linear_s8::scratch_bound({outputs, inputs}, rows)));
      must(linear.run(x, y, working.as<scratch>()));
      REQUIRE((y.values<std::int8_t>() == expected));
    });
  }
}

TEST_CASE("linear_s8 refuses wrong shapes") {
  const float scale = 1;
  const auto scaling = requantization::fp32(view<const float, extents<1>>(&scale));
  const auto matrix = [](const shape& sizes) { return test_tensor(dtype::i8, dense(sizes)); };
  CHECK_REFUSED(linear_s8::create(matrix({3, 4, 1}), no_bias, scaling, {}), rank_mismatch, "weights");

  const linear_s8 linear = must(linear_s8::create(matrix({3, 4}), no_bias, scaling, {}));
  const test_tensor y = matrix({2, 3});
  CHECK_REFUSED(linear.run(matrix({2, 5}), y), shape_mismatch, "input: wrong size (axis 1, expected 4, got 5)");
  CHECK_REFUSED(linear.run(matrix({1, 4}), y), shape_mismatch, "output: wrong size (axis 0, expected 1, got 2)");
  CHECK_REFUSED(linear.run(matrix({2, 4}), matrix({2, 4})), shape_mismatch,
                "output: wrong size (axis 1, expected 3, got 4)");
  CHECK_REFUSED(linear.run(matrix({2, 4}), y, scratch{}), short_buffer, "scratch");
  CHECK(y.untouched());
}

TEST_CASE("avg_pool2d_s8 is exact in any layout") {
  random_source random(9);
  thread_pool threads(2);
  for (int trial = 0; trial < 400; ++trial) {
    pool2d_params params;
    params.kernel = {random.between(1, 5), random.between(1, 5)};
    params.stride = {random.between(1, 3), random.between(1, 3)};
    const auto pad = [&](index_t kernel) { return random.between(0, kernel - 1); };
    params.padding = {pad(params.kernel.height), pad(params.kernel.width), pad(params.kernel.height),
                      pad(params.kernel.width)};
    if (random.one_in(3)) params.clamp = {-20, 30};
    const shape sizes{random.between(0, 2), random.between(0, 40), random.between(5, 9), random.between(5, 9)};
    const test_tensor x(dtype::i8, random.one_in(2) ? dense(sizes, {0, 2, 3, 1}) : random_layout(random, sizes, true));
    x.fill_with_noise(random);

    const avg_pool2d_s8 pool = must(avg_pool2d_s8::create(params));
    const dims out = must(pool.output_sizes(x.view().sizes()));
    const test_tensor y(dtype::i8, random_layout(random, {out.begin(), out.end()}));
    must(pool.run(x, y, trial % 8 == 0 ? executor(threads) : executor()));
    REQUIRE((y.values<std::int8_t>() == plain_average(x.values<std::int8_t>(), sizes, out, params)));
    REQUIRE(y.gaps_untouched());
  }
}

TEST_CASE("avg_pool2d_s8 refuses empty windows and wrong shapes") {
  const auto create = [](size2d kernel, padding2d padding) {
    return avg_pool2d_s8::create({kernel, {1, 1}, padding, {-128, 127}});
  };
  CHECK_REFUSED(create({2, 2}, {0, 0, 0, 2}), invalid_argument, "padding: must be smaller than the kernel");
  CHECK_REFUSED(create({0, 2}, {}), invalid_argument, "kernel size");
  CHECK_REFUSED(create({4096, 4096}, {}), unsupported, "too many values");

  const avg_pool2d_s8 pool = must(create({2, 2}, {1, 1, 1, 1}));
  const test_tensor y(dtype::i8, dense({1, 1, 3, 3}));
  CHECK_REFUSED(pool.run(test_tensor(dtype::i8, dense({1, 2, 2, 2})), y), shape_mismatch, "output");
  CHECK_REFUSED(pool.run(test_tensor(dtype::i8, dense({1, 1, 0, 2})), y), shape_mismatch, "nothing to pool");
  CHECK_REFUSED(pool.run(test_tensor(dtype::u8, dense({1, 1, 2, 2})), y), dtype_mismatch, "input");
  CHECK_REFUSED(avg_pool2d_s8().run(y, y), invalid_argument, "never created");
  CHECK(y.untouched());
}

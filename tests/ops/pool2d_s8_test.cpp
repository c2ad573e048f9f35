#include <tenlay/ops/pool2d_s8.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// PyTorch's formula.
std::int64_t plain_size(std::int64_t size, index_t kernel, index_t stride, index_t before, index_t after, bool ceil) {
  const std::int64_t count = (size + before + after - kernel + (ceil ? stride - 1 : 0)) / stride + 1;
  return ceil && (count - 1) * stride >= size + before ? count - 1 : count;
}

shape plain_sizes(const shape& in, const pool2d_params& p) {
  return {in[0], in[1],
          plain_size(in[2], p.kernel.height, p.stride.height, p.padding.top, p.padding.bottom, p.ceil_mode),
          plain_size(in[3], p.kernel.width, p.stride.width, p.padding.left, p.padding.right, p.ceil_mode)};
}

int8s plain_pool(bool average, const int8s& input, const shape& in, const pool2d_params& params) {
  const shape out = plain_sizes(in, params);
  int8s pooled;
  for (std::int64_t i = 0; i < out[0] * out[1] * out[2] * out[3]; ++i) {
    std::vector<double> values;
    for (std::int64_t tap = 0; tap < params.kernel.height * params.kernel.width; ++tap) {
      const std::int64_t y =
          i / out[3] % out[2] * params.stride.height - params.padding.top + tap / params.kernel.width;
      const std::int64_t x = i % out[3] * params.stride.width - params.padding.left + tap % params.kernel.width;
      if (y >= 0 && y < in[2] && x >= 0 && x < in[3]) {
        values.push_back(input[static_cast<std::size_t>((i / out[3] / out[2] * in[2] + y) * in[3] + x)]);
      } else if (average && params.count_padding && y < in[2] + params.padding.bottom &&
                 x < in[3] + params.padding.right) {
        values.push_back(params.zero_point);
      }
    }
    const double value = average
                             ? std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size())
                             : *std::max_element(values.begin(), values.end());
    pooled.push_back(
        static_cast<std::int8_t>(std::clamp<double>(std::round(value), params.clamp.low, params.clamp.high)));
  }
  return pooled;
}

template <class Pool>
void check_pool(const test_tensor& x, const pool2d_params& params, random_source& random,
                const executor& threads = {}) {
  const shape sizes = as_shape(x.view().sizes());
  const int8s expected = plain_pool(std::is_same_v<Pool, avg_pool2d_s8>, x.values<std::int8_t>(), sizes, params);
  for_each_tier(family::pool, [&](const tier& /*current*/) {
    const test_tensor y(dtype::i8, likely_image_layout(random, plain_sizes(sizes, params)));
    must(must(Pool::create(params)).run(x, y, threads));
    REQUIRE((y.values<std::int8_t>() == expected));
    REQUIRE(y.gaps_untouched());
  });
}

pool2d_params random_pool_params(random_source& random, int largest_kernel) {
  pool2d_params params;
  params.kernel = {random.between(1, largest_kernel), random.between(1, largest_kernel)};
  params.stride = {random.between(1, 4), random.between(1, 4)};
  const auto pad = [&](index_t kernel) { return random.between(0, kernel - 1); };
  params.padding = {pad(params.kernel.height), pad(params.kernel.width), pad(params.kernel.height),
                    pad(params.kernel.width)};
  if (random.one_in(3)) params.clamp = {-20, 30};
  params.ceil_mode = random.one_in(2);
  params.count_padding = random.one_in(2);
  params.zero_point = random.between(-128, 127);
  return params;
}

}  // namespace

TEST_CASE("int8 pools are exact in any layout") {
  random_source random(9);
  for (int trial = 0; trial < 300; ++trial) {
    INFO("trial " << trial);
    const bool large = trial % 15 == 0;  // Past one tile.
    const pool2d_params params = random_pool_params(random, large ? 20 : 5);
    const shape sizes =
        large ? shape{1, random.between(1, 3), random.between(20, 24), random.between(20, 90)}
              : shape{random.between(0, 2), random.between(0, 70), random.between(5, 9), random.between(5, 9)};
    const test_tensor x(dtype::i8, likely_image_layout(random, sizes, true));
    x.fill_with_noise(random);
    check_pool<avg_pool2d_s8>(x, params, random);
    check_pool<max_pool2d_s8>(x, params, random);
  }
}

TEST_CASE("a large pool is shared among threads") {
  random_source random(10);
  thread_pool threads(2);
  const test_tensor x(dtype::i8, dense({1, 40, 130, 300}));
  x.fill_with_noise(random);
  check_pool<max_pool2d_s8>(x, {{2, 3}, {4, 4}, {1, 1, 1, 1}}, random, threads);
  CHECK(threads.tasks_run() > 1);
}

TEST_CASE("an average rounds rightly beside a tie, whatever the divisor") {
  random_source random(11);
  for (const index_t count : {2, 6, 49, 255, 256, 258, 16382, 16383, 16384, 16386, 40002}) {
    // Each channel's sum is a half step, or one to either side, above a whole mean.
    const shape sizes{1, 36, 1, count};
    int8s values;
    for (const int mean : {-128, -127, -100, -65, -2, -1, 0, 1, 63, 99, 125, 126}) {
      for (const index_t raised : {count / 2 - 1, count / 2, count / 2 + 1}) {
        for (index_t i = 0; i < count; ++i) values.push_back(static_cast<std::int8_t>(mean + (i < raised ? 1 : 0)));
      }
    }
    check_pool<avg_pool2d_s8>(test_tensor::of(dense(sizes, {0, 2, 3, 1}), values), {{1, count}}, random);
  }
}

TEST_CASE("the global average goes to an image or to a matrix") {
  const test_tensor x = test_tensor::of(dense({1, 2, 2, 2}), int8s{1, 2, 3, 4, -1, -2, -3, -4});
  for (const shape& sizes : {shape{1, 2, 1, 1}, shape{1, 2}}) {
    const test_tensor y(dtype::i8, dense(sizes));
    must(global_avg_pool2d_s8(x, y));
    CHECK(y.values<std::int8_t>() == int8s{3, -3});
  }
  const test_tensor y(dtype::i8, dense({1, 3}));
  CHECK_REFUSED(global_avg_pool2d_s8(x, y), shape_mismatch, "output: wrong size (axis 1, expected 2, got 3)");
  CHECK_REFUSED(global_avg_pool2d_s8(test_tensor(dtype::i8, dense({1, 3, 0, 2})), y), shape_mismatch,
                "nothing to pool");
  CHECK(y.untouched());
}

TEST_CASE("pools refuse empty windows and wrong shapes") {
  const auto create = [](size2d kernel, padding2d padding) { return avg_pool2d_s8::create({kernel, {1, 1}, padding}); };
  CHECK_REFUSED(create({2, 2}, {0, 0, 0, 2}), invalid_argument, "padding: must be smaller than the kernel");
  CHECK_REFUSED(create({0, 2}, {}), invalid_argument, "kernel size");
  CHECK_REFUSED(create({4096, 4096}, {}), unsupported, "too many values");

  const avg_pool2d_s8 pool = must(create({2, 2}, {1, 1, 1, 1}));
  const test_tensor y(dtype::i8, dense({1, 1, 3, 3}));
  CHECK_REFUSED(pool.run(test_tensor(dtype::i8, dense({1, 2, 2, 2})), y), shape_mismatch, "output");
  CHECK_REFUSED(pool.run(test_tensor(dtype::i8, dense({1, 1, 0, 2})), y), shape_mismatch, "nothing to pool");
  CHECK_REFUSED(pool.run(test_tensor(dtype::u8, dense({1, 1, 2, 2})), y), dtype_mismatch, "input");
  CHECK_REFUSED(must(max_pool2d_s8::create({})).run(y, y), overlap, "output");
  CHECK_REFUSED(max_pool2d_s8().run(y, y), invalid_argument, "never created");
  CHECK(y.untouched());
}

TEST_CASE("an average's ties can go upward, as those of uint8 values do") {
  int8s values(80);
  int8s expected;
  for (std::size_t c = 0; c < 40; ++c) {
    values[2 * c] = static_cast<std::int8_t>(static_cast<int>(c) - 20);
    expected.push_back(static_cast<std::int8_t>((values[2 * c] + 257) / 2 - 128));
  }
  pool2d_params params{{1, 2}};
  params.ties_upward = true;
  for_each_tier(family::pool, [&](const tier& /*current*/) {
    const test_tensor y(dtype::i8, dense({1, 40, 1, 1}));
    must(must(avg_pool2d_s8::create(params)).run(test_tensor::of(dense({1, 40, 1, 2}, {0, 2, 3, 1}), values), y));
    CHECK(y.values<std::int8_t>() == expected);
  });
}

#include <tenlay/layout/any_algebra.hpp>
#include <tenlay/ops/softmax_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// The farthest that an output lies from the real softmax, in steps of the output.
double largest_error(const int8s& input, const int8s& output, const shape& sizes, int axis, double scale) {
  const auto length = static_cast<std::size_t>(sizes[static_cast<std::size_t>(axis)]);
  const std::size_t step = count_of({sizes.begin() + axis + 1, sizes.end()});
  double error = 0;
  for (std::size_t first = 0; first < input.size(); ++first) {
    if (first / step % length != 0) continue;
    const std::size_t end = first + length * step;
    std::int8_t largest = -128;
    for (std::size_t i = first; i < end; i += step) largest = std::max(largest, input[i]);
    double sum = 0;
    for (std::size_t i = first; i < end; i += step) sum += std::exp(scale * (input[i] - largest));
    for (std::size_t i = first; i < end; i += step) {
      const double real = std::min(256 * std::exp(scale * (input[i] - largest)) / sum - 128, 127.0);
      error = std::max(error, std::abs(output[i] - real));
    }
  }
  return error;
}

}  // namespace

TEST_CASE("softmax_s8 rounds the real result, along any axis and in any layout") {
  random_source random(15);
  for (int trial = 0; trial < 300; ++trial) {
    shape sizes(static_cast<std::size_t>(random.between(1, 4)));
    for (std::int64_t& size : sizes) size = random.between(random.one_in(20) ? 0 : 1, 12);
    const int rank = static_cast<int>(sizes.size());
    const int axis = random.between(0, rank - 1);
    const double scale = std::ldexp(random.between(1000, 1999) / 1000.0, random.between(-12, 6));
    const test_tensor x(dtype::i8, random_layout(random, sizes));
    x.fill_with_noise(random);
    const int8s input = x.values<std::int8_t>();
    const test_tensor separate(dtype::i8, random_layout(random, sizes));
    const test_tensor& y = random.one_in(3) ? x : separate;
    must(must(softmax_s8::create({scale, random.one_in(2) ? axis : axis - rank})).run(x, y));
    REQUIRE(largest_error(input, y.values<std::int8_t>(), sizes, axis, scale) < 0.501);
    REQUIRE(separate.gaps_untouched());
  }
}

TEST_CASE("softmax_s8 is within 1 on long lines of tiny weights") {
  const shape sizes{2, 1 << 20};
  int8s input(count_of(sizes), -128);
  input.front() = input.back() = 127;
  const test_tensor x = test_tensor::of(dense(sizes), input);
  const test_tensor y(dtype::i8, dense(sizes));
  thread_pool threads(2);
  for (const double scale : {0.05, 0.0843}) {  // With the second, each weight is just under half the table's unit.
    must(must(softmax_s8::create({scale})).run(x, y, threads));
    CHECK(largest_error(input, y.values<std::int8_t>(), sizes, 1, scale) <= 1);
  }
  CHECK(threads.tasks_run() > 1);
}

TEST_CASE("TensorFlow Lite's softmax is near the real one at any scale, and goes on past a sum of 512") {
  random_source random(16);
  for (int trial = 0; trial < 200; ++trial) {
    const shape sizes{2, random.pick({1, 2, 10, 500, 600, 5000})};
    const double scale = std::ldexp(random.between(1000, 1999) / 1000.0, random.between(-30, 8));
    const test_tensor x(dtype::i8, dense(sizes));
    const test_tensor y(dtype::i8, dense(sizes));
    x.fill_with_noise(random);
    must(must(softmax_s8::create({scale, -1, softmax_rule::tflite})).run(x, y));
    REQUIRE(largest_error(x.values<std::int8_t>(), y.values<std::int8_t>(), sizes, 1, scale) < 0.6);
  }
}

TEST_CASE("softmax_s8 refuses bad scales, axes and lengths") {
  CHECK_REFUSED(softmax_s8::create({-1}), invalid_argument, "input_scale");
  const test_tensor x(dtype::i8, dense({2, 2}));
  const softmax_s8 softmax = must(softmax_s8::create({}));
  CHECK_REFUSED(must(softmax_s8::create({1, 2})).run(x, x), out_of_range, "no such axis");
  CHECK_REFUSED(softmax.run(test_tensor(dtype::i8, dense({2, 3})), x), shape_mismatch, "output");
  CHECK_REFUSED(softmax.run(must(flip(x.view(), 0)), x), overlap, "output");
  CHECK_REFUSED(softmax_s8().run(x, x), invalid_argument, "never created");
  const any_view endless(detail::unchecked, x.view().data(), dtype::i8, {(1 << 22) + 1}, {0});
  CHECK_REFUSED(softmax.run(endless, endless), unsupported, "too many values");
  CHECK(x.untouched());
}

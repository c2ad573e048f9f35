#include <tenlay/ops/layer_norm_s8.hpp>
#include <tenlay/ops/softmax_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

using real_line = std::vector<double>;

/// Checks each row against real_steps(row), and that every tier and layout gives the same bytes.
template <class Run, class Real>
void check_rows(family kind, random_source& random, std::int64_t length, double tolerance, const Run& run,
                const Real& real_steps) {
  const shape sizes{random.between(1, 5), length};
  const int8s values = random_int8s(random, count_of(sizes));
  int8s first;
  for_each_tier(kind, [&](const tier& /*current*/) {
    for (const bool is_dense : {true, false}) {
      const test_tensor y(dtype::i8, is_dense ? dense(sizes) : random_layout(random, sizes));
      must(run(test_tensor::of(is_dense ? dense(sizes) : random_layout(random, sizes), values), y));
      REQUIRE(y.gaps_untouched());
      if (first.empty()) first = y.values<std::int8_t>();
      REQUIRE((y.values<std::int8_t>() == first));
    }
  });
  double worst = 0;
  auto found = first.begin();
  for (auto row = values.begin(); row != values.end(); row += static_cast<std::ptrdiff_t>(length)) {
    for (const double steps : real_steps(real_line(row, row + static_cast<std::ptrdiff_t>(length))))
      worst = std::max(worst, std::abs(*found++ - std::clamp(steps, -128.0, 127.0)));
  }
  CAPTURE(length);
  CHECK(worst <= tolerance);
}

real_line log_shares(real_line row, double scale) {
  const double largest = *std::max_element(row.begin(), row.end());
  double sum = 0;
  for (double& value : row) sum += std::exp(value = scale * (value - largest));
  for (double& value : row) value -= std::log(sum);
  return row;
}

}  // namespace

TEST_CASE("softmaxes and their logarithm follow the real result, alike on every tier") {
  random_source random(22);
  for (const int length : {1, 2, 7, 8, 19, 64, 197, 500, 5000}) {
    const double scale = length == 5000 ? 1e-4 : random.pick({0.004, 0.05, 0.3, 9.0});
    const auto log_softmax = [&](const test_tensor& x, const test_tensor& y) {
      return must(log_softmax_s8::create({scale})).run(x, y);
    };
    check_rows(family::softmax, random, length, 0.51, log_softmax, [&](real_line row) {
      for (double& value : row = log_shares(row, scale)) value = 16 * value + 127;
      return row;
    });
    for (const softmax_params params : {softmax_params{scale, 1, softmax_rule::tflite},
                                        softmax_params{scale, 1, softmax_rule::nearest, length < 50 ? 8 : 13}}) {
      const auto softmax = [&](const test_tensor& x, const test_tensor& y) {
        return must(softmax_s8::create(params)).run(x, y);
      };
      check_rows(family::softmax, random, length, 0.51, softmax, [&](real_line row) {
        for (double& value : row = log_shares(row, scale))
          value = std::ldexp(std::exp(value), params.output_bits) - 128;
        return row;
      });
    }
  }
  CHECK_REFUSED(softmax_s8::create({1, 0, softmax_rule::tflite, 9}), invalid_argument, "output_bits");
}

TEST_CASE("layer_norm_s8 follows the real result, alike on every tier") {
  random_source random(23);
  for (const int length : {1, 2, 7, 16, 19, 96, 771, 17000}) {
    const layer_norm_params params{random.pick({1e-4, 0.05, 1e20}), 0.03, random.between(-30, 30),
                                   random.pick({0.0, 1e-5})};
    floats gains(static_cast<std::size_t>(length), 1);
    floats offsets(gains.size(), 0);
    const bool is_affine = length != 16;
    for (std::size_t i = 0; is_affine && i < gains.size(); ++i) {
      gains[i] = static_cast<float>(random.between(-300, 300)) / (i == 5 ? 1e-9F : 100);
      offsets[i] = static_cast<float>(random.between(-100, 100)) / 100;
    }
    const auto run = [&](const test_tensor& x, const test_tensor& y) {
      const layer_norm_s8 norm = must(layer_norm_s8::create(params));
      return is_affine ? norm.run(x, test_tensor::vector(gains), test_tensor::vector(offsets), y) : norm.run(x, y);
    };
    check_rows(family::layer_norm, random, length, 0.51, run, [&](real_line row) {
      double mean = 0;
      double variance = params.epsilon + 1e-300;
      for (const double value : row) mean += value / length;
      for (double& value : row) variance += std::pow(value = (value - mean) * params.input_scale, 2) / length;
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = (row[i] / std::sqrt(variance) * static_cast<double>(gains[i]) + static_cast<double>(offsets[i])) /
                     params.output_scale +
                 params.output_zero_point;
      return row;
    });
  }
  CHECK_REFUSED(layer_norm_s8::create({1, 1, 0, -1}), invalid_argument, "epsilon");
  const test_tensor x(dtype::i8, dense({2, 3}));
  CHECK_REFUSED(must(layer_norm_s8::create({})).run(x, test_tensor::vector(floats{1, 1}), no_tensor, x), shape_mismatch,
                "gains");
}

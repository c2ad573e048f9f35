#include <tenlay/ops/resize_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// In input pixels, within the image.
double position_of(const resize_params& params, std::int64_t output, std::int64_t inputs, std::int64_t outputs) {
  const std::int64_t ends = params.sampling == sampling::corners && outputs > 1 ? 1 : 0;
  const double step = static_cast<double>(inputs - ends) / static_cast<double>(outputs - ends);
  const double half = params.sampling == sampling::centers ? 0.5 : 0;
  const auto place = static_cast<double>(output);
  double position = std::round((place + half) * step * 1024) / 1024 - half;
  if (params.rule == resize_rule::tflite) position = std::floor((place + half) * std::round(step * 1024)) / 1024 - half;
  if (params.mode == interpolation::nearest) {
    const volatile float product = static_cast<float>(place + half) * static_cast<float>(step);
    position = static_cast<double>(params.sampling == sampling::corners ? std::round(product) : std::floor(product));
  }
  return std::clamp(position, 0.0, static_cast<double>(inputs - 1));
}

int8s plainly_resized(const resize_params& params, const shape& in, const int8s& values) {
  int8s results;
  for (std::int64_t plane = 0; plane < in[0] * in[1]; ++plane) {
    const auto at = [&](double y, double x) {
      return values[static_cast<std::size_t>((plane * in[2] + std::llround(y)) * in[3] + std::llround(x))];
    };
    for (std::int64_t i = 0; i < params.output.height * params.output.width; ++i) {
      const double y = position_of(params, i / params.output.width, in[2], params.output.height);
      const double x = position_of(params, i % params.output.width, in[3], params.output.width);
      const auto along = [&](double row) {
        return at(row, std::floor(x)) + (x - std::floor(x)) * (at(row, std::ceil(x)) - at(row, std::floor(x)));
      };
      const double blend = along(std::floor(y)) + (y - std::floor(y)) * (along(std::ceil(y)) - along(std::floor(y)));
      results.push_back(
          static_cast<std::int8_t>(params.rule == resize_rule::tflite ? std::round(blend) : std::floor(blend + 0.5)));
    }
  }
  return results;
}

}  // namespace

TEST_CASE("resize_s8 matches plain loops, up and down, under each convention and in any layouts") {
  random_source random(24);
  for (int trial = 0; trial < 60; ++trial) {
    const bool is_deep = trial % 20 == 3;
    const shape in{random.between(1, 2), is_deep ? 1030 : random.pick({1, 3, 21, 40}),
                   random.between(1, is_deep ? 2 : 9), random.between(1, is_deep ? 2 : 9)};
    const size2d out{random.between(1, is_deep ? 2 : 8), is_deep     ? 3
                                                         : in[1] < 5 ? random.between(1, 300)
                                                                     : random.between(1, 30)};
    const resize_params params{out, static_cast<interpolation>(trial % 2), static_cast<sampling>(trial % 3),
                               static_cast<resize_rule>(trial / 6 % 2)};
    const int8s values = random_int8s(random, count_of(in));
    const int8s expected = plainly_resized(params, in, values);
    CAPTURE(trial);
    for_each_tier(family::resize, [&](const tier& /*current*/) {
      const test_tensor y(dtype::i8, likely_image_layout(random, {in[0], in[1], out.height, out.width}));
      must(must(resize_s8::create(params)).run(test_tensor::of(likely_image_layout(random, in), values), y));
      REQUIRE((y.values<std::int8_t>() == expected));
      REQUIRE(y.gaps_untouched());
    });
  }
}

TEST_CASE("resize_s8 takes a step of its own, and refuses an empty side") {
  const test_tensor y(dtype::i8, dense({1, 1, 1, 4}));
  const resize_s8 stepped =
      must(resize_s8::create({{1, 4}, interpolation::bilinear, sampling::origins, resize_rule::nearest, 0, 0.25F}));
  must(stepped.run(test_tensor::of(dense({1, 1, 1, 2}), int8s{-2, 0}), y));
  CHECK(y.values<std::int8_t>() == int8s{-2, -1, -1, 0});
  CHECK_REFUSED(resize_s8::create({{0, 4}}), invalid_argument, "output");
  CHECK_REFUSED(stepped.output_sizes({1, 1, 0, 2}), invalid_argument, "input");
}

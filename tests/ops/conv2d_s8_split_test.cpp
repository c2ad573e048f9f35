// Bell-shaped weights, as training leaves them, which kernels without VNNI multiply as bytes and then correct.
#include <tenlay/ops/conv2d_s8.hpp>

#include <algorithm>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"
#include "tests/support/watched.hpp"

using namespace testing;

namespace {

/// Within `spread` of the zero point, but for a few at the ends of int8.
void make_bell_shaped(conv_case& conv, int spread, random_source& random) {
  for (std::int8_t& weight : conv.weights) {
    const int usual = conv.params.weight_zero_point + random.between(0, spread) - random.between(0, spread);
    weight = static_cast<std::int8_t>(random.one_in(60) ? random.pick({-128, 127}) : std::clamp(usual, -128, 127));
  }
  conv.weights_in_place = false;
}

conv_case deep_window(random_source& random) {
  const tenlay::index_t groups = random.pick({1, 1, 2});
  const int height = random.pick({1, 1, 2, 3});
  const int width = random.pick({1, 1, 2, 7});
  const int inputs = random.between(130, 300) / (height * width) + 1;
  conv_case conv{{1, groups * inputs, 2 * height + random.between(0, 5), 2 * width + random.between(0, 9)},
                 {groups * random.between(5, 50), inputs, height, width},
                 {},
                 {}};
  conv.params = {
      {random.between(1, 2), 1}, {random.between(1, 2), random.between(1, 2)}, {1, 0, 0, random.between(0, 2)}, groups};
  return conv;
}

long split_calls() { return calls_by_name()["split_s8_avx2"]; }

bool can_split() { return tenlay::cpu_has(tenlay::isa::avx2); }

}  // namespace

TEST_CASE("bell-shaped weights are exact for random windows, zero points and rules") {
  random_source random(61);
  int split = 0;
  for (int trial = 0; trial < 60; ++trial) {
    conv_case conv = deep_window(random);
    randomize_values(conv, random);
    conv.params.weight_zero_point = random.pick({0, 0, random.between(-60, 60)});
    make_bell_shaped(conv, random.between(10, 70), random);
    if (random.one_in(5)) conv.bias.assign(static_cast<std::size_t>(conv.weight_sizes[0]), 0), conv.bias[2] = INT32_MAX;
    if (trial % 6 == 0) conv.rule = tenlay::rounding::single_rounding_away;  // Every channel is then wide.
    const long before = split_calls();
    check_on_every_kernel(conv, conv.expected());
    split += split_calls() > before ? 1 : 0;
  }
  CHECK((split > 30) == can_split());
}

TEST_CASE("no input saturates a lane of bell-shaped weights, or wraps it") {
  random_source random(62);
  constexpr int depth = 256;
  constexpr int channels = 16;
  for (const int zero_point : {0, -50, 40}) {
    // Each pixel is the worst case for one channel, whose bias then leaves 0.
    for (const int side : {1, -1}) {
      conv_case conv{{1, depth, 1, channels},
                     {channels, depth, 1, 1},
                     int8s(count_of({depth, channels})),
                     int8s(count_of({depth, channels}))};
      conv.params.weight_zero_point = zero_point;
      conv.params.input_zero_point = -128;
      make_bell_shaped(conv, 60, random);
      conv.bias.resize(channels);
      for (std::size_t i = 0; i < conv.weights.size(); ++i) {
        const int weight = conv.weights[i] - zero_point;
        conv.input[i % depth * channels + i / depth] = static_cast<std::int8_t>(side * weight > 0 ? 127 : -128);
        conv.bias[i / depth] -= side * weight > 0 ? 255 * weight : 0;
      }
      const int8s expected = conv.expected();
      for (std::size_t c = 0; c < channels; ++c) REQUIRE(expected[c * (channels + 1)] == 0);
      const long before = split_calls();
      check_on_every_kernel(conv, expected);
      CHECK((split_calls() > before) == can_split());
    }
  }
}

TEST_CASE("bell-shaped weights are exact for every count of pixels, and across tiles and threads") {
  random_source random(63);
  thread_pool pool(3);
  for (const int pixels : {1, 2, 3, 5, 8, 9, 13, 16, 17, 26, 49, 131, 700}) {
    conv_case conv{{1, 200, 1, pixels}, {40, 200, 1, 1}, {}, {}};
    randomize_values(conv, random);
    make_bell_shaped(conv, 50, random);
    check_on_every_kernel(conv, conv.expected(), pool);
  }
}

TEST_CASE("weights that would need too many corrections are not split, and either kind can be saved") {
  random_source random(64);
  for (const bool bell_shaped : {true, false}) {
    conv_case conv{{1, 256, 3, 3}, {32, 256, 1, 1}, {}, {}};
    randomize_values(conv, random);
    if (bell_shaped) make_bell_shaped(conv, 50, random);
    conv.rule = tenlay::rounding::fp32;
    conv.bias.clear();
    const test_tensor scales = test_tensor::vector(conv.scales);
    for_each_tier(family::conv, [&](const tier& current) {
      const auto made =
          must(tenlay::conv2d_s8::create(test_tensor::of(dense(conv.weight_sizes), conv.weights), tenlay::no_bias,
                                         tenlay::requantization::fp32(scales), conv.params));
      const auto mapped = must(tenlay::conv2d_s8::from_packed(made.packed()));
      CHECK((mapped.kernel_name() == "split_s8_avx2") == (bell_shaped && current.isa == tenlay::isa::avx2));
      const test_tensor y(tenlay::dtype::i8, dense(conv.output_sizes()));
      must(mapped.run(test_tensor::of(dense(conv.input_sizes), conv.input), y));
      CHECK((y.values<std::int8_t>() == conv.expected()));
    });
  }
}

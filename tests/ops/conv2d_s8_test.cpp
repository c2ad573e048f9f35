// Convolutions against the oracle and against known answers, on every kernel.
#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"
#include "tests/support/watched.hpp"

using namespace testing;
using tenlay::rounding;

namespace {

conv_case random_geometry(random_source& random) {
  conv_case conv;
  tenlay::conv2d_params& params = conv.params;
  const bool depthwise = random.one_in(3);
  params.groups = depthwise ? random.between(2, 70) : random.pick({1, 1, 1, 2, 3, 6});
  const int group_inputs = depthwise ? 1 : random.pick({1, 3, random.between(1, 9), random.between(1, 70)});
  const int group_outputs =
      depthwise ? random.pick({1, 1, 1, 2, 3}) : random.pick({random.between(1, 17), random.between(1, 80)});
  const auto kernel = [&] { return random.pick({1, 1, 3, 3, random.between(1, 5)}); };
  conv.weight_sizes = {params.groups * group_outputs, group_inputs, kernel(), kernel()};
  params.stride = {random.pick({1, 1, 2, 3}), random.pick({1, 1, 2, 5})};
  params.dilation = {random.pick({1, 1, 1, 2, 7}), random.pick({1, 1, 1, 3, 9})};
  if (random.one_in(3)) {  // The windows that have methods of their own.
    conv.weight_sizes[2] = conv.weight_sizes[3] = depthwise ? random.pick({3, 5}) : 3;
    params.stride.width = depthwise ? random.between(1, 2) : 1;
    params.dilation.width = 1;
    if (!depthwise) params.stride.height = 1, params.dilation = {random.pick({1, 1, 2, 4}), random.pick({1, 1, 3})};
  }
  if (!random.one_in(4))
    params.padding = {random.between(0, 3), random.between(0, 3), random.between(0, 3), random.between(0, 3)};

  const auto size = [&](std::int64_t taps, std::int64_t dilation, std::int64_t padding) {
    return std::max<std::int64_t>((taps - 1) * dilation + 1 - padding, 0) + random.between(0, 7);
  };
  conv.input_sizes = {random.pick({1, 1, 1, 2}), params.groups * group_inputs,
                      size(conv.weight_sizes[2], params.dilation.height, params.padding.top + params.padding.bottom),
                      size(conv.weight_sizes[3], params.dilation.width, params.padding.left + params.padding.right)};
  return conv;
}

/// A 1x1 convolution whose sums are exactly `sums`, one channel for each.
conv_case with_sums(const std::vector<std::int32_t>& sums) {
  conv_case conv{{1, 1, 1, 1}, {static_cast<std::int64_t>(sums.size()), 1, 1, 1}, {0}, int8s(sums.size())};
  conv.bias = sums;
  return conv;
}

}  // namespace

TEST_CASE("conv2d_s8 is exact for random geometry, layouts and values") {
  random_source random(5);
  for (int trial = 0; trial < 500; ++trial) {
    conv_case conv = random_geometry(random);
    randomize_values(conv, random);
    check_on_every_kernel(conv, conv.expected());
  }
}

TEST_CASE("conv2d_s8 is exact across tiles, on any number of threads") {
  struct geometry {
    shape input, weights;
    int groups, stride, dilation, padding;
  };
  const geometry large[] = {
      {{1, 64, 40, 37}, {10, 64, 3, 3}, 1, 1, 1, 1},     // Tiles of rows.
      {{1, 700, 2, 150}, {5, 700, 1, 3}, 1, 1, 1, 1},    // Tiles of columns.
      {{1, 2, 3, 3}, {4200, 2, 2, 2}, 1, 1, 1, 0},       // Tiles of channels.
      {{2, 210, 21, 50}, {210, 1, 3, 3}, 210, 1, 1, 1},  // Depthwise tiles of all three.
      {{1, 210, 23, 41}, {210, 1, 3, 3}, 210, 2, 1, 1},
      {{1, 70, 9, 9}, {490, 1, 5, 5}, 70, 1, 1, 2},      // Tiles that start within a depth multiplier.
      {{1, 300, 20, 20}, {6, 300, 3, 3}, 1, 1, 18, 18},  // A window far larger than a tile.
      {{1, 40, 20, 33}, {40, 1, 3, 3}, 40, 1, 4, 4},     // Dilated windows that slide.
      {{1, 70, 30, 70}, {70, 1, 5, 5}, 70, 1, 30, 60},
      {{1, 16, 31, 150}, {16, 16, 3, 3}, 1, 1, 2, 1},  // Phases of patches.
      {{1, 48, 9, 9}, {48, 4, 3, 3}, 12, 1, 1, 1},     // Groups that share a register.
      {{1, 230, 14, 19}, {9, 230, 3, 3}, 1, 1, 1, 1},  // Small patches, in several batches.
      {{1, 3, 75, 75}, {32, 3, 7, 7}, 1, 2, 1, 3},
      {{1, 9, 5, 301}, {19, 9, 3, 3}, 1, 1, 1, 1},    // Rows of more patches than a tile holds.
      {{1, 20, 9, 301}, {20, 1, 5, 5}, 20, 2, 1, 2},  // Rows longer than one slide.
      {{1, 500, 4, 5}, {70, 500, 3, 3}, 1, 2, 1, 1},  // Weights in place that take several tiles.
  };
  random_source random(6);
  thread_pool pool(3);
  for (const geometry& next : large) {
    conv_case conv{next.input, next.weights, {}, {}};
    conv.params.groups = next.groups;
    conv.params.stride = {next.stride, next.stride};
    conv.params.dilation = {next.dilation, next.dilation};
    conv.params.padding = {next.padding, next.padding, next.padding, next.padding};
    randomize_values(conv, random);
    const int8s expected = conv.expected();
    for (const bool in_place : {false, true}) {
      conv.weights_in_place = in_place;
      check_on_every_kernel(conv, expected);
      check_on_every_kernel(conv, expected, pool);
    }
  }
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("conv2d_s8 is exact for every count of pixels by a full panel") {
  random_source random(15);
  for (int pixels = 1; pixels <= 31; ++pixels) {
    conv_case conv{{1, 5, 1, pixels}, {64, 5, 1, 1}, {}, {}};
    randomize_values(conv, random);
    check_on_every_kernel(conv, conv.expected());
  }
}

TEST_CASE("dense and depthwise layers are exact under each rule, with a ReLU or not, for weights of 8 and 9 bits") {
  random_source random(21);
  for (const shape& weights : {shape{32, 32, 2, 2}, {32, 32, 3, 3}, {32, 1, 2, 2}, {32, 1, 3, 3}, {32, 1, 5, 5}}) {
    for (int variant = 0; variant < 3 * 2 * 2; ++variant) {
      conv_case conv{{1, 32, 8, 8}, weights, {}, {}};
      conv.params.groups = weights[1] == 1 ? 32 : 1;
      randomize_values(conv, random);
      conv.rule = static_cast<rounding>(variant / 4);
      conv.params.output_zero_point = -20;
      conv.params.clamp = {variant / 2 % 2 == 0 ? -128 : -20, 127};
      conv.params.weight_zero_point = variant % 2 * 9;
      check_on_every_kernel(conv, conv.expected());
    }
  }
}

TEST_CASE("requantizing is exact at ties and at the ends of every range") {
  random_source random(7);
  for (int trial = 0; trial < 900; ++trial) {
    conv_case conv = with_sums(std::vector<std::int32_t>(37));
    conv.rule = static_cast<rounding>(trial % 3);
    conv.params.output_zero_point = random.between(-128, 127);
    conv.multipliers.clear();
    conv.shifts.clear();
    conv.scales.clear();
    // One wide channel takes its whole panel to another scaler, so most trials have none.
    const bool anything = random.one_in(4);
    for (std::int32_t& sum : conv.bias) {
      const int multiplier =
          random.pick<int>({1 << 30, 1 << 30, INT32_MAX, random.between(0, INT32_MAX), random.between(0, 9)});
      const int shift = random.between(-31, anything ? 30 : 20);
      const double largest = anything ? INT32_MAX : INT32_MAX >> (2 + std::max(shift, 0));
      const double factor = std::ldexp(std::max(multiplier, 1), shift - 31);
      const double near_tie = (random.between(-260, 260) + 0.5) / factor + random.between(-2, 2);
      sum = static_cast<std::int32_t>(std::clamp(random.one_in(8) ? near_tie * 1e9 : near_tie, -largest, largest));
      conv.multipliers.push_back(multiplier);
      conv.shifts.push_back(shift);
      conv.scales.push_back(static_cast<float>(factor));
    }
    check_on_every_kernel(conv, conv.expected());
  }
}

TEST_CASE("double rounding under a ReLU is exact at ties, for every negative shift") {
  random_source random(19);
  for (int trial = 0; trial < 200; ++trial) {
    conv_case conv = with_sums(std::vector<std::int32_t>(70));
    if (trial % 2 == 1) conv.input.resize(70), conv.input_sizes[1] = conv.params.groups = 70;
    conv.params.clamp.low = conv.params.output_zero_point = random.pick({-128, random.between(-128, 100)});
    conv.multipliers.clear();
    conv.shifts.clear();
    for (std::int32_t& sum : conv.bias) {
      conv.multipliers.push_back(random.pick<int>({1 << 30, INT32_MAX, random.between(1 << 30, INT32_MAX), 9}));
      conv.shifts.push_back(random.between(-31, -1));
      const double factor = std::ldexp(conv.multipliers.back(), conv.shifts.back() - 31);
      const double near_tie = (random.between(-3, 260) + 0.5) / factor + random.between(-2, 2);
      sum = static_cast<std::int32_t>(std::clamp<double>(near_tie, -(INT32_MAX >> 2), INT32_MAX >> 2));
    }
    check_on_every_kernel(conv, conv.expected());
  }
}

TEST_CASE("a convolution wakes threads only if it is worth that, and then gives them equal shares") {
  random_source random(20);
  const auto tasks = [&](int side, int threads) {
    conv_case conv{{1, 64, side, side}, {128, 64, 1, 1}, {}, {}};
    randomize_values(conv, random);
    thread_pool pool(threads);
    CHECK(conv.computed(random, pool) == conv.expected());
    return pool.tasks_run();
  };
  if (tenlay::detail::small_core) return;
  CHECK(tasks(1, 2) == 0);
  for (const int threads : {2, 3, 4}) {
    const tenlay::index_t count = tasks(24, threads);
    CHECK((count > 0 && count % threads == 0));
  }
}

TEST_CASE("the three rounding rules differ where they should") {
  conv_case conv = with_sums({5, -6, 10, 1, -5, 6});
  conv.shifts = {-1};
  conv.scales = {0.25F};
  check_known(conv, {2, -2, 3, 1, -1, 2});
  conv.rule = rounding::single_rounding;
  check_known(conv, {1, -1, 3, 0, -1, 2});
  conv.rule = rounding::fp32;
  check_known(conv, {1, -2, 2, 0, -1, 2});
}

TEST_CASE("pairs of products do not saturate at 16 bits") {
  conv_case conv{{1, 2, 1, 1}, {2, 2, 1, 1}, {127, 127}, {127, 127, -128, -128}};
  conv.params.input_zero_point = -128;
  conv.bias = {-64770, 65280};
  check_known(conv, {0, 0});
}

TEST_CASE("the deepest sum that fits int32 is exact") {
  conv_case conv{{1, 65793, 1, 1}, {1, 65793, 1, 1}, int8s(65793, 127), int8s(65793, -128)};
  conv.params.input_zero_point = -128;
  conv.shifts = {-24};
  check_known(conv, {-64});
}

TEST_CASE("3x3 convolutions are exact at the greatest depth of Winograd's method, and past it") {
  for (const std::int64_t depth : {1827, 1828}) {
    conv_case conv{
        {1, depth, 4, 4}, {2, depth, 3, 3}, int8s(count_of({depth, 16}), 127), int8s(count_of({depth, 9}), -128)};
    conv.weights.resize(2 * conv.weights.size(), 127);
    conv.params.input_zero_point = -128;
    conv.weights_in_place = false;
    const auto inputs = static_cast<std::int32_t>(depth * 9 * 255);
    conv.bias = {inputs * 128 + 7, -inputs * 127 - 9};
    check_known(conv, {7, 7, 7, 7, -9, -9, -9, -9});
  }
}

TEST_CASE("the larger patches are exact at their greatest depth and past it, for either extreme of each sum") {
  for (const std::int64_t depth : {228, 229}) {
    for (const int zero_point : {-128, 127}) {
      const auto far = static_cast<std::int8_t>(-1 - zero_point);
      conv_case conv{
          {1, depth, 6, 6}, {2, depth, 3, 3}, int8s(count_of({depth, 36}), far), int8s(count_of({depth, 9}), -128)};
      conv.weights.resize(2 * conv.weights.size(), 127);
      conv.params.input_zero_point = zero_point;
      conv.weights_in_place = false;
      int8s answer(16, 7);
      answer.resize(32, -9);
      const auto inputs = static_cast<std::int32_t>(depth * 9 * (far - zero_point));
      conv.bias = {inputs * 128 + 7, -inputs * 127 - 9};
      check_known(conv, answer);
      std::fill(conv.input.begin(), conv.input.end(), zero_point);
      conv.bias = {7, -9};
      check_known(conv, answer);
    }
  }
}

TEST_CASE("a dense 3x3 convolution takes Winograd's method wherever a kernel has it") {
  random_source random(16);
  conv_case conv{{1, 8, 6, 6}, {16, 8, 3, 3}, {}, {}};
  randomize_values(conv, random);
  conv.rule = rounding::fp32;
  conv.weights_in_place = false;
  for_each_tier(family::conv, [&](const tier& current) {
    const bool has_it = current.isa == tenlay::isa::avx2 || current.isa == tenlay::isa::avx512 ||
                        current.isa == tenlay::isa::neon || current.isa == tenlay::isa::portable;
    const std::string name = "winograd_s8_" + std::string(name_of(current.isa));
    const long before = calls_by_name()[name];
    CHECK(conv.computed(random) == conv.expected());
    CHECK((calls_by_name()[name] > before) == has_it);
  });
}

TEST_CASE("padding holds the input zero point") {
  conv_case conv{{1, 1, 2, 2}, {1, 1, 3, 3}, {1, 2, 3, 4}, int8s(9, 1)};
  conv.params.input_zero_point = -128;
  conv.params.padding = {1, 1, 1, 1};
  conv.bias = {-522};
  check_known(conv, {0, 0, 0, 0});
}

TEST_CASE("padding has four sides") {
  conv_case conv{{1, 1, 5, 4}, {1, 1, 3, 3}, counting<std::int8_t>(20, 1), int8s(9, 1)};
  conv.params.stride = {2, 2};
  conv.params.padding = {1, 0, 1, 1};
  check_known(conv, {24, 22, 90, 69, 96, 70});
}

TEST_CASE("dilation reaches the dense and the depthwise path") {
  conv_case conv{{1, 1, 1, 8}, {1, 1, 1, 3}, counting<std::int8_t>(8, 1), {1, 2, 3}};
  conv.params.dilation = {1, 2};
  conv.params.padding = {0, 2, 0, 2};
  check_known(conv, {11, 16, 22, 28, 34, 40, 19, 22});

  conv.input_sizes[1] = conv.weight_sizes[0] = conv.params.groups = 2;
  conv.input.resize(16);
  conv.weights.resize(6);
  check_known(conv, {11, 16, 22, 28, 34, 40, 19, 22, 0, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE("with a depth multiplier, neighbouring outputs read the same input") {
  conv_case conv{{1, 2, 1, 1}, {4, 1, 1, 1}, {1, 10}, {1, 2, 3, 4}};
  conv.params.groups = 2;
  check_known(conv, {1, 2, 30, 40});
}

TEST_CASE("a grouped 1x1 convolution fits the scratch that it asks for") {
  conv_case conv{{1, 4, 1, 1}, {2, 2, 1, 1}, {1, 2, 3, 4}, {1, 1, 2, 2}};
  conv.params.groups = 2;
  check_known(conv, {3, 14});
}

TEST_CASE("nine values at the end of a page are read without a tenth") {
  check_known({{1, 9, 1, 1}, {1, 9, 1, 1}, counting<std::int8_t>(9, 1), int8s(9, 1)}, {45});
}

TEST_CASE("a convolution takes an empty batch, and a stride past the image") {
  check_known({{0, 1, 2, 2}, {1, 1, 1, 1}, {}, {1}}, {});
  conv_case conv{{1, 1, 2, 2}, {1, 1, 1, 1}, {7, 1, 1, 1}, {2}};
  conv.params.stride = {PTRDIFF_MAX, PTRDIFF_MAX};
  conv.params.dilation = {PTRDIFF_MAX, PTRDIFF_MAX};
  check_known(conv, {14});
}

// The constants that quantizers really write: huge biases, and factors that are zero, tiny or enormous.
#include <tenlay/ops/factors.hpp>

#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"
#include "tests/support/watched.hpp"

using namespace testing;
using tenlay::rounding;

namespace {

constexpr rounding every_rule[] = {rounding::double_rounding, rounding::single_rounding, rounding::fp32};

/// As a runtime would, from a model's scales.
void derive_factors(conv_case& conv, const floats& weight_scales) {
  const shape sizes{static_cast<std::int64_t>(weight_scales.size())};
  const test_tensor multipliers(tenlay::dtype::i32, dense(sizes));
  const test_tensor shifts(tenlay::dtype::i32, dense(sizes));
  const test_tensor scales(tenlay::dtype::f32, dense(sizes));
  must(tenlay::derive_fixed_point(1, test_tensor::vector(weight_scales), 1, multipliers, shifts));
  must(tenlay::derive_fp32(1, test_tensor::vector(weight_scales), 1, scales));
  conv.multipliers = multipliers.values<std::int32_t>();
  conv.shifts = shifts.values<std::int32_t>();
  conv.scales = scales.values<float>();
}

/// One for each method: windows, Winograd's, sliding, and depthwise windows.
conv_case one_method(int method, random_source& random) {
  const int channels = random.between(1, 75);
  if (method < 2) return {{1, 9, 5, 4}, {channels, 9, 1 + 2 * method, 1 + 2 * method}, {}, {}};
  conv_case conv{{1, channels, 5, 6}, {channels, 1, 3, method == 2 ? 3 : 2}, {}, {}};
  conv.params.groups = channels;
  conv.params.padding = {1, 1, 0, 0};
  return conv;
}

/// A bias and a factor that put a step of the output among the sums that the inputs give.
void make_wide(conv_case& conv, std::size_t channel, random_source& random) {
  const std::int64_t size = random.pick<std::int64_t>(
      {INT32_MAX, INT32_MAX - random.between(0, 40000), 1 << 30, 1 << 29, random.between(1 << 28, INT32_MAX)});
  const std::int64_t bias = random.one_in(2) ? size : -size - random.between(0, 1);
  const double factor = (random.between(0, 120) + 0.5) / (static_cast<double>(size) + random.between(-9999, 9999));
  int shift = 0;
  const auto multiplier = static_cast<std::int32_t>(std::ldexp(std::frexp(factor, &shift), 31));
  // Nothing makes a caller keep the multiplier's top bit set.
  const int lowered = std::max(-31 - shift, random.one_in(4) ? random.between(0, 30) : 0);
  conv.bias[channel] = static_cast<std::int32_t>(bias);
  conv.multipliers[channel] = multiplier >> lowered;
  conv.shifts[channel] = shift + lowered;
  conv.scales[channel] = static_cast<float>(factor);
}

void make_steep(conv_case& conv, std::size_t channel, random_source& random) {
  conv.multipliers[channel] = random.pick<std::int32_t>({0, 1, 1 << 30, random.between(0, INT32_MAX)});
  conv.shifts[channel] = random.between(0, 30);
  conv.scales[channel] = random.pick({0.0F, -0.0F, 1e-42F, 1.0F, 300.0F, 1e30F, 3e38F});
}

long calls_to_requantize() {
  long count = 0;
  for (const auto& [name, calls] : calls_by_name()) count += name.find(":requantize") == std::string::npos ? 0 : calls;
  return count;
}

}  // namespace

TEST_CASE("a pruned channel, or one with a tiny scale, gives the output's zero point") {
  conv_case conv{{1, 2, 1, 1}, {4, 2, 1, 1}, {100, -90}, {0, 0, 127, -127, 127, -127, 1, 1}};
  conv.params.output_zero_point = 7;
  derive_factors(conv, {0, 1e-12F, 1e-42F, 1});
  for (const rounding rule : every_rule) {
    conv.rule = rule;
    check_known(conv, {7, 7, 7, 17});
  }
}

TEST_CASE("a bias near the limit of int32 gives the true sum, even past that limit") {
  conv_case conv{{1, 27, 1, 1}, {2, 27, 1, 1}, int8s(27, 10), int8s(27, 40)};
  conv.weights.resize(54, -40);
  conv.params.input_zero_point = -128;
  conv.bias = {2147268920, -2147268920};
  for (const rounding rule : every_rule) {
    conv.rule = rule;
    conv.input.assign(27, 10);
    derive_factors(conv, {4e-8F});
    check_known(conv, {86, -86});
    // The sums are 2147544320 and its negative, and the step to 87 is just below them.
    conv.input.assign(27, 127);
    derive_factors(conv, {86.5F / 2147500000.0F});
    check_known(conv, {87, -87});
  }
}

TEST_CASE("wide channels are exact beside narrow ones, by every method") {
  random_source random(17);
  for (int trial = 0; trial < 240; ++trial) {
    conv_case conv = one_method(trial % 4, random);
    randomize_values(conv, random);
    const auto channels = static_cast<std::size_t>(conv.weight_sizes[0]);
    conv.bias.resize(channels);
    conv.multipliers.resize(channels, conv.multipliers[0]);
    conv.shifts.resize(channels, conv.shifts[0]);
    conv.scales.resize(channels, conv.scales[0]);
    const int rarity = random.pick({1, 3, 30});
    for (std::size_t c = 0; c < channels; ++c) {
      if (random.one_in(rarity)) (random.one_in(4) ? make_steep : make_wide)(conv, c, random);
    }
    check_on_every_kernel(conv, conv.expected());
  }
}

TEST_CASE("a channel that no input changes leaves its layer scaling in registers") {
  random_source random(18);
  conv_case conv{{1, 8, 4, 4}, {32, 8, 1, 1}, {}, {}};
  randomize_values(conv, random);
  conv.bias.assign(32, 0);
  conv.bias[3] = 1 << 30;
  conv.bias[20] = INT32_MIN;
  floats scales(32, 0.01F);
  scales[3] = 4e-8F;
  derive_factors(conv, scales);
  for_each_tier(family::conv, [&](const tier& current) {
    const long before = calls_to_requantize();
    CHECK(conv.computed(random) == conv.expected());
    if (current.isa != tenlay::isa::scalar) CHECK(calls_to_requantize() == before);
  });
}

#include "tests/support/conv_case.hpp"

#include <tenlay/ops/conv2d_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

namespace testing {
namespace {

using std::int64_t;
using tenlay::rounding;

template <class T>
T at(const std::vector<T>& values, int64_t position) {
  return values.at(values.size() == 1 ? 0 : static_cast<std::size_t>(position));
}

int64_t scaled(const conv_case& conv, int64_t channel, int64_t sum) {
  if (conv.rule == rounding::fp32)
    return static_cast<int64_t>(
        std::nearbyint(std::clamp(static_cast<float>(sum) * at(conv.scales, channel), -1e6F, 1e6F)));
  return plainly_scaled(sum, {at(conv.multipliers, channel), at(conv.shifts, channel)}, conv.rule);
}

int64_t sum_at(const conv_case& conv, int64_t n, int64_t o, int64_t y, int64_t x) {
  const shape& in = conv.input_sizes;
  const shape& w = conv.weight_sizes;
  const tenlay::conv2d_params& params = conv.params;
  const int64_t first_input = o / (w[0] / params.groups) * w[1];
  int64_t sum = conv.bias.empty() ? 0 : at(conv.bias, o);
  for (int64_t tap = 0; tap < w[2] * w[3]; ++tap) {
    const int64_t row = y * params.stride.height - params.padding.top + tap / w[3] * params.dilation.height;
    const int64_t column = x * params.stride.width - params.padding.left + tap % w[3] * params.dilation.width;
    if (row < 0 || row >= in[2] || column < 0 || column >= in[3]) continue;
    const std::int8_t* const pixel = conv.input.data() + ((n * in[1] + first_input) * in[2] + row) * in[3] + column;
    const std::int8_t* const filter = conv.weights.data() + o * w[1] * w[2] * w[3] + tap;
    for (int64_t i = 0; i < w[1]; ++i)
      sum += int64_t{pixel[i * in[2] * in[3]] - params.input_zero_point} *
             (filter[i * w[2] * w[3]] - params.weight_zero_point);
  }
  return sum;
}

template <class T>
test_tensor strided_vector(random_source& random, const std::vector<T>& values) {
  return test_tensor::of(random_layout(random, {static_cast<int64_t>(values.size())}), values);
}

}  // namespace

// In whole numbers, because on some targets no float holds these products.
int64_t plainly_scaled(int64_t value, tenlay::fixed_point_factor factor, rounding rule) {
  const auto ties_upward = [](int64_t number, int bits) {
    const int64_t unit = int64_t{1} << bits;
    const int64_t rest = number % unit + (number % unit < 0 ? unit : 0);
    return (number - rest) / unit + (2 * rest >= unit ? 1 : 0);
  };
  const int64_t product = value * factor.multiplier;
  if (rule == rounding::single_rounding_away)
    return (product < 0 ? -1 : 1) * ties_upward(std::abs(product), 31 - factor.shift);
  if (rule == rounding::single_rounding || factor.shift >= 0) return ties_upward(product, 31 - factor.shift);
  const int64_t high = ties_upward(product, 31);
  return high < 0 ? -ties_upward(-high, -factor.shift) : ties_upward(high, -factor.shift);
}

int64_t plainly_scaled(int64_t value, double factor, rounding rule) {
  int shift = 0;
  const auto multiplier = static_cast<std::int32_t>(std::round(std::ldexp(std::frexp(factor, &shift), 31)));
  return shift < -31 ? 0 : plainly_scaled(value, {multiplier, shift}, rule);
}

shape conv_case::output_sizes() const {
  const tenlay::padding2d& pad = params.padding;
  return {input_sizes[0], weight_sizes[0],
          (input_sizes[2] + pad.top + pad.bottom - params.dilation.height * (weight_sizes[2] - 1) - 1) /
                  params.stride.height +
              1,
          (input_sizes[3] + pad.left + pad.right - params.dilation.width * (weight_sizes[3] - 1) - 1) /
                  params.stride.width +
              1};
}

int8s conv_case::expected() const {
  const shape out = output_sizes();
  int8s values;
  for (int64_t i = 0; i < out[0] * out[1] * out[2] * out[3]; ++i) {
    const int64_t o = i / out[3] / out[2] % out[1];
    const int64_t sum = sum_at(*this, i / out[3] / out[2] / out[1], o, i / out[3] % out[2], i % out[3]);
    values.push_back(static_cast<std::int8_t>(
        std::clamp<int64_t>(scaled(*this, o, sum) + params.output_zero_point, params.clamp.low, params.clamp.high)));
  }
  return values;
}

int8s conv_case::computed(random_source& random, const tenlay::executor& threads) const {
  using tenlay::requantization;
  const flush side = random.pick({flush::at_start, flush::at_end, flush::at_end});
  const layout input_layout = likely_image_layout(random, input_sizes);
  const layout output_layout = likely_image_layout(random, output_sizes());
  UNSCOPED_INFO("input " << describe(input_layout) << "; output " << describe(output_layout));
  const test_tensor x = test_tensor::of(input_layout, input, side);
  const test_tensor y(tenlay::dtype::i8, output_layout, side);
  const test_tensor w = test_tensor::of(random_layout(random, weight_sizes), weights, side);
  const test_tensor b = strided_vector(random, bias);
  const test_tensor m = strided_vector(random, multipliers);
  const test_tensor e = strided_vector(random, shifts);
  const test_tensor s = strided_vector(random, scales);
  const requantization by_rule[] = {requantization::double_rounding(m, e), requantization::single_rounding(m, e),
                                    requantization::fp32(s), requantization::single_rounding_away(m, e)};

  using tenlay::conv2d_s8;
  const bool in_place = weights_in_place.value_or(random.one_in(4));
  UNSCOPED_INFO("in place: " << in_place);
  const tenlay::any_const_view biases = bias.empty() ? tenlay::no_bias : b;
  const requantization& scaling = by_rule[static_cast<int>(rule)];
  const fenced_bytes storage(must(conv2d_s8::storage_bytes(w.view().sizes(), params)), side);
  const conv2d_s8 conv = must(in_place ? conv2d_s8::create_in_place(w, biases, scaling, params)
                                       : conv2d_s8::create(w, biases, scaling, params, storage.as<tenlay::storage>()));
  const fenced_bytes scratch(conv.scratch_bytes(x, y, threads), side);
  const auto bound = in_place ? conv2d_s8::scratch_bound_in_place : conv2d_s8::scratch_bound;
  REQUIRE(scratch.size() <= must(bound(w.view().sizes(), params, x.view().sizes(), threads.concurrency())));
  must(conv.run(x, y, scratch.as<tenlay::scratch>(), threads));
  REQUIRE(y.gaps_untouched());
  return y.values<std::int8_t>();
}

void check_on_every_kernel(const conv_case& conv, const int8s& expected, const tenlay::executor& threads) {
  static random_source layouts(1);
  const tenlay::conv2d_params& p = conv.params;
  CAPTURE(conv.input_sizes, conv.weight_sizes, conv.rule, p.groups, p.stride.height, p.stride.width, p.dilation.height,
          p.dilation.width);
  for_each_tier(family::conv, [&](const tier& /*current*/) { REQUIRE((conv.computed(layouts, threads) == expected)); });
}

void check_known(const conv_case& conv, const int8s& answer) {
  CHECK(conv.expected() == answer);
  check_on_every_kernel(conv, answer);
}

void randomize_values(conv_case& conv, random_source& random) {
  conv.input = random_int8s(random, count_of(conv.input_sizes));
  conv.weights = random_int8s(random, count_of(conv.weight_sizes));
  conv.params.input_zero_point = random.pick({-128, 127, 0, random.between(-128, 127)});
  conv.params.output_zero_point = random.pick({-128, 127, 0, random.between(-50, 50)});
  if (random.one_in(4)) conv.params.clamp = {random.between(-128, 0), random.between(0, 127)};
  conv.rule = random.pick({rounding::double_rounding, rounding::single_rounding, rounding::fp32});

  const auto outputs = static_cast<std::size_t>(conv.weight_sizes[0]);
  conv.bias.resize(random.one_in(5) ? 0 : outputs);
  for (std::int32_t& value : conv.bias) value = random.between(-20000, 20000);
  const int usual_shift = -7 - std::ilogb(conv.weights.size() / outputs) / 2;
  conv.multipliers.clear();
  conv.shifts.clear();
  conv.scales.clear();
  for (std::size_t left = random.one_in(5) ? 1 : outputs; left > 0; --left) {
    conv.multipliers.push_back(random.between(1 << 30, INT32_MAX));
    conv.shifts.push_back(usual_shift + random.between(-2, 1));
    conv.scales.push_back(std::ldexp(static_cast<float>(conv.multipliers.back()), conv.shifts.back() - 31));
  }
}

}  // namespace testing

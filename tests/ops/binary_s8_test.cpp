#include <tenlay/ops/extremum_s8.hpp>
#include <tenlay/ops/mul_add_s8.hpp>
#include <tenlay/ops/prelu_s8.hpp>
#include <tenlay/ops/squared_difference_s8.hpp>
#include <tenlay/ops/sub_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Of the two inputs less their zero points.
using binary_oracle = std::int64_t(const binary_params& params, std::int64_t a, std::int64_t b);

rounding without_floats(rounding rule) { return rule == rounding::fp32 ? rounding::single_rounding : rule; }

std::int64_t plain_product(const binary_params& params, std::int64_t a, std::int64_t b) {
  const double factor = params.a_scale * params.b_scale / params.output_scale;
  return params.rule == rounding::fp32 ? std::llrint(static_cast<float>(a * b) * static_cast<float>(factor))
                                       : plainly_scaled(a * b, factor, params.rule);
}

std::int64_t plain_difference(const binary_params& params, std::int64_t a, std::int64_t b) {
  const double common = 2 * std::max(params.a_scale, params.b_scale);
  const auto scaled = [&](std::int64_t value, double factor) {
    return plainly_scaled(value, static_cast<double>(static_cast<float>(factor)), params.rule);
  };
  return scaled(scaled(a * (1 << 20), params.a_scale / common) - scaled(b * (1 << 20), params.b_scale / common),
                common / (0x1p20 * params.output_scale));
}

std::int64_t plain_square(const binary_params& params, std::int64_t a, std::int64_t b) {
  const double common = 2 * std::max(params.a_scale, params.b_scale);
  const rounding rule = without_floats(params.rule);
  const std::int64_t gap =
      plainly_scaled(a * 128, params.a_scale / common, rule) - plainly_scaled(b * 128, params.b_scale / common, rule);
  return plainly_scaled(gap * gap, common * common / (0x1p14 * params.output_scale), rule);
}

std::int64_t plain_prelu(const binary_params& params, std::int64_t a, std::int64_t b) {
  return plainly_scaled(a < 0 ? a * b : a, params.a_scale * (a < 0 ? params.b_scale : 1) / params.output_scale,
                        without_floats(params.rule));
}

template <bool Largest>
std::int64_t plain_extremum(const binary_params& params, std::int64_t a, std::int64_t b) {
  const std::int64_t x = plainly_scaled(a, params.a_scale / params.output_scale, without_floats(params.rule));
  const std::int64_t y = plainly_scaled(b, params.b_scale / params.output_scale, without_floats(params.rule));
  return (x > y) == Largest ? x : y;
}

/// Every a, against every b or every fifth.
template <class Operator>
void check_pairs(const binary_params& params, binary_oracle oracle, int step) {
  int8s column;
  int8s row(259);  // Whole registers, and a tail.
  for (int b = -128; b < 128; b += step) column.push_back(static_cast<std::int8_t>(b));
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = static_cast<std::int8_t>(i);
  int8s expected;
  for (const std::int8_t b : column) {
    for (const std::int8_t a : row) {
      const std::int64_t steps = oracle(params, a - params.a_zero_point, b - params.b_zero_point);
      expected.push_back(static_cast<std::int8_t>(
          std::clamp<std::int64_t>(steps + params.output_zero_point, params.clamp.low, params.clamp.high)));
    }
  }
  const auto rows = static_cast<std::int64_t>(column.size());
  for_each_tier(family::map, [&](const tier& /*current*/) {
    const Operator made = must(Operator::create(params));
    CAPTURE(made.kernel_name(), params.output_scale, params.rule);
    const test_tensor result(dtype::i8, dense({rows, 259}));
    must(made.run(test_tensor::vector(row), test_tensor::of(dense({rows, 1}), column), result));
    REQUIRE((result.values<std::int8_t>() == expected));
  });
}

binary_params random_binary_params(random_source& random, int exponent, int trial) {
  const auto zero_point = [&] { return random.one_in(3) ? random.pick({-128, 127}) : random.between(-20, 20); };
  const double fraction = random.one_in(3) ? 1 : random.between(1000, 1999) / 1000.0;
  binary_params params{fraction,
                       zero_point(),
                       0.25,
                       zero_point(),
                       std::ldexp(0.25, -exponent),
                       zero_point(),
                       static_cast<rounding>(trial % 3)};
  if (random.one_in(3)) params.clamp = {-20, 90};
  return params;
}

}  // namespace

TEST_CASE("mul_s8 is exact for every pair of values, under each rule and at any scale") {
  random_source random(17);
  int trial = 0;
  for (const int exponent : {-30, -16, -9, -8, -8, -7, -7, -7, -6, -4, -2, -1, 0, 3, 7, 8, 12, 13})
    check_pairs<mul_s8>(random_binary_params(random, exponent, trial++), plain_product, 1);
}

TEST_CASE("differences, squares, PReLU and extrema are exact under each rule and at any scale") {
  random_source random(18);
  int trial = 0;
  for (const int exponent : {-30, -13, -12, -11, -9, -8, -5, -4, -3, -3, -2, -1, 0, 3, 8, 10, 13}) {
    binary_params params = random_binary_params(random, exponent, trial++);
    check_pairs<squared_difference_s8>(params, plain_square, 5);
    check_pairs<prelu_s8>(params, plain_prelu, 5);
    check_pairs<maximum_s8>(params, plain_extremum<true>, 5);
    check_pairs<minimum_s8>(params, plain_extremum<false>, 5);
    params.rule = without_floats(params.rule);
    check_pairs<sub_s8>(params, plain_difference, 5);
  }
  const binary_params shared{0.3, 7, 0.3, 7, 0.3, 7, rounding::double_rounding, {-100, 90}};
  check_pairs<maximum_s8>(shared, plain_extremum<true>, 5);
  check_pairs<minimum_s8>(shared, plain_extremum<false>, 5);
  check_pairs<sub_s8>(
      {1, 3, 2, -5, 1, 9, rounding::fp32},
      [](const binary_params& /*params*/, std::int64_t a, std::int64_t b) { return a - 2 * b; }, 5);
}

TEST_CASE("mul_add_s8 gives what mul_s8 and then add_s8 do, in any layouts") {
  random_source random(19);
  for (int trial = 0; trial < 40; ++trial) {
    const mul_add_params params{random_binary_params(random, -7, trial), random_binary_params(random, -3, trial / 3)};
    const shape sizes{random.between(1, 3), random.between(1, 70), random.between(1, 70)};
    const auto operand = [&](bool whole) {
      shape own = sizes;
      for (std::int64_t& size : own) size = whole || random.one_in(2) ? size : 1;
      return test_tensor::of(likely_layout(random, own), random_int8s(random, count_of(own)));
    };
    const test_tensor a = operand(true);
    const test_tensor b = operand(false);
    const test_tensor c = operand(false);
    const test_tensor expected(dtype::i8, dense(sizes));
    must(must(mul_s8::create(params.product)).run(a, b, expected));
    must(must(add_s8::create(params.sum)).run(expected, c, expected));
    const test_tensor found(dtype::i8, likely_layout(random, sizes));
    must(must(mul_add_s8::create(params)).run(a, b, c, found));
    REQUIRE((found.values<std::int8_t>() == expected.values<std::int8_t>()));
    REQUIRE(found.gaps_untouched());
    CHECK_REFUSED(must(mul_add_s8::create(params)).run(a, b, found, found), overlap, "output");
  }
}

TEST_CASE("mul_s8 refuses bad parameters, and keeps the kernel that it was created with") {
  CHECK_REFUSED(mul_s8::create({1, 0, -1}), invalid_argument, "b_scale");
  CHECK_REFUSED(mul_s8::create({1, 0, 1, 0, 1, 200}), invalid_argument, "output_zero_point");
  CHECK_REFUSED(mul_s8::create({1, 0, 1, 0, 1, 0, rounding::single_rounding_away}), invalid_argument, "rule");
  set_isa_limit(isa::scalar);
  const mul_s8 capped = must(mul_s8::create({}));
  set_isa_limit(isa::best);
  CHECK(capped.kernel_name() == "mul_s8_scalar");
}

#include <tenlay/ops/mul_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

std::int8_t plain_product(const mul_params& params, int a, int b) {
  const std::int64_t product = std::int64_t{a - params.a_zero_point} * (b - params.b_zero_point);
  const double factor = params.a_scale * params.b_scale / params.output_scale;
  int shift = 0;
  const auto multiplier = static_cast<std::int32_t>(std::round(std::ldexp(std::frexp(factor, &shift), 31)));
  const std::int64_t scaled = params.rule == rounding::fp32
                                  ? std::llrint(static_cast<float>(product) * static_cast<float>(factor))
                                  : plainly_scaled(product, {multiplier, shift}, params.rule);
  return static_cast<std::int8_t>(
      std::clamp<std::int64_t>(scaled + params.output_zero_point, params.clamp.low, params.clamp.high));
}

}  // namespace

TEST_CASE("mul_s8 is exact for every pair of values, under each rule and at any scale") {
  random_source random(17);
  int8s values(259);  // Whole registers, and a tail.
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::int8_t>(i);
  const test_tensor column = test_tensor::of(dense({259, 1}), values);
  const test_tensor row = test_tensor::vector(values);
  int trial = 0;
  for (const int exponent : {-30, -16, -9, -8, -8, -7, -7, -7, -6, -4, -2, -1, 0, 3, 7, 8, 12, 13}) {
    const auto zero_point = [&] { return random.one_in(3) ? random.pick({-128, 127}) : random.between(-20, 20); };
    const double fraction = random.one_in(3) ? 1 : random.between(1000, 1999) / 1000.0;
    mul_params params{fraction,
                      zero_point(),
                      0.25,
                      zero_point(),
                      std::ldexp(0.25, -exponent),
                      zero_point(),
                      static_cast<rounding>(trial++ % 3)};
    if (random.one_in(3)) params.clamp = {-20, 90};
    int8s expected;
    for (const std::int8_t a : values) {
      for (const std::int8_t b : values) expected.push_back(plain_product(params, a, b));
    }
    for_each_tier(family::map, [&](const tier& /*current*/) {
      CAPTURE(exponent);
      const test_tensor product(dtype::i8, dense({259, 259}));
      must(must(mul_s8::create(params)).run(column, row, product));
      REQUIRE((product.values<std::int8_t>() == expected));
    });
  }
}

TEST_CASE("mul_s8 refuses bad parameters, and keeps the kernel that it was created with") {
  CHECK_REFUSED(mul_s8::create({1, 0, -1}), invalid_argument, "b_scale");
  CHECK_REFUSED(mul_s8::create({1, 0, 1, 0, 1, 200}), invalid_argument, "output_zero_point");
  set_isa_limit(isa::scalar);
  const mul_s8 capped = must(mul_s8::create({}));
  set_isa_limit(isa::best);
  CHECK(capped.kernel_name() == "mul_s8_scalar");
}

#include <tenlay/layout.hpp>
#include <tenlay/ops/add_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

std::int64_t plain_fixed_point_sum(const add_params& params, std::int64_t a, std::int64_t b) {
  const auto scaled = [&](std::int64_t value, double factor) { return plainly_scaled(value, factor, params.rule); };
  const double common = 2 * std::max(params.a_scale, params.b_scale);
  return scaled(scaled(a * (1 << 20), params.a_scale / common) + scaled(b * (1 << 20), params.b_scale / common),
                common / (params.output_scale * 0x1p20));
}

std::int64_t plain_weighted_sum(const add_params& params, std::int64_t a, std::int64_t b) {
  const float first = static_cast<float>(params.a_scale) / static_cast<float>(params.output_scale);
  const float second = static_cast<float>(params.b_scale) / static_cast<float>(params.output_scale);
  const int bits = 20 - std::ilogb(std::max(first, second));
  const auto weight = [&](float ratio) { return std::llrint(std::ldexp(ratio, bits)); };
  return std::llrint(std::floor(std::ldexp(static_cast<double>(a * weight(first) + b * weight(second)), -bits) + 0.5));
}

int8s plain_sum(const add_params& params, const int8s& a, const int8s& b) {
  const auto sum = params.rule == rounding::fp32 ? plain_weighted_sum : plain_fixed_point_sum;
  int8s sums;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::int64_t value = sum(params, a[i] - params.a_zero_point, b[i] - params.b_zero_point);
    sums.push_back(static_cast<std::int8_t>(
        std::clamp<std::int64_t>(value + params.output_zero_point, params.clamp.low, params.clamp.high)));
  }
  return sums;
}

add_params random_add_params(random_source& random) {
  // Powers of two make ties common.
  const bool ties = random.one_in(3);
  const auto scale = [&] { return std::ldexp(ties ? 1 : random.between(1000, 1999) / 1000.0, -random.between(0, 3)); };
  const auto zero_point = [&] { return random.one_in(4) ? random.pick({-128, 127}) : random.between(-20, 20); };
  add_params params{scale(), zero_point(), scale(), zero_point(), 2 * scale(), zero_point()};
  if (random.one_in(8)) params.b_scale /= 5000;
  if (random.one_in(8)) params.output_scale /= 30;
  params.rule = random.pick({rounding::double_rounding, rounding::single_rounding, rounding::fp32});
  if (random.one_in(3)) params.clamp = {-20, 90};
  return params;
}

}  // namespace

TEST_CASE("add_s8 is exact for every pair of values") {
  random_source random(12);
  int8s a;
  int8s b;
  for (int pair = 0; pair < 65536; ++pair) {
    a.push_back(static_cast<std::int8_t>(pair / 256 - 128));
    b.push_back(static_cast<std::int8_t>(pair % 256 - 128));
  }
  for (int trial = 0; trial < 24; ++trial) {
    const add_params params = random_add_params(random);
    const int8s expected = plain_sum(params, a, b);
    for_each_tier(family::map, [&](const tier& /*current*/) {
      const test_tensor sum = test_tensor::vector(a);
      must(must(add_s8::create(params)).run(sum, test_tensor::vector(b), sum));
      REQUIRE((sum.values<std::int8_t>() == expected));
    });
  }
}

TEST_CASE("add_s8 takes an output scale of any size") {
  const auto sums = [](const add_params& params, const int8s& a, const int8s& b) {
    // Long enough for whole registers, with a tail.
    const auto repeated = [](const int8s& values) {
      int8s all;
      for (int i = 0; i < 23; ++i) all.insert(all.end(), values.begin(), values.end());
      return all;
    };
    const test_tensor sum = test_tensor::vector(repeated(a));
    must(must(add_s8::create(params)).run(sum, test_tensor::vector(repeated(b)), sum));
    int8s found = sum.values<std::int8_t>();
    found.resize(a.size());
    CHECK(sum.values<std::int8_t>() == repeated(found));
    return found;
  };
  for_each_tier(family::map, [&](const tier& /*current*/) {
    for (const rounding rule : {rounding::double_rounding, rounding::single_rounding, rounding::fp32}) {
      CAPTURE(rule);
      for (const double tiny : {1e-4, 9e-8, 4e-9, 1e-37}) {
        CHECK(sums({0.05, 0, 0.05, 0, tiny, -128, rule}, {4, 4, -9}, {-4, 1, 2}) == int8s{-128, 127, -128});
        CHECK(sums({0.05, -128, 0.15, 127, tiny, 127, rule}, {127, -128, -125}, {127, -128, 126}) ==
              int8s{127, -128, 127});
      }
      // One input is as fine as the output, and the other enormously coarser.
      CHECK(sums({1, 0, 1e-8, 0, 1e-8, 0, rule}, {0, 1, -1}, {10, -128, 127}) == int8s{10, 127, -128});
      CHECK(sums({1, 0, 1, 0, 1e30, 5, rule}, {127, -128, 0}, {127, -128, 0}) == int8s{5, 5, 5});
    }
  });
}

TEST_CASE("add_s8 broadcasts either input, in any layout") {
  random_source random(13);
  for (int trial = 0; trial < 400; ++trial) {
    INFO("trial " << trial);
    shape sizes(static_cast<std::size_t>(random.between(0, 4)));
    for (std::int64_t& size : sizes) size = random.between(random.one_in(20) ? 0 : 1, 4);
    for (int i = 0; i < 2 && !sizes.empty(); ++i) sizes[random.below(sizes.size())] = random.between(1, 70);
    shape smaller(sizes.begin() + (random.one_in(3) ? random.between(0, static_cast<int>(sizes.size())) : 0),
                  sizes.end());
    for (std::int64_t& size : smaller) size = random.one_in(3) ? 1 : size;

    const bool row_major = random.one_in(3);
    const auto place = [&](const shape& own) { return row_major ? dense(own) : random_layout(random, own); };
    const bool swapped = random.one_in(2);
    const test_tensor a(dtype::i8, place(swapped ? smaller : sizes));
    const test_tensor b(dtype::i8, place(swapped ? sizes : smaller));
    a.fill_with_noise(random);
    b.fill_with_noise(random);
    const auto whole = [&](const test_tensor& part) {
      return stretched(part.values<std::int8_t>(), as_shape(part.view().sizes()), sizes);
    };
    const add_params params = random_add_params(random);
    const int8s expected = plain_sum(params, whole(a), whole(b));
    for_each_tier(family::map, [&](const tier& /*current*/) {
      const test_tensor sum(dtype::i8, place(sizes));
      must(must(add_s8::create(params)).run(a, b, sum));
      REQUIRE((sum.values<std::int8_t>() == expected));
      REQUIRE(sum.gaps_untouched());
    });
  }
}

TEST_CASE("a large sum is shared among threads, in place and across layouts") {
  random_source random(14);
  const shape sizes{1, 70, 130, 131};
  for (const shape& order : {shape{0, 1, 2, 3}, shape{0, 2, 3, 1}}) {
    thread_pool threads(2);
    const test_tensor a(dtype::i8, dense(sizes, order));
    const test_tensor b(dtype::i8, dense(sizes));
    a.fill_with_noise(random);
    b.fill_with_noise(random);
    const add_params params{0.5, 3, 0.25, -7, 0.75, 1, rounding::fp32};
    const int8s expected = plain_sum(params, a.values<std::int8_t>(), b.values<std::int8_t>());
    must(must(add_s8::create(params)).run(a, b, b, threads));
    CHECK((b.values<std::int8_t>() == expected));
    CHECK(threads.tasks_run() > 1);
  }
}

TEST_CASE("add_s8 refuses bad scales and shapes") {
  CHECK_REFUSED(add_s8::create({0}), invalid_argument, "a_scale");
  CHECK_REFUSED(add_s8::create({1, 0, std::nan("")}), invalid_argument, "b_scale");
  CHECK_REFUSED(add_s8::create({1, 128}), invalid_argument, "a_zero_point");
  CHECK_REFUSED(add_s8::create({1, 0, 1, 0, 0}), invalid_argument, "output_scale");

  const add_s8 add = must(add_s8::create({}));
  const auto tensor = [](const shape& sizes) { return test_tensor(dtype::i8, dense(sizes)); };
  const test_tensor sum = tensor({3, 3});
  CHECK_REFUSED(add.run(tensor({3, 3}), tensor({2}), sum), shape_mismatch, "b: wrong size (axis 0, expected 3, got 2)");
  CHECK_REFUSED(add.run(tensor({1, 3}), tensor({3}), sum), shape_mismatch, "output");
  CHECK_REFUSED(add.run(test_tensor(dtype::u8, dense({3, 3})), sum, sum), dtype_mismatch, "a");
  CHECK_REFUSED(add.run(sum, must(slice(sum.view(), 0, 0, 1)), sum), overlap, "output");
  CHECK_REFUSED(add_s8().run(sum, sum, sum), invalid_argument, "never created");
  CHECK(sum.untouched());
}

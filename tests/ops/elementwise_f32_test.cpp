#include <tenlay/layout.hpp>
#include <tenlay/ops/elementwise_f32.hpp>

#include <cmath>
#include <functional>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// @param plain In float, which the operator must match exactly.
template <class Operator>
void check_float_pair(random_source& random, float (*plain)(float, float)) {
  for (int round = 0; round < 10; ++round) {
    const shape whole{random.between(1, 3), random.pick({1, 3, 16, 37}), random.between(1, 4), random.pick({1, 7, 40})};
    shape sizes[] = {whole, whole};
    for (std::size_t axis = 0; axis < 4; ++axis) sizes[random.below(2)][axis] = random.one_in(3) ? 1 : whole[axis];
    const dtype types[] = {either_float(random), either_float(random)};
    floats values[2];
    for (const int i : {0, 1})
      values[i] = stored_as(types[i], fractions(random, count_of(sizes[i]))), add_specials(random, values[i]);
    const float_range clamp = usual_clamp(random);
    const floats a = stretched(values[0], sizes[0], whole);
    const floats b = stretched(values[1], sizes[1], whole);
    std::vector<bounded> wanted;
    for (std::size_t i = 0; i < a.size(); ++i)
      wanted.push_back({clamped_to(static_cast<double>(plain(a[i], b[i])), clamp), 0});

    for_each_tier(family::float_map, [&](const tier& /*current*/) {
      const test_tensor left = float_tensor(types[0], likely_image_layout(random, sizes[0]), values[0]);
      const test_tensor out = sizes[0] == whole && random.one_in(3)
                                  ? left
                                  : test_tensor(either_float(random), likely_image_layout(random, whole));
      must(must(Operator::create({clamp}))
               .run(left, float_tensor(types[1], likely_image_layout(random, sizes[1]), values[1]), out));
      REQUIRE(first_miss(out, wanted) == no_miss);
    });
  }
}

}  // namespace

TEST_CASE("float operators on two tensors give IEEE's results, in any layout and with broadcasts") {
  random_source random(240);
  check_float_pair<add_f32>(random, [](float a, float b) { return a + b; });
  check_float_pair<sub_f32>(random, [](float a, float b) { return a - b; });
  check_float_pair<mul_f32>(random, [](float a, float b) { return a * b; });
  check_float_pair<div_f32>(random, [](float a, float b) { return a / b; });
  check_float_pair<minimum_f32>(random, [](float a, float b) { return std::isnan(b) ? b : std::min(a, b); });
  check_float_pair<maximum_f32>(random, [](float a, float b) { return std::isnan(b) ? b : std::max(a, b); });
  check_float_pair<squared_difference_f32>(random, [](float a, float b) { return (a - b) * (a - b); });
  check_float_pair<prelu_f32>(random, [](float a, float b) { return a < 0 ? a * b : a; });
}

TEST_CASE("float activations keep to their bound over the whole range") {
  random_source random(241);
  floats x{0.0F, -0.0F, 1, NAN, INFINITY, -INFINITY, 88.7F, 88.8F, -87, -103, 3e38F, -3e38F};
  for (const float fraction : fractions(random, 700)) {
    x.push_back(fraction * random.pick({1.0F, 4.0F, 16.0F, 100.0F}));
    x.push_back(std::ldexp(fraction, random.between(-100, 100)));
  }
  const test_tensor input = test_tensor::vector(x);
  for (int number = 0; number <= static_cast<int>(activation::square); ++number) {
    const auto function = static_cast<activation>(number);
    const bool is_gelu = function == activation::gelu || function == activation::gelu_tanh;
    std::vector<bounded> wanted;
    for (const float value : x) {
      const double y = plain_activation(function, static_cast<double>(value));
      wanted.push_back({y, 0x1p-21 * std::abs(is_gelu ? static_cast<double>(value) : y) + 0x1p-118});
    }
    for_each_tier(family::float_map, [&](const tier& /*current*/) {
      const test_tensor output(dtype::f32, dense({static_cast<std::int64_t>(x.size())}));
      must(must(activation_f32::create({function, 0.25F})).run(input, output));
      CAPTURE(activation_names[number]);
      REQUIRE(first_miss(output, wanted) == no_miss);
    });
  }
}

TEST_CASE("a float clamp keeps a NaN, in place and on threads") {
  random_source random(242);
  thread_pool pool(2);
  floats x = fractions(random, 36000);
  add_specials(random, x);
  std::vector<bounded> wanted;
  for (const float value : x) wanted.push_back({clamped_to(static_cast<double>(value), {0, 0.5F}), 0});
  for_each_tier(family::float_map, [&](const tier& /*current*/) {
    const test_tensor both = test_tensor::of(dense({120, 300}, {1, 0}), x);
    must(must(activation_f32::create({unary_kind::clamp, 1, {0, 0.5F}})).run(both, both, pool));
    REQUIRE(first_miss(both, wanted) == no_miss);
  });
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("float elementwise operators refuse what they cannot do") {
  const test_tensor square(dtype::f32, dense({2, 2}));
  CHECK_REFUSED(add_f32::create({{NAN, 1}}), invalid_argument, "clamp");
  CHECK_REFUSED(activation_f32::create({unary_kind::table}), invalid_argument, "function");
  CHECK_REFUSED(add_f32().run(square, square, square), invalid_argument, "never created");
  CHECK_REFUSED(must(add_f32::create()).run(square, test_tensor(dtype::i8, dense({2})), square), dtype_mismatch,
                "b: must be f32 or bf16");
  CHECK_REFUSED(must(activation_f32::create()).run(must(permute(square.view(), {1, 0})), square), overlap, "output");
  CHECK(square.untouched());
}

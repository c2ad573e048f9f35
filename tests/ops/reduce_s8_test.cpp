#include <tenlay/ops/reduce_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

std::vector<std::int64_t> plainly_reduced(const reduce_params& params, const shape& sizes, unsigned reduced,
                                          const int8s& values) {
  const std::vector<int8s> groups = groups_of(values, sizes, reduced);
  const auto count = static_cast<std::int64_t>(groups[0].size());
  int shift = 0;
  auto multiplier = std::llround(std::ldexp(std::frexp(params.input_scale / params.output_scale, &shift), 31));
  if (params.kind == reduction::mean)
    multiplier = (multiplier << std::ilogb(count)) / count, shift -= std::ilogb(count);
  std::vector<std::int64_t> results;
  for (const int8s& group : groups) {
    const bool smallest = params.kind == reduction::minimum || params.kind == reduction::arg_min;
    const auto best =
        smallest ? std::min_element(group.begin(), group.end()) : std::max_element(group.begin(), group.end());
    std::int64_t sum = 0;
    for (const std::int8_t value : group) sum += value - params.input_zero_point;
    sum = plainly_scaled(sum, {static_cast<std::int32_t>(multiplier), shift},
                         params.rule == rounding::fp32 ? rounding::single_rounding : params.rule) +
          params.output_zero_point;
    results.push_back(params.kind <= reduction::sum       ? std::clamp<std::int64_t>(sum, -128, 127)
                      : params.kind <= reduction::minimum ? *best
                                                          : best - group.begin());
  }
  return results;
}

template <class T>
std::vector<std::int64_t> reduced_as(const reduce_params& params, const test_tensor& x, random_source& random) {
  const reduce_s8 made = must(reduce_s8::create(params));
  const dims sizes = must(made.output_sizes(x.view().sizes()));
  const test_tensor y(dtype_of<T>, likely_layout(random, as_shape(sizes)));
  must(made.run(x, y));
  REQUIRE(y.gaps_untouched());
  const std::vector<T> values = y.values<T>();
  return {values.begin(), values.end()};
}

}  // namespace

TEST_CASE("reduce_s8 matches plain loops over any axes, in any layouts") {
  random_source random(21);
  for (int trial = 0; trial < 150; ++trial) {
    reduce_params params{static_cast<reduction>(trial % 6),
                         {},
                         random.one_in(2),
                         random.between(100, 999) / 1024.0,
                         random.between(-9, 9),
                         random.pick({0.01, 0.25, 9.0}),
                         random.between(-128, 127),
                         static_cast<rounding>(trial / 6 % 4)};
    shape sizes(static_cast<std::size_t>(random.between(1, 4)));
    for (std::int64_t& size : sizes) size = random.between(1, 4);
    sizes[random.below(sizes.size())] = random.pick({17, 70, 300, trial % 7 == 0 ? 1100 : 33});
    if (count_of(sizes) < 600) sizes[random.below(sizes.size())] *= 21;
    unsigned reduced = 0;
    for (int left = params.kind >= reduction::arg_max ? 1 : random.between(0, 3); left > 0; --left) {
      const std::size_t axis = random.below(sizes.size());
      reduced |= 1U << axis;
      params.axes.push_back(static_cast<int>(axis) - (random.one_in(2) ? static_cast<int>(sizes.size()) : 0));
    }
    const int8s values = random_int8s(random, count_of(sizes));
    const layout where = likely_layout(random, sizes);
    const test_tensor x = test_tensor::of(where, values);
    const std::vector<std::int64_t> expected = plainly_reduced(params, sizes, reduced, values);
    CAPTURE(trial, describe(where));
    const auto run = params.kind < reduction::arg_max ? reduced_as<std::int8_t>
                     : random.one_in(2)               ? reduced_as<std::int32_t>
                                                      : reduced_as<std::int64_t>;
    for_each_tier(family::reduce, [&](const tier& /*current*/) { REQUIRE((run(params, x, random) == expected)); });
  }
}

TEST_CASE("reduce_s8 refuses what it cannot answer") {
  CHECK_REFUSED(reduce_s8::create({reduction::arg_max, {0, 1}}), invalid_argument, "a position is along one");
  const reduce_s8 mean = must(reduce_s8::create({reduction::mean, {1}}));
  CHECK_REFUSED(mean.output_sizes({4}), out_of_range, "axes");
  CHECK_REFUSED(mean.output_sizes({4, 0}), shape_mismatch, "nothing to reduce");
  CHECK_REFUSED(mean.output_sizes({1, (1 << 23) + 1}), unsupported, "too many values");
  const test_tensor x(dtype::i8, dense({1, 1}));
  CHECK_REFUSED(mean.run(x, test_tensor(dtype::i32, dense({1, 1}))), dtype_mismatch, "output");
  CHECK_REFUSED(mean.run(x, x), overlap, "output");
  CHECK_REFUSED(reduce_s8().run(x, x), invalid_argument, "never created");
}

// Pools, reductions, resizes, softmax and layer norm on floats, against the same in double.
#include <tenlay/layout.hpp>
#include <tenlay/ops/layer_norm_f32.hpp>
#include <tenlay/ops/pool2d_f32.hpp>
#include <tenlay/ops/reduce_f32.hpp>
#include <tenlay/ops/resize_f32.hpp>
#include <tenlay/ops/softmax_f32.hpp>

#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

using doubles = std::vector<double>;

/// Values of either dtype, and sometimes some that are not finite.
struct float_input {
  float_input(random_source& random, const shape& given, float scale = 1)
      : sizes(given), type(either_float(random)), values(fractions(random, count_of(given))) {
    for (float& value : values) value *= scale;
    if (random.one_in(3)) add_specials(random, values);
    values = stored_as(type, values);
  }

  double at(std::int64_t index) const { return static_cast<double>(values[static_cast<std::size_t>(index)]); }
  std::vector<doubles> groups(unsigned reduced) const {
    return groups_of(doubles(values.begin(), values.end()), sizes, reduced);
  }
  test_tensor tensor(random_source& random) const {
    return float_tensor(type, likely_image_layout(random, sizes), values);
  }

  shape sizes;
  dtype type;
  floats values;
};

/// Calls run(made, input, output) on every tier.
template <class Operator, class Run>
void check_fold(random_source& random, const typename Operator::params_type& params, const float_input& x,
                const std::vector<bounded>& wanted, Run run) {
  for_each_tier(family::float_fold, [&](const tier& /*current*/) {
    const Operator made = must(Operator::create(params));
    const test_tensor y(either_float(random),
                        likely_image_layout(random, as_shape(must(made.output_sizes(as_dims(x.sizes))))));
    run(made, x.tensor(random), y);
    CAPTURE(x.sizes);
    REQUIRE(first_miss(y, wanted) == no_miss);
  });
}

constexpr auto run_whole = [](const auto& made, const test_tensor& x, const test_tensor& y) { must(made.run(x, y)); };

/// Whole, or a row at a time.
auto run_somehow(random_source& random) {
  return [&random](const auto& made, const test_tensor& x, const test_tensor& y) {
    if (random.one_in(2)) return run_whole(made, x, y);
    for (index_t row = 0; row < y.view().size(2); ++row) {
      const row_span read = made.input_rows({row, 1}, x.view().size(2));
      must(made.run_rows(must(slice(x.view(), 2, read.first, read.end())), must(slice(y.view(), 2, row, row + 1)),
                         {row, x.view().size(2)}));
    }
  };
}

bounded sum_over(const doubles& terms, double divisor) {
  bounded sum{0, 0};
  for (const double term : terms)
    sum.value += term / divisor, sum.bound += std::isfinite(term) ? std::abs(term) / divisor : 0;
  sum.bound *= static_cast<double>(terms.size() + 1) * 0x1p-24;
  return sum;
}

/// The first NaN, or else the first of the largest. @param sign -1 for the smallest.
std::size_t place_of_extreme(const doubles& values, double sign) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < values.size() && !std::isnan(values[best]); ++i)
    best = sign * values[i] <= sign * values[best] ? best : i;
  return best;
}

bounded pooled(const float_input& x, const pool2d_f32_params& params, pool_kind kind, std::int64_t plane,
               std::int64_t row, std::int64_t column) {
  doubles taps;
  double padded = 0;
  for (std::int64_t tap = 0; tap < params.kernel.height * params.kernel.width; ++tap) {
    const std::int64_t y = row * params.stride.height - params.padding.top + tap / params.kernel.width;
    const std::int64_t across = column * params.stride.width - params.padding.left + tap % params.kernel.width;
    padded += y < x.sizes[2] + params.padding.bottom && across < x.sizes[3] + params.padding.right ? 1 : 0;
    if (y >= 0 && y < x.sizes[2] && across >= 0 && across < x.sizes[3])
      taps.push_back(x.at((plane * x.sizes[2] + y) * x.sizes[3] + across));
  }
  bounded found = kind == pool_kind::maximum
                      ? bounded{taps[place_of_extreme(taps, 1)], 0}
                      : sum_over(taps, params.count_padding ? padded : static_cast<double>(taps.size()));
  found.value = clamped_to(found.value, params.clamp);
  return found;
}

/// Calls value_at(plane, row, column) for each.
template <class ValueAt>
std::vector<bounded> each_pixel(const dims& sizes, ValueAt value_at) {
  std::vector<bounded> all;
  for (std::int64_t i = 0; i < sizes[0] * sizes[1] * sizes[2] * sizes[3]; ++i)
    all.push_back(value_at(i / sizes[3] / sizes[2], i / sizes[3] % sizes[2], i % sizes[3]));
  return all;
}

template <pool_kind Kind>
void check_float_pool(random_source& random, const pool2d_f32_params& params, const float_input& x) {
  const dims sizes = must(must(basic_pool2d_f32<Kind>::create(params)).output_sizes(as_dims(x.sizes)));
  check_fold<basic_pool2d_f32<Kind>>(
      random, params, x, each_pixel(sizes, [&](auto... place) { return pooled(x, params, Kind, place...); }),
      run_somehow(random));
}

/// Applies map(line), which gives a result for each of its values, along axis 1 of three.
template <class Map>
std::vector<bounded> along_lines(const float_input& x, Map map) {
  std::vector<bounded> all(x.values.size());
  const auto inner = static_cast<std::size_t>(x.sizes[2]);
  std::size_t number = 0;
  for (const doubles& line : x.groups(2)) {
    const std::vector<bounded> mapped = map(line);
    for (std::size_t i = 0; i < line.size(); ++i)
      all[(number / inner * line.size() + i) * inner + number % inner] = mapped[i];
    ++number;
  }
  return all;
}

shape random_lines(random_source& random, int round) {
  if (round == 0) return {1, 4500, 2};  // Too long to gather.
  return {random.between(1, 3), random.pick({1, 2, 7, 16, 21, 70}), random.pick({1, 1, 5, 33})};
}

}  // namespace

TEST_CASE("float pools keep to their bound, and a maximum is exact") {
  random_source random(250);
  for (int round = 0; round < 40; ++round) {
    const size2d kernel = round < 4 ? size2d{13, 14} : size2d{random.between(1, 3), random.between(1, 4)};
    const auto side = [&](index_t size) { return index_t{random.between(0, size / 2)}; };
    const pool2d_f32_params params{kernel,
                                   {random.between(1, 3), random.between(1, 3)},
                                   {side(kernel.height), side(kernel.width), side(kernel.height), side(kernel.width)},
                                   usual_clamp(random),
                                   random.one_in(2),
                                   random.one_in(2)};
    const float_input x(random, {1, round < 4 ? 3 : random.pick({1, 5, 16, 70}), kernel.height + random.between(0, 4),
                                 kernel.width + random.between(0, 6)});
    round % 2 == 0 ? check_float_pool<pool_kind::average>(random, params, x)
                   : check_float_pool<pool_kind::maximum>(random, params, x);
  }
}

TEST_CASE("float reductions keep to their bound, and a NaN is both extremes") {
  random_source random(251);
  for (int round = 0; round < 60; ++round) {
    const auto kind = static_cast<reduction>(round % 6);
    const float_input x(random,
                        {random.between(1, 2), random.pick({1, 3, 20}), random.between(1, 5), random.pick({1, 9, 70})});
    const auto reduced =
        static_cast<unsigned>(kind >= reduction::arg_max ? 1 << random.between(0, 3) : random.between(1, 15));
    reduce_params params{kind, {}, random.one_in(2)};
    for (int axis = 0; axis < 4; ++axis) {
      if ((reduced >> axis & 1U) != 0) params.axes.push_back(axis);
    }
    std::vector<bounded> wanted;
    int32s positions;
    for (const doubles& group : x.groups(reduced)) {
      const std::size_t place =
          place_of_extreme(group, kind == reduction::minimum || kind == reduction::arg_min ? -1 : 1);
      wanted.push_back(kind <= reduction::sum
                           ? sum_over(group, kind == reduction::mean ? static_cast<double>(group.size()) : 1)
                           : bounded{group[place], 0});
      positions.push_back(static_cast<std::int32_t>(place));
    }
    if (kind < reduction::arg_max) {
      check_fold<reduce_f32>(random, params, x, wanted, run_whole);
      continue;
    }
    for_each_tier(family::float_fold, [&](const tier& /*current*/) {
      const reduce_f32 made = must(reduce_f32::create(params));
      const test_tensor y(dtype::i32, likely_layout(random, as_shape(must(made.output_sizes(as_dims(x.sizes))))));
      must(made.run(x.tensor(random), y));
      REQUIRE((y.values<std::int32_t>() == positions));
    });
  }
}

TEST_CASE("a float mean can be taken a row at a time") {
  random_source random(252);
  const float_input x(random, {1, 19, 4, 5});
  std::vector<bounded> wanted;
  for (const doubles& group : x.groups(12)) wanted.push_back(sum_over(group, 20));
  check_fold<reduce_f32>(
      random, {reduction::mean, {2, 3}}, x, wanted,
      [](const reduce_f32& made, const test_tensor& input, const test_tensor& y) {
        float totals[19];
        for (index_t row = 0; row < 4; ++row)
          must(made.run_rows(must(slice(input.view(), 2, row, row + 1)), y, {row, 4}, {totals, sizeof(totals)}));
      });
}

TEST_CASE("float resizes keep to their bound") {
  random_source random(253);
  for (int round = 0; round < 30; ++round) {
    const float_input x(random, {1, random.pick({1, 3, 20}), random.between(1, 6), random.between(1, 7)});
    // Sizes are powers of two, or for corners one more, so that a position is exact and so is whether it has a weight.
    const auto placed = static_cast<sampling>(round % 3);
    const index_t ends = placed == sampling::corners ? 1 : 0;
    const resize_params params{
        {(index_t{1} << random.between(0, 3)) + ends, (index_t{1} << random.between(0, 4)) + ends},
        round % 4 == 0 ? interpolation::nearest : interpolation::bilinear,
        placed};
    const auto position = [&](std::int64_t output, std::int64_t inputs, index_t outputs) {
      const double half = placed == sampling::centers ? 0.5 : 0;
      const double real = (static_cast<double>(output) + half) * static_cast<double>(inputs - ends) /
                          static_cast<double>(outputs - ends);
      const double found =
          params.mode == interpolation::nearest ? std::floor(real + 0.5 * static_cast<double>(ends)) : real - half;
      return clamped_to(found, {0, static_cast<float>(inputs - 1)});
    };
    const auto blended = [](double at, auto value_at) {
      const auto before = static_cast<std::int64_t>(at);
      const double weight = at - std::floor(at);
      return weight == 0 ? value_at(before) : value_at(before) * (1 - weight) + value_at(before + 1) * weight;
    };
    const auto wanted = each_pixel(
        {1, x.sizes[1], params.output.height, params.output.width},
        [&](std::int64_t plane, std::int64_t row, std::int64_t column) {
          const auto along_row = [&](std::int64_t y) {
            return blended(position(column, x.sizes[3], params.output.width),
                           [&](std::int64_t at) { return x.at((plane * x.sizes[2] + y) * x.sizes[3] + at); });
          };
          return bounded{blended(position(row, x.sizes[2], params.output.height), along_row),
                         params.mode == interpolation::nearest ? 0 : 0x1p-21};
        });
    check_fold<resize_f32>(random, params, x, wanted, run_somehow(random));
  }
}

TEST_CASE("a float softmax and its logarithm keep to their bounds") {
  random_source random(254);
  for (int round = 0; round < 24; ++round) {
    const float_input x(random, random_lines(random, round), random.pick({1.0F, 60.0F}));
    const softmax_f32_params params{1, random.pick({1.0F, 0.3F})};
    const auto expected = [&](bool logarithmic) {
      return along_lines(x, [&](const doubles& line) {
        const double most = line[place_of_extreme(line, 1)];
        double total = 0;
        for (const double value : line) total += std::exp((value - most) * static_cast<double>(params.beta));
        std::vector<bounded> all;
        for (const double value : line) {
          const double y = (value - most) * static_cast<double>(params.beta) - std::log(total);
          const double bound =
              (static_cast<double>(line.size()) + 16 + (std::isfinite(y) ? 3 * std::abs(y) : 0)) * 0x1p-24;
          all.push_back(logarithmic ? bounded{y, bound} : bounded{std::exp(y), bound * std::exp(y) + 0x1p-125});
        }
        return all;
      });
    };
    check_fold<softmax_f32>(random, params, x, expected(false), run_whole);
    check_fold<log_softmax_f32>(random, params, x, expected(true), run_whole);
  }
}

TEST_CASE("a float layer norm keeps to its bound, also far from 0") {
  random_source random(255);
  for (int round = 0; round < 24; ++round) {
    float_input x(random, random_lines(random, round));
    for (float& value : x.values) value += x.type == dtype::f32 && round % 2 == 0 ? 100.0F : 0.0F;
    const floats gains = fractions(random, static_cast<std::size_t>(x.sizes[1]));
    const floats offsets = fractions(random, gains.size());
    const auto wanted = along_lines(x, [&](const doubles& line) {
      const auto size = static_cast<double>(line.size());
      const double mean = sum_over(line, size).value;
      double variance = 0;
      for (const double value : line) variance += (value - mean) * (value - mean) / size;
      const double deviation = std::sqrt(variance + static_cast<double>(1e-5F));
      std::vector<bounded> all;
      for (std::size_t i = 0; i < line.size(); ++i) {
        const double normal = (line[i] - mean) / deviation;
        all.push_back({normal * static_cast<double>(gains[i]) + static_cast<double>(offsets[i]),
                       ((size + 8) * (std::abs(normal) + 1) + 2 * std::abs(mean) / deviation) * 0x1p-24});
      }
      return all;
    });
    check_fold<layer_norm_f32>(random, {1e-5F, 1}, x, wanted,
                               [&](const layer_norm_f32& made, const test_tensor& input, const test_tensor& y) {
                                 must(made.run(input, test_tensor::vector(gains), test_tensor::vector(offsets), y));
                               });
  }
}

TEST_CASE("float folds refuse what they cannot do") {
  const test_tensor image(dtype::f32, dense({1, 2, 2, 2}));
  CHECK_REFUSED(softmax_f32::create({-1, 0}), invalid_argument, "beta");
  CHECK_REFUSED(layer_norm_f32::create({-1}), invalid_argument, "epsilon");
  CHECK_REFUSED(must(softmax_f32::create({4})).run(image, image), out_of_range, "input");
  CHECK_REFUSED(must(max_pool2d_f32::create()).run(image, image), overlap, "output");
  CHECK_REFUSED(must(resize_f32::create({{2, 3}})).run(image, image), shape_mismatch, "output");
  CHECK_REFUSED(must(reduce_f32::create({reduction::arg_max, {0}})).run(image, image), dtype_mismatch, "output");
  CHECK(image.untouched());
}

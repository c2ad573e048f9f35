// The layers that are a convolution under other sizes: linear and 1-D.
#include <tenlay/ops/conv1d_s8.hpp>
#include <tenlay/ops/linear_s8.hpp>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

TEST_CASE("linear_s8 is exact in any rank and layout") {
  random_source random(8);
  for (int trial = 0; trial < 60; ++trial) {
    shape leading(static_cast<std::size_t>(random.pick({0, 1, 1, 2, 4})));
    for (std::int64_t& size : leading) size = random.between(random.one_in(15) ? 0 : 1, leading.size() == 1 ? 70 : 4);
    const auto rows = static_cast<index_t>(count_of(leading));
    const auto rows_of = [&](std::int64_t length) {
      shape sizes = leading;
      sizes.push_back(length);
      return sizes;
    };
    const std::int64_t inputs = random.between(1, 90);
    const std::int64_t outputs = random.between(1, 40);
    conv_case same{{rows, inputs, 1, 1}, {outputs, inputs, 1, 1}, {}, {}};
    randomize_values(same, random);
    same.rule = rounding::fp32;
    const int8s expected = same.expected();

    for_each_tier(family::conv, [&](const tier& /*current*/) {
      const bool in_place = random.one_in(3);
      const test_tensor weights =
          test_tensor::of(in_place ? dense({outputs, inputs}) : random_layout(random, {outputs, inputs}), same.weights);
      const test_tensor bias = test_tensor::vector(same.bias);
      const test_tensor scales = test_tensor::vector(same.scales);
      const fenced_bytes packed(must(linear_s8::storage_bytes({outputs, inputs})));
      const linear_params params{same.params.input_zero_point, same.params.output_zero_point, same.params.clamp};
      const any_const_view offsets = same.bias.empty() ? no_bias : bias;
      const auto scaling = requantization::fp32(scales);
      const linear_s8 linear =
          must(in_place ? linear_s8::create_in_place(weights, offsets, scaling, params)
                        : linear_s8::create(weights, offsets, scaling, params, packed.as<storage>()));

      const test_tensor x = test_tensor::of(random_layout(random, rows_of(inputs)), same.input);
      const test_tensor y(dtype::i8, random_layout(random, rows_of(outputs)));
      const fenced_bytes working(linear.scratch_bytes(x, y));
      REQUIRE(working.size() <= must(in_place ? linear_s8::scratch_bound_in_place({outputs, inputs}, rows)
                                              : linear_s8::scratch_bound({outputs, inputs}, rows)));
      must(linear.run(x, y, working.as<scratch>()));
      REQUIRE((y.values<std::int8_t>() == expected));
    });
  }
}

TEST_CASE("linear_s8 refuses wrong shapes") {
  const float scale = 1;
  const auto scaling = requantization::fp32(view<const float, extents<1>>(&scale));
  const auto matrix = [](const shape& sizes) { return test_tensor(dtype::i8, dense(sizes)); };
  CHECK_REFUSED(linear_s8::create(matrix({3, 4, 1}), no_bias, scaling, {}), rank_mismatch, "weights");

  const linear_s8 linear = must(linear_s8::create(matrix({3, 4}), no_bias, scaling, {}));
  const test_tensor y = matrix({2, 3});
  CHECK_REFUSED(linear.run(matrix({2, 5}), y), shape_mismatch, "input: wrong size (axis 1, expected 4, got 5)");
  CHECK_REFUSED(linear.run(matrix({1, 4}), y), shape_mismatch, "output: wrong size (axis 0, expected 1, got 2)");
  CHECK_REFUSED(linear.run(matrix({2, 4}), matrix({2, 4})), shape_mismatch,
                "output: wrong size (axis 1, expected 3, got 4)");
  CHECK_REFUSED(linear.run(matrix({2, 4}), y, scratch{}), short_buffer, "scratch");
  CHECK(y.untouched());
}

TEST_CASE("conv1d_s8 is exact in any layout") {
  random_source random(9);
  for (int trial = 0; trial < 80; ++trial) {
    const index_t groups = random.pick({1, 1, 2, 20});
    const shape in{random.between(0, 2), groups * (groups == 20 ? 1 : random.between(1, 20)), random.between(15, 90)};
    const shape filters{groups * random.between(1, 40 / groups), in[1] / groups, random.between(1, 5)};
    conv1d_params params{random.between(1, 3), random.between(1, 3), random.between(0, 4), random.between(0, 4),
                         groups};
    conv_case same{{in[0], in[1], 1, in[2]}, {filters[0], filters[1], 1, filters[2]}, {}, {}};
    same.params = {
        {1, params.stride}, {1, params.dilation}, {0, params.padding_before, 0, params.padding_after}, groups};
    randomize_values(same, random);
    same.rule = rounding::fp32;
    params.input_zero_point = same.params.input_zero_point;
    params.output_zero_point = same.params.output_zero_point;
    params.clamp = same.params.clamp;

    const bool in_place = random.one_in(3);
    const test_tensor weights =
        test_tensor::of(in_place ? dense(filters, {0, 2, 1}) : random_layout(random, filters), same.weights);
    const test_tensor bias = test_tensor::vector(same.bias);
    const test_tensor scales = test_tensor::vector(same.scales);
    const any_const_view offsets = same.bias.empty() ? no_bias : bias;
    const auto scaling = requantization::fp32(scales);
    const fenced_bytes packed(must(conv1d_s8::storage_bytes(weights.view().sizes(), params)));
    const conv1d_s8 conv = must(in_place ? conv1d_s8::create_in_place(weights, offsets, scaling, params)
                                         : conv1d_s8::create(weights, offsets, scaling, params, packed.as<storage>()));

    const test_tensor x = test_tensor::of(random_layout(random, in), same.input);
    const dims out = must(conv.output_sizes(x.view().sizes()));
    const test_tensor y(dtype::i8, random_layout(random, as_shape(out)));
    const fenced_bytes working(conv.scratch_bytes(x, y));
    const auto bound = in_place ? conv1d_s8::scratch_bound_in_place : conv1d_s8::scratch_bound;
    REQUIRE(working.size() <= must(bound(weights.view().sizes(), params, x.view().sizes(), 1)));
    must(conv.run(x, y, working.as<scratch>()));
    REQUIRE((y.values<std::int8_t>() == same.expected()));
  }
}

TEST_CASE("conv1d_s8 names its own axes when it refuses") {
  const float scale = 1;
  const auto scaling = requantization::fp32(view<const float, extents<1>>(&scale));
  const auto tensor = [](const shape& sizes) { return test_tensor(dtype::i8, dense(sizes)); };
  CHECK_REFUSED(conv1d_s8::create(tensor({3, 4, 1, 2}), no_bias, scaling, {}), rank_mismatch, "weights");

  const conv1d_s8 conv = must(conv1d_s8::create(tensor({3, 4, 2}), no_bias, scaling, {}));
  const test_tensor y = tensor({1, 3, 5});
  CHECK_REFUSED(conv.run(tensor({1, 4, 5}), y), shape_mismatch, "output: wrong size (axis 2, expected 4, got 5)");
  CHECK_REFUSED(conv.run(tensor({1, 4, 1}), y), shape_mismatch, "axis 2");
  CHECK_REFUSED(conv.run(tensor({1, 4, 1, 6}), y), rank_mismatch, "input");
  CHECK_REFUSED(conv1d_s8().run(tensor({1, 4, 6}), y), invalid_argument, "never created");
  CHECK(y.untouched());
}

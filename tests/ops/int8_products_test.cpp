#include <tenlay/ops/linear_s8.hpp>
#include <tenlay/ops/matmul_s8.hpp>
#include <tenlay/ops/transposed_conv2d_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// The textbook's: zeros between the input's pixels, and the filter reversed.
conv_case as_plain_convolution(const conv_case& given, size2d added) {
  const shape& in = given.input_sizes;
  const shape& w = given.weight_sizes;
  const conv2d_params& params = given.params;
  conv_case plain = given;
  plain.input_sizes = {in[0], in[1], (in[2] - 1) * params.stride.height + 1, (in[3] - 1) * params.stride.width + 1};
  plain.input.assign(count_of(plain.input_sizes), static_cast<std::int8_t>(params.input_zero_point));
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(given.input.size()); ++i) {
    const std::int64_t row = i / in[3] / in[2] * plain.input_sizes[2] + i / in[3] % in[2] * params.stride.height;
    plain.input[static_cast<std::size_t>(row * plain.input_sizes[3] + i % in[3] * params.stride.width)] =
        given.input[static_cast<std::size_t>(i)];
  }
  const auto taps = static_cast<std::ptrdiff_t>(w[2] * w[3]);
  for (auto filter = plain.weights.begin(); filter != plain.weights.end(); filter += taps)
    std::reverse(filter, filter + taps);
  const size2d reach{static_cast<index_t>(w[2] - 1) * params.dilation.height,
                     static_cast<index_t>(w[3] - 1) * params.dilation.width};
  plain.params.stride = {1, 1};
  plain.params.padding = {reach.height - params.padding.top, reach.width - params.padding.left,
                          reach.height - params.padding.bottom + added.height,
                          reach.width - params.padding.right + added.width};
  return plain;
}

}  // namespace

TEST_CASE("weights with a zero point, and LiteRT's rounding, are exact on every kernel") {
  random_source random(25);
  for (int trial = 0; trial < 90; ++trial) {
    const std::int64_t channels = random.pick({1, 3, 9, 20, 37});
    const std::int64_t kernel = random.pick({1, 2, 3, 3, 5});
    const bool depthwise = trial % 2 == 0;
    conv_case conv{{1, channels, random.between(5, 7), random.between(5, 9)},
                   {depthwise ? channels : random.between(1, 20), depthwise ? 1 : channels, kernel, kernel},
                   {},
                   {}};
    const index_t stride = random.pick({1, 1, 2});
    conv.params = {{stride, stride}, {1, 1}, {1, 0, 0, 1}, depthwise ? static_cast<index_t>(channels) : 1};
    randomize_values(conv, random);
    if (trial % 9 != 0) conv.params.weight_zero_point = random.pick({-128, 127, random.between(-128, 127)});
    if (trial % 5 == 0) conv.rule = rounding::single_rounding_away;
    check_on_every_kernel(conv, conv.expected());
  }
  conv_case ties{{1, 1, 1, 4}, {1, 1, 1, 1}, {5, -6, 10, -2}, {1}};
  ties.rule = rounding::single_rounding_away;
  ties.shifts = {-1};
  check_known(ties, {1, -2, 3, -1});
  CHECK_REFUSED(linear_s8::storage_bytes({1, 1}, {0, 0, {-128, 127}, 128}), invalid_argument, "weight_zero_point");
}

TEST_CASE("transposed_conv2d_s8 is the convolution of its input with zeros put in") {
  random_source random(26);
  for (int trial = 0; trial < 60; ++trial) {
    const index_t groups = random.pick({1, 1, 2, 5});
    const std::int64_t inputs = random.pick({1, 3, 9});
    conv_case given{{random.between(1, 2), groups * inputs, random.between(1, 4), random.between(3, 6)},
                    {groups * random.between(1, 4), inputs, random.between(1, 6), random.between(1, 6)},
                    {},
                    {}};
    given.params = {{random.between(1, 3), random.between(1, 4)},
                    {random.pick({1, 1, 2}), random.pick({1, 1, 2, 3})},
                    {0, random.between(0, 1), given.weight_sizes[2] > 2 ? 2 : 0, random.between(0, 1)},
                    groups};
    randomize_values(given, random);
    given.rule = rounding::double_rounding;
    if (trial % 4 == 0) given.params.weight_zero_point = 9;
    const transposed_conv2d_params params{given.params, {random.between(0, 2), random.between(0, 1)}};
    const conv_case plain = as_plain_convolution(given, params.output_padding);
    const int8s expected = plain.expected();

    const test_tensor w = test_tensor::of(random_layout(random, given.weight_sizes), given.weights);
    const test_tensor words[] = {test_tensor::vector(given.bias), test_tensor::vector(given.multipliers),
                                 test_tensor::vector(given.shifts)};
    const any_const_view bias = given.bias.empty() ? no_bias : words[0];
    const auto scaling = requantization::double_rounding(words[1], words[2]);
    CAPTURE(trial);
    for_each_tier(family::conv, [&](const tier& /*current*/) {
      using op = transposed_conv2d_s8;
      const fenced_bytes room(must(op::storage_bytes(w.view().sizes(), params)));
      const op packed = must(op::create(w, bias, scaling, params, room.as<storage>()));
      const op other =
          must(trial % 2 == 0 ? op::create_in_place(w, bias, scaling, params) : op::from_packed(packed.packed()));
      const op& conv = trial % 3 == 0 ? packed : other;
      const test_tensor x = test_tensor::of(random_layout(random, given.input_sizes), given.input);
      const test_tensor y(dtype::i8, likely_image_layout(random, plain.output_sizes()));
      const fenced_bytes memory(conv.scratch_bytes(x, y));
      must(conv.run(x, y, memory.as<scratch>()));
      REQUIRE((y.values<std::int8_t>() == expected));
      REQUIRE(y.gaps_untouched());
      CHECK(packed.scratch_bytes(x, y) == must(op::scratch_bound(w.view().sizes(), params, x.view().sizes())));
      CHECK_REFUSED(conv2d_s8::from_packed(packed.packed()), bad_format, "another kind of layer");
    });
  }
  CHECK_REFUSED(transposed_conv2d_s8::storage_bytes({1, 1, 1, 1}, {{{257, 1}}}), unsupported, "stride");
  CHECK_REFUSED(transposed_conv2d_s8::scratch_bound({1, 1, 1, 1}, {{{1, 1}, {1, 1}, {1, 0, 0, 0}}}, {1, 1, 1, 1}),
                shape_mismatch, "cuts off all");
}

TEST_CASE("matmul_s8 matches plain loops, with stacks that broadcast") {
  random_source random(27);
  for (int trial = 0; trial < 24; ++trial) {
    const std::int64_t rows = random.between(1, 14);
    const std::int64_t depth = random.between(1, 40);
    const std::int64_t columns = random.between(1, 35);
    const binary_params params{0.5,
                               random.between(-128, 127),
                               0.125,
                               trial % 3 == 0 ? 0 : random.between(-128, 127),
                               random.pick({0.001, 37.0, 90.0}),
                               5,
                               random.pick({rounding::double_rounding, rounding::single_rounding})};
    const shape a_sizes{2, 1, rows, depth};
    const shape b_sizes{3, depth, columns};
    const shape sizes{2, 3, rows, columns};
    const int8s a = random_int8s(random, count_of(a_sizes));
    const int8s b = random_int8s(random, count_of(b_sizes));
    int8s expected;
    for (std::int64_t i = 0; i < 6 * rows * columns; ++i) {
      const std::int64_t pair = i / columns / rows;
      std::int64_t sum = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        sum += std::int64_t{a[static_cast<std::size_t>((pair / 3 * rows + i / columns % rows) * depth + k)] -
                            params.a_zero_point} *
               (b[static_cast<std::size_t>((pair % 3 * depth + k) * columns + i % columns)] - params.b_zero_point);
      }
      expected.push_back(static_cast<std::int8_t>(
          std::clamp<std::int64_t>(plainly_scaled(sum, 0.0625 / params.output_scale, params.rule) + 5, -128, 127)));
    }
    for_each_tier(family::conv, [&](const tier& /*current*/) {
      const test_tensor y(dtype::i8, random_layout(random, sizes));
      const fenced_bytes memory(must(matmul_s8::scratch_bound(params, as_dims(a_sizes), as_dims(b_sizes))));
      must(must(matmul_s8::create(params))
               .run(test_tensor::of(random_layout(random, a_sizes), a),
                    test_tensor::of(random_layout(random, b_sizes), b), y, memory.as<scratch>()));
      REQUIRE((y.values<std::int8_t>() == expected));
    });
  }
  CHECK_REFUSED(must(matmul_s8::create({})).output_sizes({2, 3}, {4, 2}), shape_mismatch, "b");
  CHECK_REFUSED(must(matmul_s8::create({})).output_sizes({1, 33026}, {33026, 1}), unsupported, "depth");
}

// Float convolutions and linear layers, on every kernel, against sums in double.
#include <tenlay/layout.hpp>
#include <tenlay/ops/conv_f32.hpp>

#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Values are in logical order, and each is one of its tensor's dtype.
struct float_conv_case {
  shape input_sizes, weight_sizes;
  transposed_conv2d_f32_params params{};
  bool is_transposed = false;
  dtype input_type = dtype::f32, output_type = dtype::f32;
  shape order{};  // Of every activation, which is then dense f32. Empty for any layouts.
  floats input{}, weights{}, bias{}, residual{};

  shape output_sizes() const {
    const conv2d_f32_params& p = params.conv;
    const auto along = [&](std::size_t axis, index_t stride, index_t dilation, index_t padding, index_t added) {
      const std::int64_t span = (weight_sizes[axis] - 1) * dilation + 1;
      if (is_transposed) return (input_sizes[axis] - 1) * stride + span + added - padding;
      return input_sizes[axis] + padding < span ? 0 : (input_sizes[axis] + padding - span) / stride + 1;
    };
    return {
        input_sizes[0], weight_sizes[0],
        along(2, p.stride.height, p.dilation.height, p.padding.top + p.padding.bottom, params.output_padding.height),
        along(3, p.stride.width, p.dilation.width, p.padding.left + p.padding.right, params.output_padding.width)};
  }

  void draw_values(random_source& random) {
    input = stored_as(input_type, fractions(random, count_of(input_sizes)));
    weights = fractions(random, count_of(weight_sizes));
    for (float& weight : weights) {
      if (params.conv.kept != dtype::f32)
        weight = static_cast<float>(bf16(std::round(weight * 256) / 256));  // An f16 too.
    }
    bias = fractions(random, random.one_in(4) ? 0 : static_cast<std::size_t>(weight_sizes[0]));
    residual = stored_as(dtype::bf16, fractions(random, random.one_in(2) ? 0 : count_of(output_sizes())));
  }

  /// The input position that an output meets at a tap, or -1.
  std::int64_t source(std::size_t axis, std::int64_t output, std::int64_t tap) const {
    const conv2d_f32_params& p = params.conv;
    const std::int64_t stride = axis == 2 ? p.stride.height : p.stride.width;
    const std::int64_t reach =
        axis == 2 ? tap * p.dilation.height - p.padding.top : tap * p.dilation.width - p.padding.left;
    const std::int64_t at = is_transposed ? (output - reach) / stride : output * stride + reach;
    return at < 0 || at >= input_sizes[axis] || (is_transposed && (output - reach) % stride != 0) ? -1 : at;
  }

  /// Under Winograd's method an input counts as the largest near it, which here is 1. The manual's factor is for the
  /// worst case, and this one is far smaller.
  bounded sum_at(std::int64_t n, std::int64_t o, std::int64_t y, std::int64_t x, bool by_winograd) const {
    const std::int64_t depth = weight_sizes[1];
    const std::int64_t first = n * input_sizes[1] + o / (weight_sizes[0] / params.conv.groups) * depth;
    double sum = bias.empty() ? 0 : static_cast<double>(bias[static_cast<std::size_t>(o)]);
    double magnitude = std::abs(sum) + 1;  // The residual's is at most 1.
    const std::int64_t taps = weight_sizes[2] * weight_sizes[3];
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const std::int64_t row = source(2, y, tap / weight_sizes[3]);
      const std::int64_t column = source(3, x, tap % weight_sizes[3]);
      for (std::int64_t c = 0; c < depth && row >= 0 && column >= 0; ++c) {
        const auto weight = static_cast<double>(weights[static_cast<std::size_t>((o * depth + c) * taps + tap)]);
        const double term =
            weight *
            static_cast<double>(
                input[static_cast<std::size_t>(((first + c) * input_sizes[2] + row) * input_sizes[3] + column)]);
        sum += term;
        magnitude += std::abs(by_winograd ? weight : term);
      }
    }
    return {sum, (by_winograd ? 48 : static_cast<double>(depth * taps + 2)) * 0x1p-24 *
                     (std::isfinite(magnitude) ? magnitude : 0)};
  }

  std::vector<bounded> expected(bool by_winograd) const {
    const shape out = output_sizes();
    std::vector<bounded> all;
    for (std::int64_t i = 0; i < out[0] * out[1] * out[2] * out[3]; ++i) {
      const std::int64_t plane = i / out[3] / out[2];
      bounded next = sum_at(plane / out[1], plane % out[1], i / out[3] % out[2], i % out[3], by_winograd);
      next.value = clamped_to(next.value + (residual.empty() ? 0 : static_cast<double>(residual[all.size()])),
                              params.conv.clamp);
      all.push_back(next);
    }
    return all;
  }

  layout layout_for(random_source& random, const shape& sizes) const {
    return order.empty() ? likely_image_layout(random, sizes) : dense(sizes, order);
  }

  test_tensor weight_tensor(random_source& random) const {
    const layout where = likely_image_layout(random, weight_sizes);
    const dtype type = params.conv.kept == dtype::f32 ? dtype::f32 : random.pick({dtype::f32, dtype::bf16, dtype::f16});
    return type == dtype::f16 ? test_tensor::of(where, std::vector<f16>(weights.begin(), weights.end()))
                              : float_tensor(type, where, weights);
  }

  /// In fenced memory of exactly the queried sizes, and layouts that `random` chooses.
  template <class Operator>
  test_tensor computed(random_source& random, const typename Operator::params_type& own, bool in_place,
                       const executor& threads, std::string& kernel) const {
    const flush side = random.pick({flush::at_start, flush::at_end});
    const test_tensor filters = weight_tensor(random);
    const test_tensor offsets = test_tensor::vector(bias);
    const any_const_view maybe_offsets = bias.empty() ? no_bias : offsets;
    const fenced_bytes memory(must(Operator::storage_bytes(as_dims(weight_sizes), own)), side);
    const Operator made = must(in_place ? Operator::create_in_place(filters.view(), maybe_offsets, own)
                                        : Operator::create(filters, maybe_offsets, own, memory.as<storage>()));
    const Operator mapped = in_place ? Operator() : must(Operator::from_packed(made.packed()));
    const Operator& used = in_place || random.one_in(2) ? made : mapped;
    kernel = used.kernel_name();

    const shape sizes = output_sizes();
    const test_tensor x = float_tensor(input_type, layout_for(random, input_sizes), input, side);
    const bool adds_to_itself = !residual.empty() && random.one_in(2);
    test_tensor y = adds_to_itself ? float_tensor(output_type, layout_for(random, sizes), residual, side)
                                   : test_tensor(output_type, layout_for(random, sizes), side);
    const test_tensor other = residual.empty() ? y
                                               : float_tensor(order.empty() ? either_float(random) : dtype::f32,
                                                              layout_for(random, sizes), residual, side);
    const any_const_view added = residual.empty() ? no_tensor : adds_to_itself ? y : other;
    const fenced_bytes working(used.scratch_bytes(x, added, y, threads), side);
    const auto bound = in_place ? Operator::scratch_bound_in_place : Operator::scratch_bound;
    REQUIRE(working.size() <= must(bound(as_dims(weight_sizes), own, as_dims(input_sizes), threads.concurrency())));
    must(used.run(x, added, y, working.as<scratch>(), threads));
    return y;
  }

  test_tensor computed(random_source& random, bool in_place, const executor& threads, std::string& kernel) const {
    return is_transposed ? computed<transposed_conv2d_f32>(random, params, in_place, threads, kernel)
                         : computed<conv2d_f32>(random, params.conv, in_place, threads, kernel);
  }

  void check(random_source& random, int in_place_odds = 4) const {
    std::vector<bounded> wanted[2];
    for_each_tier(family::float_conv, [&](const tier& /*current*/) {
      std::string kernel;
      const test_tensor found = computed(random, random.one_in(in_place_odds), {}, kernel);
      const bool by_winograd = kernel.rfind("winograd", 0) == 0;
      std::vector<bounded>& own = wanted[by_winograd ? 1 : 0];
      if (own.empty()) own = expected(by_winograd);
      CAPTURE(kernel, input_sizes, weight_sizes, is_transposed, params.conv.groups);
      REQUIRE(first_miss(found, own) == no_miss);
    });
  }
};

constexpr int never_in_place = 1 << 30;

float_conv_case random_float_conv(random_source& random, bool is_transposed) {
  const auto pair = [&](int most) { return size2d{random.between(1, most), random.between(1, most)}; };
  for (;;) {
    const bool depthwise = random.one_in(3);
    const index_t groups = depthwise ? random.pick({2, 8, 16, 19, 32}) : random.pick({1, 1, 1, 2, 3});
    const std::int64_t inputs = depthwise ? 1 : random.pick({1, 3, 8, 9, 17});
    const std::int64_t outputs = depthwise ? random.pick({1, 1, 1, 2, 3}) : random.pick({1, 5, 8, 16, 24, 35, 66});
    const std::int64_t side = random.pick({1, 3, 3, depthwise ? 5 : 3, depthwise ? 7 : 2});
    const size2d kernel = random.one_in(3) ? pair(4) : size2d{static_cast<index_t>(side), static_cast<index_t>(side)};
    float_conv_case made{
        {random.between(1, 2), groups * inputs, random.between(1, 9), random.between(1, depthwise ? 21 : 10)},
        {groups * outputs, inputs, kernel.height, kernel.width}};
    made.params = {{pair(random.pick({1, 2, 3})),
                    pair(random.pick({1, 1, 1, 3})),
                    {},
                    groups,
                    usual_clamp(random),
                    random.pick({dtype::f32, dtype::f32, dtype::f32, dtype::bf16, dtype::f16})},
                   {random.between(0, 1), random.between(0, 2)}};
    if (!random.one_in(3))
      made.params.conv.padding = {random.between(0, 3), random.between(0, 3), random.between(0, 3),
                                  random.between(0, 3)};
    made.is_transposed = is_transposed;
    made.input_type = random.one_in(4) ? dtype::bf16 : dtype::f32;
    made.output_type = random.one_in(4) ? dtype::bf16 : dtype::f32;
    const shape out = made.output_sizes();
    if (out[2] < 1 || out[3] < 1 || count_of(out) > 6000) continue;
    made.draw_values(random);
    return made;
  }
}

/// With the padding that keeps the image's sizes.
float_conv_case same_float_conv(random_source& random, const shape& input, std::int64_t outputs, index_t kernel,
                                index_t groups = 1, index_t dilation = 1) {
  float_conv_case made{input, {outputs, input[1] / groups, kernel, kernel}};
  const index_t side = kernel / 2 * dilation;
  made.params.conv = {{1, 1}, {dilation, dilation}, {side, side, side, side}, groups, usual_clamp(random)};
  made.draw_values(random);
  return made;
}

}  // namespace

TEST_CASE("float convolutions of any geometry, layout and dtype keep to their bound") {
  random_source random(230);
  for (int round = 0; round < 160; ++round) random_float_conv(random, round % 4 == 3).check(random);
}

TEST_CASE("float convolutions are right at every tail") {
  random_source random(231);
  for (int width = 1; width <= 17; ++width) {
    same_float_conv(random, {1, 2, 1, width}, 4 * width + 1, 1).check(random);
    for (const index_t kernel : {3, 5, 7}) {
      float_conv_case depthwise = same_float_conv(random, {1, 16, 2, width}, 16, kernel, 16);
      depthwise.params.conv.stride.width = width % 2 + 1;
      depthwise.draw_values(random);
      depthwise.check(random);
    }
  }
}

TEST_CASE("Winograd's method keeps to its bound, and can be refused") {
  random_source random(232);
  for (int round = 0; round < 12; ++round) {
    const index_t groups = random.between(1, 2);
    same_float_conv(random, {1, groups * random.between(8, 20), random.between(1, 11), random.between(1, 11)},
                    groups * random.between(8, 36), 3, groups, random.pick({1, 1, 2}))
        .check(random, never_in_place);
  }
  if (!detail::small_core)
    same_float_conv(random, {1, 260, 3, 2}, 256, 3).check(random, never_in_place);  // The smaller patch.

  float_conv_case plain = same_float_conv(random, {1, 8, 4, 4}, 8, 3);
  for (const bool winograd : {true, false}) {
    std::string kernel;
    plain.params.conv.winograd = winograd;
    plain.computed(random, false, {}, kernel);
    CHECK((kernel.rfind("winograd", 0) == 0) == (winograd && !detail::small_core));
  }
}

TEST_CASE("a NaN or an infinity reaches just the outputs whose windows see it") {
  random_source random(233);
  for (int round = 0; round < 40; ++round) {
    float_conv_case given =
        round % 3 == 0 ? same_float_conv(random, {1, 9, 7, 10}, 11, 3) : random_float_conv(random, round % 5 == 4);
    add_specials(random, given.input);
    given.check(random);
  }
  float_conv_case unpadded = same_float_conv(random, {1, 8, 6, 6}, 20, 3);
  unpadded.params.conv.padding = {};
  unpadded.draw_values(random);
  add_specials(random, unpadded.weights);
  unpadded.check(random, never_in_place);
}

TEST_CASE("float convolutions of many tiles give the same bits on any threads and in any layout") {
  random_source random(234);
  thread_pool pool(3);
  const std::int64_t side = detail::small_core ? 9 : 40;
  for (const float_conv_case& given : {same_float_conv(random, {1, 12, side, side}, 20, 3),
                                       same_float_conv(random, {1, 40, side, side + 9}, 40, 3, 40),
                                       same_float_conv(random, {1, 6, side / 3, side / 3}, 600, 1)}) {
    std::string kernel;
    const test_tensor alone = given.computed(random, false, {}, kernel);
    CAPTURE(kernel);
    CHECK(first_miss(alone, given.expected(kernel.rfind("winograd", 0) == 0)) == no_miss);
    for (int round = 0; round < 3; ++round)
      CHECK((floats_in(given.computed(random, false, pool, kernel)) == floats_in(alone)));
    CHECK(first_miss(given.computed(random, true, pool, kernel), given.expected(false)) == no_miss);
  }
  CHECK((pool.tasks_run() > 0 || detail::small_core));
}

TEST_CASE("planar 1x1 and depthwise layers give the bits of channels-last ones") {
  random_source random(237);
  thread_pool pool(2);
  for (int round = 0; round < (detail::small_core ? 4 : 36); ++round) {
    const bool depthwise = round % 3 != 0;
    const std::int64_t channels = random.pick({2, 5, 18});
    const std::int64_t width = round == 1 ? 300 : random.between(8, 70);
    float_conv_case given =
        depthwise ? same_float_conv(random, {1, channels, round < 3 ? 50 : random.between(1, 6), width}, channels,
                                    random.pick({3, 5}), static_cast<index_t>(channels))
                  : same_float_conv(random, {1, channels, 200 / width + 1, width}, random.pick({2, 7, 70}), 1);
    if (depthwise && random.one_in(2)) given.params.conv.stride = {2, 2};
    if (depthwise) given.params.conv.padding = {random.between(2, 3), random.between(0, 3), 2, random.between(0, 3)};
    given.draw_values(random);
    if (depthwise) given.residual.clear();
    add_specials(random, given.input);
    const std::vector<bounded> wanted = given.expected(false);
    for_each_tier(family::float_conv, [&](const tier& /*current*/) {
      std::string kernel;
      given.order = {0, 1, 2, 3};
      const test_tensor planar = given.computed(random, random.one_in(4), round % 2 == 0 ? executor() : pool, kernel);
      given.order = {0, 2, 3, 1};
      CAPTURE(given.input_sizes, given.weight_sizes);
      REQUIRE(first_miss(planar, wanted) == no_miss);
      REQUIRE(same_floats(floats_in(planar), floats_in(given.computed(random, false, {}, kernel))));
    });
  }
}

TEST_CASE("bands of a float convolution keep to the plain bound") {
  random_source random(235);
  for (int round = 0; round < 20; ++round) {
    float_conv_case given = round < 3 ? same_float_conv(random, {1, 8, 9, 5}, 8, 3) : random_float_conv(random, false);
    given.residual = fractions(random, count_of(given.output_sizes()));
    const conv2d_f32 conv =
        must(conv2d_f32::create(given.weight_tensor(random),
                                given.bias.empty() ? no_bias : test_tensor::vector(given.bias), given.params.conv));
    const test_tensor x = float_tensor(given.input_type, likely_image_layout(random, given.input_sizes), given.input);
    const test_tensor y = float_tensor(dtype::f32, likely_image_layout(random, given.output_sizes()), given.residual);
    for (row_span rows{0, 0}; (rows.first = rows.end()) < y.view().size(2);) {
      rows.count = random.between(1, y.view().size(2) - rows.first);
      const row_span read = conv.input_rows(rows, x.view().size(2));
      const any_view part = must(slice(y.view(), 2, rows.first, rows.end()));
      const fenced_bytes working(conv.scratch_bytes_for_rows(part.sizes()));
      must(conv.run_rows(must(slice(x.view(), 2, read.first, read.end())), part, part, {rows.first, x.view().size(2)},
                         working.as<scratch>()));
    }
    REQUIRE(first_miss(y, given.expected(false)) == no_miss);
  }
}

TEST_CASE("1-D convolutions and linear layers on floats are convolutions") {
  random_source random(236);
  for (int round = 0; round < 12; ++round) {
    float_conv_case row{{2, 6, 1, random.between(7, 30)}, {10, 3, 1, 3}};
    const conv1d_f32_params params{random.between(1, 2), random.between(1, 3), 2, 1, 2, usual_clamp(random)};
    row.params.conv = {{1, params.stride}, {1, params.dilation}, {0, 2, 0, 1}, 2, params.clamp};
    row.draw_values(random);
    row.bias.clear(), row.residual.clear();
    const test_tensor y(either_float(random), likely_layout(random, {2, 10, row.output_sizes()[3]}));
    must(must(conv1d_f32::create(test_tensor::of(likely_layout(random, {10, 3, 3}), row.weights), no_bias, params))
             .run(test_tensor::of(likely_layout(random, {2, 6, row.input_sizes[3]}), row.input), y));
    REQUIRE(first_miss(y, row.expected(false)) == no_miss);

    const std::int64_t inputs = random.between(1, 40);
    const std::int64_t outputs = random.between(1, 40);
    float_conv_case rows{{24, inputs, 1, 1}, {outputs, inputs, 1, 1}};
    rows.params.conv.kept = random.pick({dtype::f32, dtype::bf16, dtype::f16});
    rows.draw_values(random);
    rows.bias = fractions(random, static_cast<std::size_t>(outputs));
    rows.residual = fractions(random, count_of(rows.output_sizes()));
    const linear_f32_params kept{no_clamp, rows.params.conv.kept};
    const linear_f32 linear = must(linear_f32::create(
        test_tensor::of(likely_layout(random, {outputs, inputs}), rows.weights), test_tensor::vector(rows.bias), kept));
    const test_tensor x = test_tensor::of(likely_layout(random, {2, 3, 4, inputs}), rows.input);
    const test_tensor added = test_tensor::of(likely_layout(random, {2, 3, 4, outputs}), rows.residual);
    const test_tensor out(either_float(random), likely_layout(random, {2, 3, 4, outputs}));
    const fenced_bytes working(linear.scratch_bytes(x, added, out));
    REQUIRE(working.size() <= must(linear_f32::scratch_bound({outputs, inputs}, kept, x.view().sizes())));
    must(linear.run(x, added, out, working.as<scratch>()));
    REQUIRE(first_miss(out, rows.expected(false)) == no_miss);
  }
}

TEST_CASE("a float convolution refuses what it cannot do, and writes nothing") {
  const test_tensor weights = test_tensor::of(dense({4, 2, 1, 1}), counting<float>(8));
  const test_tensor x = test_tensor::of(dense({1, 2, 3, 3}), counting<float>(18));
  const test_tensor y(dtype::f32, dense({1, 4, 3, 3}));
  conv2d_f32_params params;
  params.kept = dtype::i8;
  CHECK_REFUSED(conv2d_f32::create(weights, no_bias, params), invalid_argument, "kept: must be f32, bf16 or f16");
  CHECK_REFUSED(conv2d_f32::create(weights, no_bias, {{1, 1}, {1, 1}, {}, 1, {1, 0}}), invalid_argument, "clamp");
  CHECK_REFUSED(conv2d_f32::create(test_tensor(dtype::i8, dense({4, 2, 1, 1}))), dtype_mismatch,
                "weights: must be f32, bf16 or f16");
  CHECK_REFUSED(conv2d_f32::create(weights, test_tensor(dtype::f32, dense({3}))), shape_mismatch, "bias");
  CHECK_REFUSED(linear_f32::create(weights), rank_mismatch, "weights");
  CHECK_REFUSED(conv2d_f32().run(x, y), invalid_argument, "never created");

  const conv2d_f32 conv = must(conv2d_f32::create(weights));
  CHECK_REFUSED(conv.run(test_tensor(dtype::i8, dense({1, 2, 3, 3})), y), dtype_mismatch, "input: must be f32 or bf16");
  CHECK_REFUSED(conv.run(x, x, y), shape_mismatch, "residual");
  CHECK_REFUSED(conv.run(x, must(permute(y.view(), {0, 1, 3, 2})), y), overlap, "output");
  CHECK_REFUSED(conv.run(must(slice(y.view(), 1, 0, 2)), y), overlap, "output");
  CHECK_REFUSED(conv.run(x, y, scratch{nullptr, 0}), short_buffer, "scratch");
  CHECK_REFUSED(must(conv2d_f32::create_in_place(
                         must(reshape(must(slice(must(slice(y.view(), 2, 0, 1)), 3, 0, 2)), {4, 2, 1, 1}))))
                    .run(x, y),
                overlap, "weights: ");
  const auto in_output = must(slice(must(reshape(y.view(), {36})), 0, 0, 4));
  CHECK_REFUSED(must(conv2d_f32::create_in_place(weights, in_output)).run(x, y), overlap, "bias: ");
  CHECK(y.untouched());

  CHECK_REFUSED(transposed_conv2d_f32::from_packed(conv.packed()), bad_format, "another kind of layer");
  CHECK_REFUSED(conv2d_f32::from_packed({conv.packed().data, conv.packed().size - 1}), bad_format, "cut short");
}

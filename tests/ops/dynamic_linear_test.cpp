// `linear_8da4w` and `linear_8da8w` on every kernel, against sums in double.
#include <tenlay/layout.hpp>
#include <tenlay/ops/dynamic_linear.hpp>

#include <algorithm>
#include <cfloat>

#include "tests/support/expect.hpp"
#include "tests/support/quantized_case.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// A real value is scale * (value - zero).
struct quantized_row {
  floats values{}, scales{};
  float zero = 0;
};

/// The quantizer of XNNPACK's `qd8`, step by step.
quantized_row quantized_whole(const floats& row, dtype type) {
  float low = 0;
  float high = 0;
  for (const float x : row) {
    low = std::min(low, x);
    high = std::max(high, x);
  }
  const float multiplier = low == high ? 1 : 255 / (high - low);
  const volatile float below = low * multiplier;  // So that no product is fused with a sum.
  const volatile float above = high * multiplier;
  const float zero =
      std::nearbyint(std::clamp((below - 128) + (above + 127) > 0 ? -128 - below : 127 - above, -128.0F, 127.0F));
  const float applied = stored_as(type, {multiplier})[0];
  quantized_row made{{}, floats(row.size(), 1 / multiplier), zero};
  for (const float x : row) made.values.push_back(std::clamp(std::nearbyint(x * applied) + zero, -128.0F, 127.0F));
  return made;
}

quantized_row quantized_by_runs(const floats& row, std::size_t group, std::size_t run) {
  quantized_row made;
  for (std::size_t first = 0; first < row.size(); first = made.values.size()) {
    const std::size_t end = first + std::min(run, group - first % group);
    float peak = 0;
    for (std::size_t i = first; i < end; ++i) peak = std::max(peak, std::abs(row[i]));
    for (std::size_t i = first; i < end; ++i)
      made.values.push_back(peak == 0 ? 0 : std::nearbyint(row[i] * (127 / peak)));
    made.scales.resize(end, peak / 127);
  }
  return made;
}

struct layer : quantized_case {
  floats bias{};
  dynamic_linear_params params{};

  std::size_t run() const { return bits == 4 && (group + 15) / 16 % 2 == 1 ? 16 : 32; }

  /// Each output of a row, and the documented bound on its error.
  std::vector<std::pair<double, double>> exact(const floats& x, dtype type) const {
    const quantized_row row =
        params.inputs == input_scales::by_row ? quantized_whole(x, type) : quantized_by_runs(x, group, run());
    const std::size_t runs = groups() * ((group + run() - 1) / run());
    std::vector<std::pair<double, double>> outputs;
    for (std::size_t c = 0; c < n; ++c) {
      double sum = bias.empty() ? 0 : static_cast<double>(bias[c]);
      double magnitude = std::abs(sum);
      for (std::size_t i = 0; i < k; ++i) {
        sum += (scaled(c * k + i) + shift(c * k + i)) * static_cast<double>(row.scales[i]) *
               static_cast<double>(row.values[i] - row.zero);
        magnitude += (std::abs(scaled(c * k + i)) + std::abs(shift(c * k + i))) *
                     static_cast<double>(row.scales[i] * (std::abs(row.values[i]) + std::abs(row.zero)));
      }
      const bool has_shifts = !zero_points.empty() || !offsets.empty();
      outputs.emplace_back(clamped_to(sum, params.clamp),
                           static_cast<double>(runs * (has_shifts ? 2 : 1) + 6) * 0x1p-24 * magnitude);
    }
    return outputs;
  }

  /// In fenced memory of exactly the queried sizes, and layouts that `random` chooses.
  floats computed(random_source& random, const shape& batch, const floats& x, dtype x_type, dtype y_type,
                  const executor& threads = {}) const {
    const flush side = random.pick({flush::at_start, flush::at_end});
    const auto layout_of = [&](const shape& leading, std::size_t last) {
      shape sizes(leading.size() + 1, static_cast<std::int64_t>(last));
      std::copy(leading.begin(), leading.end(), sizes.begin());
      return likely_layout(random, sizes);
    };
    const test_tensor in = float_tensor(x_type, layout_of(batch, k), x, side);
    const test_tensor out(y_type, layout_of(batch, n), side);
    const test_tensor added = test_tensor::of(layout_of({}, bias.size()), bias, side);
    const quantized_tensors stored(random, *this, side);

    const auto run_as = [&](auto uncreated) {
      using linear_type = decltype(uncreated);
      const fenced_bytes memory(must(linear_type::storage_bytes(stored.matrix)), side);
      const bool in_place = random.one_in(4);
      const any_const_view addends = bias.empty() ? no_bias : added;
      const linear_type made =
          must(in_place ? linear_type::create_in_place(stored.matrix, addends, params)
                        : linear_type::create(stored.matrix, addends, params, memory.as<storage>()));
      const bool is_mapped = !in_place && random.one_in(3);
      const linear_type mapped = is_mapped ? must(linear_type::from_packed(made.packed())) : linear_type();
      const auto bound = in_place ? linear_type::scratch_bound_in_place : linear_type::scratch_bound;
      const fenced_bytes working(made.scratch_bytes(in, out, threads), side);
      REQUIRE(working.size() <= must(bound(stored.matrix.values.sizes(), stored.matrix.scales.sizes(),
                                           static_cast<index_t>(count_of(batch)), threads.concurrency())));
      must((is_mapped ? mapped : made).run(in, out, working.as<scratch>(), threads));
    };
    bits == 4 ? run_as(linear_8da4w()) : run_as(linear_8da8w());
    REQUIRE(out.gaps_untouched());
    return floats_in(out);
  }

  floats row_of(const floats& x, std::size_t row) const { return {x.data() + row * k, x.data() + (row + 1) * k}; }
};

layer random_layer(random_source& random, int bits, std::size_t n, std::size_t k, std::size_t group) {
  return {random_quantized(random, bits, n, k, group),
          whole_numbers(random, random.one_in(3) ? 0 : n),
          {random.one_in(4) ? float_range{-900, 500} : no_clamp,
           random.pick({input_scales::by_row, input_scales::by_group})}};
}

/// Rows of whole numbers that span exactly 255, or whose runs each reach 127, so that they quantize with no loss.
void check_quantized_whole_numbers(random_source& random, int bits, const shape& batch, std::size_t n, std::size_t k,
                                   std::size_t group) {
  const layer given = random_layer(random, bits, n, k, group);
  floats x;
  floats expected;
  for (std::size_t row = 0; row < count_of(batch); ++row) {
    const std::int64_t low = k < 2 ? 0 : random.between(-255, 0);
    for (std::size_t i = 0; i < k; ++i) {
      const std::size_t place = (i + row) % k;
      const std::int64_t in_row = low + (place == 0 ? 255 : place == 1 ? 0 : random.between(0, 255));
      const int in_run = i % group % 16 == 0 ? random.pick({127, -127}) : random.between(-127, 127);
      x.push_back(static_cast<float>(given.params.inputs == input_scales::by_row ? in_row : in_run));
    }
    for (const auto& output : given.exact(given.row_of(x, row), dtype::f32)) {
      expected.push_back(static_cast<float>(output.first));
    }
  }
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    const dtype y_type = either_float(random);
    CAPTURE(bits, batch, n, k, group, name_of(y_type));
    REQUIRE(given.computed(random, batch, x, either_float(random), y_type) == stored_as(y_type, expected));
  });
}

}  // namespace

TEST_CASE("quantized products of whole numbers are exact at every tail") {
  random_source random(30);
  for (const int bits : {4, 8}) {
    for (int m = 0; m <= 17; ++m) check_quantized_whole_numbers(random, bits, {m}, 150, 64, 64);
    for (std::size_t n = 0; n <= 130; ++n)
      check_quantized_whole_numbers(random, bits, {random.between(1, 3)}, n, 32, 32);
    for (const shape& batch : {shape{}, shape{2, 3}, shape{3, 1, 2, 2}})
      check_quantized_whole_numbers(random, bits, batch, 5, 32, 32);
    check_quantized_whole_numbers(random, bits, {300}, 40, 32, 32);  // Blocks of rows, and of columns.
  }
}

TEST_CASE("quantized products take groups of any size, and rows of any length") {
  random_source random(35);
  for (const int bits : {4, 8}) {
    for (const std::size_t group : {16U, 18U, 24U, 32U, 36U, 48U, 64U, 96U, 144U, 576U})
      check_quantized_whole_numbers(random, bits, {7}, 35, 576, group);
    for (int m = 1; m <= 13; ++m) check_quantized_whole_numbers(random, bits, {m}, 37, 80, 16);
    for (std::size_t k = 0; k <= 70; ++k) check_quantized_whole_numbers(random, bits, {2}, 9, k, k);
  }
}

TEST_CASE("stacked weights give what each part gives alone") {
  random_source random(36);
  const test_tensor x = float_tensor(dtype::f32, dense({7, 96}), fractions(random, 7 * 96UL));
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    std::vector<quantized_tensors> parts;
    for (const std::size_t rows : {37U, 0U, 3U, 64U})
      parts.emplace_back(random, random_quantized(random, 4, rows, 96, 32));
    const test_tensor bias = test_tensor::vector(fractions(random, 104));
    const dynamic_linear_params params{no_clamp, random.pick({input_scales::by_row, input_scales::by_group})};
    const test_tensor together(dtype::f32, dense({7, 104}));
    must(must(linear_8da4w::create({parts[0].matrix, parts[1].matrix, parts[2].matrix, parts[3].matrix}, bias, params))
             .run(x, together));
    const test_tensor apart(dtype::f32, dense({7, 104}));
    index_t first = 0;
    for (const quantized_tensors& part : parts) {
      const index_t end = first + part.matrix.values.size(0);
      must(must(linear_8da4w::create(part.matrix, must(slice(bias.view(), 0, first, end)), params))
               .run(x, must(slice(apart.view(), 1, first, end))));
      first = end;
    }
    CHECK((floats_in(together) == floats_in(apart)));
  });
  const quantized_tensors usual(random, random_quantized(random, 4, 2, 64, 32));
  const quantized_tensors longer(random, random_quantized(random, 4, 2, 96, 32));
  const quantized_tensors finer(random, random_quantized(random, 4, 2, 64, 16));
  CHECK_REFUSED(linear_8da4w::create({usual.matrix, longer.matrix}), shape_mismatch, "stacked weights");
  CHECK_REFUSED(linear_8da4w::create({usual.matrix, finer.matrix}), shape_mismatch, "stacked scales");
  CHECK_REFUSED(linear_8da4w::create(stacked_weights(nullptr, 0)), invalid_argument, "there are none");
}

TEST_CASE("by groups, an outlier costs only its neighbours their precision") {
  random_source random(37);
  layer given{{8, 1, 64, 64, int8s(32, 0), {1}}};
  given.weights.resize(64, 1);
  floats x(64, 1);
  x[0] = 1e4F;
  CHECK(std::abs(given.computed(random, {}, x, dtype::f32, dtype::f32)[0]) < 0.1F);
  given.params.inputs = input_scales::by_group;
  CHECK(std::abs(given.computed(random, {}, x, dtype::f32, dtype::f32)[0] - 32) < 1e-4F);
}

TEST_CASE("quantized products do not saturate") {
  random_source random(31);
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    for (const int bits : {4, 8}) {
      const auto top = static_cast<std::int8_t>((1 << (bits - 1)) - 1);
      layer given{{bits, 2, 128, 128, int8s(128, top), {1, 1}}};
      given.weights.resize(256, static_cast<std::int8_t>(~top));
      floats x(128, 255);
      x.resize(256, -255);
      const float high = 255.0F * 128 * static_cast<float>(top);
      const float low = -255.0F * 128 * static_cast<float>(top + 1);
      CHECK(given.computed(random, {2}, x, dtype::f32, dtype::f32) == floats{high, low, -high, -low});
    }
  });
}

TEST_CASE("quantized products keep to the error bound, and do not depend on threads or on other rows") {
  random_source random(32);
  thread_pool pool(3);
  for (std::size_t round = 0; round < 8; ++round) {
    const std::size_t k = round < 4 ? 448 : 443;
    layer given = random_layer(random, round % 2 == 0 ? 4 : 8, 140, k, round < 4 ? 64 : k);
    given.params = {no_clamp, round % 4 < 2 ? input_scales::by_row : input_scales::by_group};
    for (float& scale : given.scales) scale = static_cast<float>(random.between(-999, 999)) / 7e4F;
    given.scales = stored_as(any_stored_float(random), given.scales);
    for (const dtype type : {dtype::f32, dtype::bf16}) {
      floats x = fractions(random, 11 * k);
      for (std::size_t i = 0; i < x.size(); ++i)
        x[i] += 0.3F * (static_cast<float>(i / k) - 5);  // NOLINT(bugprone-integer-division)
      x = stored_as(type, x);
      for_each_tier(family::dynamic, [&](const tier& /*current*/) {
        const floats alone = given.computed(random, {11}, x, type, dtype::f32);
        const float* got = alone.data();
        for (std::size_t row = 0; row < 11; ++row) {
          for (const auto& [sum, bound] : given.exact(given.row_of(x, row), type)) {
            REQUIRE(std::abs(static_cast<double>(*got++) - sum) <= bound);
          }
        }
        CHECK((given.computed(random, {11}, x, type, dtype::f32, pool) == alone));
        CHECK((given.computed(random, {}, given.row_of(x, 0), type, dtype::f32) ==
               floats(alone.data(), alone.data() + 140)));
      });
    }
  }
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("zero, tiny, constant and non-finite rows have their documented results") {
  random_source random(33);
  const auto row = [](float most, float one) {
    floats values(64, most);
    values[37] = one;
    return values;
  };
  floats x;
  for (const floats& values : {row(0, -0.0F), row(1e-38F, 0), row(-510, -510), row(1, NAN), row(1, -NAN),
                               row(1, INFINITY), row(1, -INFINITY), row(3e38F, -3e38F), row(255, 0)}) {
    x.insert(x.end(), values.begin(), values.end());
  }
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    for (const int bits : {4, 8}) {
      layer ones{{bits, 1, 64, 64, int8s(64, 1), {1}}, {0.5F}, {{-1e6F, 1e6F}}};
      for (const dtype type : {dtype::f32, dtype::bf16}) {
        CHECK(same_floats(ones.computed(random, {9}, x, type, dtype::f32),
                          {0.5F, 0.5F, -510 * 64 + 0.5F, NAN, NAN, NAN, NAN, NAN, 255 * 63 + 0.5F}));
      }
      ones.params.inputs = input_scales::by_group;
      const floats found = ones.computed(random, {9}, x, dtype::f32, dtype::f32);
      CHECK(
          same_floats({found[0], found[1], found[3], found[4], found[5], found[6]}, {0.5F, 0.5F, NAN, NAN, NAN, NAN}));
    }
  });
}

TEST_CASE("a subnormal weight scale gives the bias") {
  random_source random(34);
  for (const int bits : {4, 8}) {
    const layer pruned{{bits, 1, 32, 32, int8s(32, 7), {FLT_MIN / 2}}, {0.5F}};
    CHECK(pruned.computed(random, {}, floats(32, 1), dtype::f32, dtype::f32) == floats{0.5F});
  }
}

TEST_CASE("quantized layers refuse bad weights, scales, views and memory, and write nothing") {
  const test_tensor nibbles(dtype::u8, dense({3, 32}));
  const auto scales_of = [](const shape& sizes, float last = 1) {
    floats values(count_of(sizes), 1);
    if (!values.empty()) values.back() = last;
    return float_tensor(dtype::bf16, dense(sizes), values);
  };
  const test_tensor scales = scales_of({3, 2});
  for (const std::int64_t groups : {0, 3, 8}) {
    CHECK_REFUSED(linear_8da4w::create(nibbles, scales_of({3, groups})), invalid_argument, "16 weights or more");
  }
  const fenced_bytes memory(must(linear_8da4w::storage_bytes({3, 32}, {3, 2})));
  for (const float bad : {-INFINITY, INFINITY, NAN}) {
    CHECK_REFUSED(linear_8da4w::create(nibbles, scales_of({3, 2}, bad), no_bias, no_clamp, memory.as<storage>()),
                  invalid_argument, "scales: must be finite (channel 2)");
    CHECK_REFUSED(linear_8da8w::create(test_tensor(dtype::i8, dense({2, 5})), test_tensor::vector(floats{1, bad})),
                  invalid_argument, "scales: must be finite (channel 1)");
  }
  CHECK(memory.untouched());
  CHECK_REFUSED(linear_8da4w::create(nibbles, scales_of({4, 2})), shape_mismatch, "scales: wrong size");
  CHECK_REFUSED(linear_8da4w::create(nibbles, test_tensor(dtype::f64, dense({3, 2}))), dtype_mismatch, "scales");
  CHECK_REFUSED(linear_8da4w::create(quantized_matrix{nibbles, scales, scales}), dtype_mismatch, "zero_points");
  CHECK_REFUSED(linear_8da4w::create(quantized_matrix{nibbles, scales, test_tensor(dtype::i8, dense({3, 1}))}),
                shape_mismatch, "zero_points");
  CHECK_REFUSED(linear_8da4w::create(quantized_matrix{nibbles, scales, no_tensor, scales_of({3, 2}, NAN)}),
                invalid_argument, "offsets: must be finite (channel 2)");
  CHECK_REFUSED(
      linear_8da4w::create(quantized_matrix{nibbles, scales, no_tensor, no_tensor, nibble_order::adjacent, true}),
      invalid_argument, "has_odd_length");
  CHECK_REFUSED(linear_8da8w::create(nibbles, scales), dtype_mismatch, "weights");
  CHECK_REFUSED(linear_8da4w::create(nibbles, scales, scales_of({4})), shape_mismatch, "bias");
  CHECK_REFUSED(linear_8da4w::create(nibbles, scales, no_bias, float_range{1, 0}), invalid_argument, "clamp");
  CHECK_REFUSED(linear_8da4w::create(nibbles, scales, no_bias, no_clamp, storage{memory.data(), memory.size() - 1}),
                short_buffer, "storage");
  CHECK_REFUSED(linear_8da4w::storage_bytes({1, INT64_C(1) << 62}, {1, 1}), overflow, "weights");

  const linear_8da4w linear = must(linear_8da4w::create(nibbles, scales));
  const test_tensor x(dtype::f32, dense({2, 64}));
  const test_tensor y(dtype::f32, dense({2, 3}));
  CHECK_REFUSED(linear.run(test_tensor(dtype::f32, dense({2, 32})), y), shape_mismatch, "input: wrong size");
  CHECK_REFUSED(linear.run(test_tensor(dtype::i8, dense({2, 64})), y), dtype_mismatch, "input: must be f32 or bf16");
  CHECK_REFUSED(linear.run(x, test_tensor(dtype::f32, dense({1, 2, 3}))), rank_mismatch, "output");
  CHECK_REFUSED(linear.run(x, make_view<contiguous<2>>(static_cast<float*>(x.view().data()), 2, 3)), overlap, "output");
  CHECK_REFUSED(linear.run(x, y, fenced_bytes(linear.scratch_bytes(x, y) - 1).as<scratch>()), short_buffer, "scratch");
  CHECK_REFUSED(linear_8da4w().run(x, y), invalid_argument, "never created");
  CHECK(y.untouched());
}

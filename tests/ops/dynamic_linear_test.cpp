// `linear_8da4w` and `linear_8da8w` on every kernel, against sums in double.
#include <tenlay/layout.hpp>
#include <tenlay/ops/dynamic_linear.hpp>

#include <algorithm>
#include <cfloat>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// The quantizer of XNNPACK's `qd8`, step by step.
struct quantized_row {
  quantized_row(const floats& row, dtype type) {
    float low = 0;
    float high = 0;
    for (const float x : row) {
      low = std::min(low, x);
      high = std::max(high, x);
    }
    const float multiplier = low == high ? 1 : 255 / (high - low);
    const volatile float below = low * multiplier;  // So that no product is fused with a sum.
    const volatile float above = high * multiplier;
    zero = std::nearbyint(std::clamp((below - 128) + (above + 127) > 0 ? -128 - below : 127 - above, -128.0F, 127.0F));
    scale = 1 / multiplier;
    const float applied = stored_as(type, {multiplier})[0];
    for (const float x : row) values.push_back(std::clamp(std::nearbyint(x * applied) + zero, -128.0F, 127.0F));
  }

  floats values;
  float zero, scale;
};

struct layer {
  int bits;
  std::size_t n, k, group;
  std::vector<std::int8_t> weights{};
  floats scales{}, bias{};
  float_range clamp = no_clamp;

  /// Each output of a row, and the documented bound on its error.
  std::vector<std::pair<double, double>> exact(const floats& x, dtype type) const {
    const quantized_row row(x, type);
    std::vector<std::pair<double, double>> outputs;
    for (std::size_t c = 0; c < n; ++c) {
      double sum = bias.empty() ? 0 : static_cast<double>(bias[c]);
      double magnitude = std::abs(sum);
      for (std::size_t i = 0; i < k; ++i) {
        const double weight =
            weights[c * k + i] * static_cast<double>(scales[(c * k + i) / group]) * static_cast<double>(row.scale);
        sum += weight * static_cast<double>(row.values[i] - row.zero);
        magnitude += std::abs(weight) * static_cast<double>(std::abs(row.values[i]) + std::abs(row.zero));
      }
      outputs.emplace_back(
          std::clamp(sum, static_cast<double>(clamp.low), static_cast<double>(clamp.high)),
          (static_cast<double>(k) / (bits == 4 && group % 32 != 0 ? 16 : 32) + 6) * 0x1p-24 * magnitude);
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
    const shape rows{static_cast<std::int64_t>(n)};
    const test_tensor in = float_tensor(x_type, layout_of(batch, k), x, side);
    const test_tensor out(y_type, layout_of(batch, n), side);
    const test_tensor added = test_tensor::of(layout_of({}, bias.size()), bias, side);

    const auto run = [&](auto uncreated, const test_tensor& values, const test_tensor& factors) {
      using linear_type = decltype(uncreated);
      const dims value_sizes = values.view().sizes();
      const dims factor_sizes = factors.view().sizes();
      const fenced_bytes memory(must(linear_type::storage_bytes(value_sizes, factor_sizes)), side);
      const bool in_place = random.one_in(4);
      const any_const_view offsets = bias.empty() ? no_bias : added;
      const linear_type linear =
          must(in_place ? linear_type::create_in_place(values, factors, offsets, clamp)
                        : linear_type::create(values, factors, offsets, clamp, memory.as<storage>()));
      const auto bound = in_place ? linear_type::scratch_bound_in_place : linear_type::scratch_bound;
      const fenced_bytes working(linear.scratch_bytes(in, out, threads), side);
      REQUIRE(working.size() <=
              must(bound(value_sizes, factor_sizes, static_cast<index_t>(count_of(batch)), threads.concurrency())));
      must(linear.run(in, out, working.as<scratch>(), threads));
    };
    if (bits == 4) {
      run(linear_8da4w(), test_tensor::of(layout_of(rows, k / 2), nibbles(), side),
          float_tensor(dtype::bf16, layout_of(rows, k / group), scales, side));
    } else {
      run(linear_8da8w(), test_tensor::of(layout_of(rows, k), weights, side),
          test_tensor::of(layout_of({}, n), scales, side));
    }
    REQUIRE(out.gaps_untouched());
    return floats_in(out);
  }

  std::vector<std::uint8_t> nibbles() const {
    std::vector<std::uint8_t> bytes;
    for (std::size_t i = 0; i < weights.size(); i += 2) {
      bytes.push_back(static_cast<std::uint8_t>(weights[i] + 8 + 16 * (weights[i + 1] + 8)));
    }
    return bytes;
  }

  floats row_of(const floats& x, std::size_t row) const { return {x.data() + row * k, x.data() + (row + 1) * k}; }
};

/// With scales that are 0 or powers of two, and a bias of whole numbers.
layer random_layer(random_source& random, int bits, std::size_t n, std::size_t k, std::size_t group) {
  layer made{bits, n, k, group};
  const int half = 1 << (bits - 1);
  for (std::size_t i = 0; i < n * k; ++i)
    made.weights.push_back(static_cast<std::int8_t>(random.between(-half, half - 1)));
  for (std::size_t i = 0; i < (bits == 4 ? n * k / group : n); ++i)
    made.scales.push_back(random.pick({0.5F, 1.0F, 2.0F, -1.0F, 0.0F}));
  made.bias = whole_numbers(random, random.one_in(3) ? 0 : n);
  made.clamp = random.one_in(4) ? float_range{-900, 500} : no_clamp;
  return made;
}

/// Rows of whole numbers that span exactly 255, so that they quantize with no loss.
void check_quantized_whole_numbers(random_source& random, int bits, const shape& batch, std::size_t n, std::size_t k,
                                   std::size_t group) {
  const layer given = random_layer(random, bits, n, k, group);
  floats x;
  floats expected;
  for (std::size_t row = 0; row < count_of(batch); ++row) {
    const std::int64_t low = k < 2 ? 0 : random.between(-255, 0);
    for (std::size_t i = 0; i < k; ++i) {
      const std::size_t place = (i + row) % k;
      x.push_back(static_cast<float>(low + (place == 0 ? 255 : place == 1 ? 0 : random.between(0, 255))));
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
  for (const std::size_t group : {16U, 32U, 48U, 64U, 96U, 144U, 192U, 576U})
    check_quantized_whole_numbers(random, 4, {7}, 35, 576, group);
  for (int m = 1; m <= 13; ++m) check_quantized_whole_numbers(random, 4, {m}, 37, 80, 16);
  for (std::size_t k = 0; k <= 70; ++k) check_quantized_whole_numbers(random, 8, {2}, 9, k, k);
}

TEST_CASE("quantized products do not saturate") {
  random_source random(31);
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    for (const int bits : {4, 8}) {
      const auto top = static_cast<std::int8_t>((1 << (bits - 1)) - 1);
      layer given{bits, 2, 128, 128, std::vector<std::int8_t>(128, top), {1, 1}};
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
  for (const int bits : {4, 8}) {
    const std::size_t k = bits == 4 ? 448 : 443;
    layer given = random_layer(random, bits, 140, k, bits == 4 ? 64 : k);
    given.clamp = no_clamp;
    for (float& scale : given.scales)
      scale = static_cast<float>(bf16(static_cast<float>(random.between(1, 999)) / 7e4F));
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
      const layer ones{bits, 1, 64, 64, std::vector<std::int8_t>(64, 1), {1}, {0.5F}, {-1e6F, 1e6F}};
      for (const dtype type : {dtype::f32, dtype::bf16}) {
        CHECK(same_floats(ones.computed(random, {9}, x, type, dtype::f32),
                          {0.5F, 0.5F, -510 * 64 + 0.5F, NAN, NAN, NAN, NAN, NAN, 255 * 63 + 0.5F}));
      }
    }
  });
}

TEST_CASE("a subnormal weight scale gives the bias") {
  random_source random(34);
  for (const int bits : {4, 8}) {
    const layer pruned{bits, 1, 32, 32, std::vector<std::int8_t>(32, 7), {FLT_MIN / 2}, {0.5F}};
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
    CHECK_REFUSED(linear_8da4w::create(nibbles, scales_of({3, groups})), invalid_argument, "a multiple of 16");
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
  CHECK_REFUSED(linear_8da4w::create(nibbles, test_tensor(dtype::f32, dense({3, 2}))), dtype_mismatch, "scales");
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

#include <tenlay/ops/lookup_s8.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

template <class Operator>
int8s mapped(const Operator& made, const int8s& values) {
  const test_tensor both = test_tensor::vector(values);
  must(made.run(both, both));
  return both.values<std::int8_t>();
}

}  // namespace

TEST_CASE("lookup_s8 reads every entry, in any layouts and dtypes, and knows a table that only clamps") {
  random_source random(20);
  for (int trial = 0; trial < 24; ++trial) {
    byte_table table{{}, random.pick({dtype::i8, dtype::u8}), random.pick({dtype::i8, dtype::u8})};
    const bool clamps = trial % 3 == 0;
    const int flips[] = {table.from == dtype::u8 ? 0 : 128, table.to == dtype::u8 ? 0 : 128};
    for (int i = 0; i < 256; ++i)
      table.entries[i] = static_cast<std::uint8_t>(clamps ? std::clamp(i ^ flips[0], trial, 255 - 2 * trial) ^ flips[1]
                                                          : random.between(0, 255));
    const shape sizes{random.between(4, 40), random.between(64, 131)};
    const test_tensor x(table.from, trial % 2 == 0 ? dense(sizes) : random_layout(random, sizes, true));
    x.fill_with_noise(random);
    std::vector<std::uint8_t> expected = x.values<std::uint8_t>();
    for (std::uint8_t& value : expected) value = table.entries[value];
    for_each_tier(family::map, [&](const tier& /*current*/) {
      const lookup_s8 made = must(lookup_s8::create(table));
      CHECK(made.kernel_name().substr(0, 5) == (clamps ? "clamp" : "looku"));
      const test_tensor y(table.to, trial % 4 == 0 ? dense(sizes) : random_layout(random, sizes));
      must(made.run(x, y));
      REQUIRE((y.values<std::uint8_t>() == expected));
      REQUIRE(y.gaps_untouched());
    });
  }
}

TEST_CASE("requantize_s8 rounds twice, clamp_s8 clamps, and tables chain") {
  CHECK(mapped(must(requantize_s8::create({1, 1, 4, -3})), {6, -5, 11}) == int8s{-1, -5, 0});
  CHECK(mapped(must(requantize_s8::create({1e30, 0, 1e-30, 0})), {-1, 0, 1}) == int8s{-128, 0, 127});
  CHECK(mapped(must(clamp_s8::create({-2, 9})), {-128, 3, 127}) == int8s{-2, 3, 9});
  const byte_table unsigned_half = must(table_of(unary_params{1, 0, 2, 128, dtype::i8, dtype::u8}));
  CHECK(unsigned_half.entries[254] == 127);
  CHECK(must(chained(must(table_of(int8_range{0, 50})), unsigned_half)).entries[100] == 153);
  CHECK_REFUSED(chained(unsigned_half, unsigned_half), dtype_mismatch, "the second table's input");
  CHECK_REFUSED(requantize_s8::create({1, -1, 1, 0, dtype::u8}), invalid_argument,
                "input_zero_point: must be from 0 to 255");
  CHECK_REFUSED(lookup_s8::create(*table_of(int8_range{1, 0})), dtype_mismatch, "the table's input");
  CHECK_REFUSED(activation_s8::create({activation::elu, {}, std::nan("")}), invalid_argument, "alpha");
  const test_tensor signed_bytes = test_tensor::vector(int8s{1});
  CHECK_REFUSED(must(lookup_s8::create(unsigned_half)).run(signed_bytes, signed_bytes), dtype_mismatch, "output");
}

namespace {

/// Outside its domain, a function gives what it tends to at 0.
double int8_activation(activation function, double x) {
  const bool needs_positive = function >= activation::log && function <= activation::rsqrt;
  return plain_activation(function, needs_positive ? std::max(x, 0.0) : x, function == activation::elu ? 1 : 0.25);
}

}  // namespace

TEST_CASE("each activation is the nearest step to its formula, and TensorFlow Lite's is within one") {
  int8s all(256);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<std::int8_t>(i);
  for (const double scale : {0.003, 0.0471, 0.3}) {
    for (std::size_t code = 0; code <= static_cast<std::size_t>(activation::square); ++code) {
      const auto function = static_cast<activation>(code);
      const unary_params sides{scale, -9,
                               code == 0   ? 1.0 / 256
                               : code == 1 ? 1.0 / 128
                                           : 0.9 * scale,
                               code == 0   ? -128
                               : code == 1 ? 0
                                           : 11};
      for (const bool as_tflite : {false, true}) {
        const int8s found = mapped(
            must(activation_s8::create({function, sides, function == activation::elu ? 1 : 0.25, as_tflite})), all);
        double worst = 0;
        for (std::size_t i = 0; i < all.size(); ++i) {
          const double steps =
              int8_activation(function, scale * (all[i] + 9)) / sides.output_scale + sides.output_zero_point;
          worst = std::max(worst, std::abs(found[i] - std::clamp(steps, -128.0, 127.0)));
        }
        CAPTURE(scale, code);
        CHECK(worst <= (as_tflite ? 1 : 0.50001));
      }
    }
  }
}

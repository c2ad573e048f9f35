#include <tenlay/ops/quantize_weights.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"

using namespace tenlay;
using namespace testing;

TEST_CASE("int4 weights come out in ExecuTorch's format") {
  floats source{-15, 14, 0, 2, 1, 3, 15, -1};
  source.resize(64, 0);
  const test_tensor nibbles(dtype::u8, dense({1, 32}));
  const test_tensor scales(dtype::bf16, dense({1, 2}));
  must(quantize_weights_int4(test_tensor::of(dense({1, 64}), source), nibbles, scales));
  std::vector<std::uint8_t> expected{0xF0, 0x98, 0xA8, 0x8F};
  expected.resize(32, 0x88);
  CHECK(nibbles.values<std::uint8_t>() == expected);
  CHECK(floats_in(scales) == floats{2, 1});
}

TEST_CASE("quantized weights are within half a step of their source, in any layout") {
  random_source random(40);
  for (int round = 0; round < 20; ++round) {
    const dtype type = either_float(random);
    floats values = fractions(random, 3 * 128UL);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::ldexp(values[i], static_cast<int>(i / 64));
    values = stored_as(type, values);
    const test_tensor source = float_tensor(type, random_layout(random, {3, 128}), values);

    const test_tensor nibbles(dtype::u8, random_layout(random, {3, 64}));
    const test_tensor group_scales(dtype::bf16, random_layout(random, {3, 2}));
    must(quantize_weights_int4(source, nibbles, group_scales));
    const test_tensor bytes(dtype::i8, random_layout(random, {3, 128}));
    const test_tensor row_scales(dtype::f32, random_layout(random, {3}));
    must(quantize_weights_int8(source, bytes, row_scales));

    const auto pairs = nibbles.values<std::uint8_t>();
    const auto singles = bytes.values<std::int8_t>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float coarse = floats_in(group_scales)[i / 64];
      const float fine = floats_in(row_scales)[i / 128];
      const int nibble = (i % 2 == 0 ? pairs[i / 2] % 16 : pairs[i / 2] / 16) - 8;
      // Rounding the scale down to a bf16 can leave the largest weight a little further off.
      REQUIRE(std::abs(values[i] / coarse - static_cast<float>(nibble)) <= (nibble == 7 ? 0.53F : 0.5F));
      REQUIRE(std::abs(values[i] / fine - static_cast<float>(singles[i])) <= 0.5F);
      REQUIRE(coarse <= std::ldexp(1.01F / 7.5F, static_cast<int>(i / 64)));
    }
    CHECK(std::count(singles.begin(), singles.end(), 127) + std::count(singles.begin(), singles.end(), -127) >= 3);
  }
}

TEST_CASE("weight quantizers refuse bad input, and write nothing") {
  const test_tensor nibbles(dtype::u8, dense({2, 16}));
  const test_tensor scales(dtype::bf16, dense({2, 1}));
  floats values(64, 1);
  CHECK_REFUSED(quantize_weights_int4(test_tensor::of(dense({2, 24}), values), nibbles, scales), invalid_argument,
                "a multiple of 16");
  CHECK_REFUSED(quantize_weights_int4(test_tensor::of(dense({1, 32}), values), nibbles, scales), shape_mismatch,
                "weights");
  CHECK_REFUSED(quantize_weights_int4(nibbles, nibbles, scales), dtype_mismatch, "source: must be f32 or bf16");
  CHECK_REFUSED(quantize_weights_int8(test_tensor::of(dense({2, 16}), values), nibbles, scales), dtype_mismatch,
                "weights");
  for (const float bad : {NAN, -INFINITY}) {
    values.back() = bad;
    CHECK_REFUSED(quantize_weights_int4(test_tensor::of(dense({2, 32}), values), nibbles, scales), invalid_argument,
                  "source: has a NaN or an infinity (channel 1)");
  }
  CHECK(nibbles.untouched());
  CHECK(scales.untouched());
}

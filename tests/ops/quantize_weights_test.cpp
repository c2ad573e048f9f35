#include <tenlay/ops/embedding.hpp>
#include <tenlay/ops/quantize_weights.hpp>
#include <tenlay/tensor.hpp>

#include <limits>
#include <numeric>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"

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

namespace {

/// The squared error of each group of a row.
template <class Quantize>
floats errors_of(const floats& row, dtype value_type, std::int64_t groups, dtype scale_type, Quantize quantize) {
  const auto length = static_cast<std::int64_t>(row.size());
  const bool are_nibbles = value_type == dtype::u8;
  const test_tensor values(value_type, dense({1, are_nibbles ? (length + 1) / 2 : length}));
  const test_tensor scales(scale_type, dense({1, groups}));
  must(quantize(test_tensor::of(dense({1, length}), row), values, scales));
  quantized_matrix made{values, scales};
  made.has_odd_length = are_nibbles && length % 2 == 1;
  const test_tensor restored(dtype::f32, dense({1, length}));
  must(embed(made, test_tensor::vector(int32s{0}), restored));
  floats errors(static_cast<std::size_t>(groups));
  const floats found = floats_in(restored);
  for (std::size_t i = 0; i < row.size(); ++i)
    errors[i * errors.size() / row.size()] += (found[i] - row[i]) * (found[i] - row[i]);
  return errors;
}

auto int4_by(int4_method method) {
  return [method](const test_tensor& source, const test_tensor& values, const test_tensor& scales) {
    return quantize_weights_int4(source, values, scales, method);
  };
}

/// Nearly Gaussian, with a variance of 1.
floats bell_shaped(random_source& random, std::size_t count) {
  floats all(count);
  for (float& value : all) {
    for (const float part : fractions(random, 12)) value += part / 2;
  }
  return all;
}

float root_of_mean(const floats& errors, std::size_t count) {
  return std::sqrt(std::accumulate(errors.begin(), errors.end(), 0.0F) / static_cast<float>(count));
}

}  // namespace

TEST_CASE("the searched scale has less error than either plain one") {
  random_source random(41);
  const floats row = bell_shaped(random, 32 * 200UL);
  const floats plain = errors_of(row, dtype::u8, 200, dtype::f32, int4_by(int4_method::largest_magnitude));
  const floats searched = errors_of(row, dtype::u8, 200, dtype::f32, int4_by(int4_method::least_error));
  floats of_q4_0;
  for (auto first = row.begin(); first != row.end(); first += 32) {
    const float scale =
        *std::max_element(first, first + 32, [](float a, float b) { return std::abs(a) < std::abs(b); }) / -8;
    for (auto x = first; x != first + 32; ++x)
      of_q4_0.push_back(std::pow(*x - scale * std::min(std::nearbyint(*x / scale), 7.0F), 2.0F));
  }
  CHECK(root_of_mean(searched, row.size()) < 0.96F * root_of_mean(of_q4_0, row.size()));
  CHECK(root_of_mean(searched, row.size()) < 0.9F * root_of_mean(plain, row.size()));
}

TEST_CASE("the search spares the columns that are important") {
  random_source random(43);
  const floats row = bell_shaped(random, 32 * 200UL);
  floats importance(row.size());
  const auto weighed = [&](const test_tensor& source, const test_tensor& values, const test_tensor& scales) {
    return quantize_weights_int4(source, values, scales,
                                 make_view<contiguous<1>>(importance.data(), importance.size()));
  };
  const floats plain = errors_of(row, dtype::u8, 200, dtype::f32, int4_by(int4_method::least_error));
  CHECK(root_of_mean(errors_of(row, dtype::u8, 200, dtype::f32, weighed), 1) < 1.001F * root_of_mean(plain, 1));

  // With one such column in each group, the scale can suit that one exactly.
  for (std::size_t k = 5; k < row.size(); k += 32) importance[k] = 1e30F;
  fixed_tensor<std::uint8_t, extents<1, 3200>> nibbles;
  fixed_tensor<float, extents<1, 200>> scales;
  fixed_tensor<float, extents<1, 6400>> restored;
  const auto source = make_view<contiguous<2>>(row.data(), 1, 6400);
  const auto weights = make_view<contiguous<1>>(importance.data(), 6400);
  must(quantize_weights_int4(source, nibbles, scales, weights));
  const fixed_tensor<std::int32_t, extents<1>> first_row;
  must(embed(quantized_matrix{nibbles, scales}, first_row, restored));
  floats misses;
  for (index_t k = 5; k < 6400; k += 32) misses.push_back(std::pow(restored(0, k) - source(0, k), 2.0F));
  CHECK(root_of_mean(misses, misses.size()) < 0.7F * root_of_mean(plain, row.size()));

  CHECK_REFUSED(quantize_weights_int4(source, nibbles, scales, slice<0>(weights, 0, 32)), shape_mismatch, "importance");
  importance[9] = std::numeric_limits<float>::infinity();
  CHECK_REFUSED(quantize_weights_int4(source, nibbles, scales, weights), invalid_argument, "importance");
}

TEST_CASE("the search finds weights that were quantized before, and bears zeros and extremes") {
  for (const float scale : {0.25F, -3.0F, 0.0F, 0x1p60F, 0x1p-60F}) {
    for (const int lowest : {-8, -7}) {
      floats row;
      for (int i = 0; i < 33; ++i) row.push_back(scale * static_cast<float>(lowest + i % (8 - lowest)));
      CHECK(errors_of(row, dtype::u8, 1, dtype::bf16, int4_by(int4_method::least_error)) == floats{0});
    }
  }
}

TEST_CASE("int8 weights can have groups, and threads change no weight") {
  random_source random(42);
  floats row = bell_shaped(random, 96);
  row[0] = 500;
  const auto int8 = [](const test_tensor& source, const test_tensor& values, const test_tensor& scales) {
    return quantize_weights_int8(source, values, scales);
  };
  CHECK(root_of_mean({errors_of(row, dtype::i8, 3, dtype::f16, int8)[2]}, 32) < 0.01F);

  const test_tensor source = float_tensor(dtype::f16, dense({9, 64}), bell_shaped(random, 9 * 64UL));
  const auto quantized = [&](const executor& threads) {
    const test_tensor nibbles(dtype::u8, dense({9, 32}));
    const test_tensor scales(dtype::f16, dense({9, 2}));
    must(quantize_weights_int4(source, nibbles, scales, int4_method::least_error, threads));
    return std::pair(nibbles.values<std::uint8_t>(), floats_in(scales));
  };
  thread_pool pool(3);
  CHECK((quantized(pool) == quantized({})));
}

TEST_CASE("weight quantizers refuse bad input, and write nothing") {
  const test_tensor nibbles(dtype::u8, dense({2, 16}));
  const test_tensor scales(dtype::bf16, dense({2, 1}));
  floats values(64, 1);
  CHECK_REFUSED(
      quantize_weights_int4(test_tensor::of(dense({2, 32}), values), nibbles, test_tensor(dtype::f16, dense({2, 4}))),
      invalid_argument, "16 weights or more");
  const test_tensor narrow_scales(dtype::f16, dense({2, 1}));
  CHECK_REFUSED(quantize_weights_int4(test_tensor::of(dense({2, 32}), floats(64, 1e6F)), nibbles, narrow_scales),
                overflow, "too large for scales in f16");
  CHECK_REFUSED(quantize_weights_int4(test_tensor::of(dense({1, 32}), values), nibbles, scales), shape_mismatch,
                "weights");
  CHECK_REFUSED(quantize_weights_int4(nibbles, nibbles, scales), dtype_mismatch, "source: must be f32");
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

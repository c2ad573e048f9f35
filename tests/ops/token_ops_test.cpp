// What a language model does to each token between its products, against the same in double.
#include <tenlay/ops/elementwise_f32.hpp>
#include <tenlay/ops/embedding.hpp>
#include <tenlay/ops/rms_norm_f32.hpp>
#include <tenlay/ops/rotary_f32.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/plain_loops.hpp"
#include "tests/support/quantized_case.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Calls run(input, output) on every tier, and sometimes in place.
template <class Run>
void check_tokens(random_source& random, family kind, const shape& sizes, const floats& values,
                  const std::vector<bounded>& wanted, Run run) {
  for_each_tier(kind, [&](const tier& /*current*/) {
    const test_tensor x = float_tensor(either_float(random), likely_layout(random, sizes), values);
    const test_tensor apart(either_float(random), likely_layout(random, sizes));
    const test_tensor& y = random.one_in(3) ? x : apart;
    must(run(x, y));
    CAPTURE(sizes);
    REQUIRE(first_miss(y, wanted) == no_miss);
  });
}

/// Either dtype holds them.
floats narrow_fractions(random_source& random, std::size_t count) {
  return stored_as(dtype::bf16, fractions(random, count));
}

}  // namespace

TEST_CASE("an RMS norm is within its bound") {
  random_source random(93);
  for (const std::size_t size : {1U, 3U, 16U, 37U, 576U, 2100U}) {
    floats x = narrow_fractions(random, 3 * size);
    std::fill_n(x.begin(), size, 0.0F);
    const floats gains = random.one_in(3) ? floats() : whole_numbers(random, size);
    std::vector<bounded> wanted;
    for (std::size_t first = 0; first < x.size(); first += size) {
      double squares = 0;
      for (std::size_t i = 0; i < size; ++i) squares += std::pow(static_cast<double>(x[first + i]), 2);
      for (std::size_t i = 0; i < size; ++i) {
        const double value = static_cast<double>(x[first + i] * (gains.empty() ? 1 : gains[i])) /
                             std::sqrt(squares / static_cast<double>(size) + 0.125);
        wanted.push_back({value, 2e-6 * std::abs(value)});
      }
    }
    check_tokens(random, family::float_fold, {3, static_cast<std::int64_t>(size)}, x, wanted,
                 [&](const test_tensor& in, const test_tensor& out) {
                   const rms_norm_f32 norm = must(rms_norm_f32::create({0.125F}));
                   return gains.empty() ? norm.run(in, out) : norm.run(in, test_tensor::vector(gains), out);
                 });
  }
  const test_tensor x(dtype::f32, dense({2, 4}));
  CHECK_REFUSED(must(rms_norm_f32::create()).run(x, test_tensor::vector(floats(3)), x), shape_mismatch, "gains");
  CHECK_REFUSED(rms_norm_f32::create({-1}), invalid_argument, "epsilon");
}

TEST_CASE("rotary embedding turns each pair by the angle of its position") {
  random_source random(94);
  for (int round = 0; round < 30; ++round) {
    const std::int64_t pairs = round < 20 ? round + 1 : random.pick({32, 40, 64});
    const std::int64_t size = 2 * pairs + (pairs == 64 ? 0 : random.pick({0, 0, 5}));  // A small core takes 128.
    const std::int64_t position = random.pick({0, 7, 1000000});
    const bool is_adjacent = random.one_in(2);
    const float stretch = random.pick({1.0F, 4.0F});
    const shape sizes{2, 2, 3, size};
    const floats x = narrow_fractions(random, count_of(sizes));
    std::vector<bounded> wanted;
    for (const float value : x) wanted.push_back({static_cast<double>(value), 0});
    for (std::int64_t turn = 0; turn < 12 * pairs; ++turn) {
      const std::int64_t head = turn / pairs;
      const std::int64_t i = turn % pairs;
      const double angle = static_cast<double>(position + head % 3) *
                           std::pow(1e4, -static_cast<double>(i) / static_cast<double>(pairs)) /
                           static_cast<double>(stretch);
      bounded& a = wanted[static_cast<std::size_t>(head * size + (is_adjacent ? 2 * i : i))];
      bounded& b = (&a)[is_adjacent ? 1 : pairs];
      const double turned = a.value * std::cos(angle) - b.value * std::sin(angle);
      b = {a.value * std::sin(angle) + b.value * std::cos(angle), 0x1p-22};
      a = {turned, 0x1p-22};
    }
    const test_tensor cosines(dtype::f32, dense({3, pairs}));
    const test_tensor sines(dtype::f32, dense({3, pairs}));
    const test_tensor stretches = test_tensor::vector(floats(static_cast<std::size_t>(pairs), stretch));
    must(fill_rotary_tables(1e4, position, cosines, sines, stretch == 1 ? no_tensor : stretches));
    check_tokens(random, family::float_fold, sizes, x, wanted, [&](const test_tensor& in, const test_tensor& out) {
      return must(rotary_f32::create({is_adjacent ? rotary_pairs::adjacent : rotary_pairs::halves}))
          .run(in, cosines, sines, out);
    });
  }
}

TEST_CASE("rotary embedding refuses tables that do not fit, and writes nothing") {
  const rotary_f32 rotary = must(rotary_f32::create());
  const test_tensor x(dtype::f32, dense({2, 3, 8}));
  const test_tensor fitting(dtype::f32, dense({3, 4}));
  for (const shape& sizes : {shape{3, 5}, shape{2, 4}, shape{3, 0}}) {
    const test_tensor table(dtype::f32, dense(sizes));
    CHECK_REFUSED(rotary.run(x, table, table, x), shape_mismatch, "cosines");
  }
  CHECK_REFUSED(rotary.run(x, fitting, test_tensor(dtype::f32, dense({3, 4}, {1, 0})), x), layout_mismatch, "sines");
  const test_tensor other(dtype::f32, dense({3, 4}));
  CHECK_REFUSED(fill_rotary_tables(0, 0, fitting, other), invalid_argument, "base");
  CHECK_REFUSED(fill_rotary_tables(1e4, 0, fitting, fitting), overlap, "sines");
  CHECK_REFUSED(fill_rotary_tables(1e4, 0, fitting, other, test_tensor::vector(floats{1, 1, 0, 1})), invalid_argument,
                "stretches");
  CHECK((x.untouched() && fitting.untouched()));
}

TEST_CASE("a gate is its function of one tensor, times the other") {
  random_source random(95);
  for (const activation function : {activation::silu, activation::gelu, activation::gelu_tanh}) {
    floats gates = narrow_fractions(random, 3 * 37UL);
    const floats ups = whole_numbers(random, gates.size());
    std::vector<bounded> wanted;
    for (float& gate : gates) {
      const auto x = static_cast<double>(gate *= 8);
      const double value = plain_activation(function, x) * static_cast<double>(ups[wanted.size()]);
      wanted.push_back({value, 1e-6 * (std::abs(value) + 1)});
    }
    check_tokens(random, family::float_map, {3, 37}, gates, wanted, [&](const test_tensor& in, const test_tensor& out) {
      return must(gated_f32::create({function}))
          .run(in, float_tensor(either_float(random), likely_layout(random, {3, 37}), ups), out);
    });
  }
  CHECK_REFUSED(gated_f32::create({activation::square}), invalid_argument, "must be silu, gelu or gelu_tanh");
}

TEST_CASE("an embedding gives the real values of the rows that are named") {
  random_source random(96);
  const std::vector<std::int64_t> named{4, 0, 4, 2, 1, 3};
  for (int round = 0; round < 40; ++round) {
    const std::size_t group = random.pick({16U, 32U, 50U, 64U, 7U, 37U});
    const quantized_case table =
        random_quantized(random, round % 2 == 0 ? 4 : 8, 5, group % 2 == 0 ? 2 * group : group, group);
    const auto length = static_cast<std::int64_t>(table.k);
    floats reals;
    for (std::size_t i = 0; i < table.weights.size(); ++i)
      reals.push_back(static_cast<float>(table.scaled(i) + table.shift(i)));
    floats wanted;
    for (const std::int64_t id : named)
      wanted.insert(wanted.end(), reals.begin() + static_cast<std::ptrdiff_t>(id * length),
                    reals.begin() + static_cast<std::ptrdiff_t>((id + 1) * length));
    const layout where = likely_layout(random, {2, 3});
    const test_tensor ids =
        random.one_in(2) ? test_tensor::of(where, named) : test_tensor::of(where, int32s(named.begin(), named.end()));
    const dtype type = either_float(random);
    const test_tensor out(type, likely_layout(random, {2, 3, length}));
    must(round % 4 < 3 ? embed(quantized_tensors(random, table).matrix, ids, out)
                       : embed(float_tensor(dtype::f16, likely_layout(random, {5, length}), reals), ids, out));
    REQUIRE((floats_in(out) == stored_as(type, wanted) && out.gaps_untouched()));
  }

  const quantized_tensors table(random, random_quantized(random, 4, 5, 32, 32));
  const test_tensor out(dtype::f32, dense({2, 32}));
  for (const int bad : {-1, 5})
    CHECK_REFUSED(embed(table.matrix, test_tensor::vector(int32s{0, bad}), out), out_of_range, "ids");
  CHECK_REFUSED(embed(table.matrix, test_tensor::vector(floats{0, 1}), out), dtype_mismatch, "ids");
  CHECK_REFUSED(embed(table.matrix, test_tensor::vector(int32s{0}), out), shape_mismatch, "output");
  CHECK(out.untouched());
}

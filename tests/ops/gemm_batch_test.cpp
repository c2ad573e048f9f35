// Batches, broadcasting, scaling and clamps in `gemm` and `linear_bf16`. Whole numbers make every result exact.
#include <tenlay/layout.hpp>
#include <tenlay/ops/gemm.hpp>
#include <tenlay/ops/linear_bf16.hpp>

#include <iterator>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct operand {
  shape sizes;
  floats values;

  /// Aligned at the last axis, and repeated along those of size 1.
  float at(const shape& index) const {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      position = position * sizes[axis] + index[index.size() - sizes.size() + axis] % sizes[axis];
    }
    return values[static_cast<std::size_t>(position)];
  }

  test_tensor stored(random_source& random, dtype type) const {
    return float_tensor(type, likely_layout(random, sizes), values);
  }
};

operand whole_operand(random_source& random, const shape& sizes) {
  return {sizes, whole_numbers(random, count_of(sizes))};
}

shape joined(shape front, const shape& back) {
  std::copy(back.begin(), back.end(), std::back_inserter(front));
  return front;
}

/// Sizes that broadcast to these.
shape thinned(random_source& random, shape sizes) {
  for (std::int64_t& size : sizes) size = random.one_in(3) ? 1 : size;
  while (!sizes.empty() && random.one_in(4)) sizes.erase(sizes.begin());
  return sizes;
}

floats plain_product(const operand& a, const operand& b, const operand& addend, const shape& sizes,
                     const gemm_params& params) {
  floats results;
  const std::size_t last = sizes.size() - 1;
  for (std::size_t position = 0; position < count_of(sizes); ++position) {
    shape index(sizes.size());
    auto rest = static_cast<std::int64_t>(position);
    for (std::size_t axis = sizes.size(); axis-- > 0; rest /= sizes[axis]) index[axis] = rest % sizes[axis];
    shape in_a = index;
    shape in_b = index;
    float sum = 0;
    for (std::int64_t k = 0; k < a.sizes.back(); ++k) {
      in_a[last] = in_b[last - 1] = k;
      sum += a.at(in_a) * b.at(in_b);
    }
    results.push_back(
        std::clamp(params.alpha * sum + params.beta * addend.at(index), params.clamp.low, params.clamp.high));
  }
  return results;
}

shape random_batch(random_source& random) {
  shape batch(static_cast<std::size_t>(random.between(0, 3)));
  for (std::int64_t& size : batch) size = random.between(1, 3);
  return batch;
}

float_range random_clamp(random_source& random) { return random.pick({no_clamp, float_range{-20, 35}}); }

}  // namespace

TEST_CASE("gemm broadcasts its batches and its addend, and scales and clamps") {
  random_source random(20);
  thread_pool pool(2);
  for (int round = 0; round < 150; ++round) {
    const std::int64_t m = random.between(1, 7);
    const std::int64_t n = random.pick({1, 5, 19, 64});
    const std::int64_t k = random.between(0, 9);
    const shape batch = random_batch(random);
    const bool a_is_whole = random.one_in(2);
    const shape sizes = joined(batch, {m, n});
    const operand a = whole_operand(random, joined(a_is_whole ? batch : thinned(random, batch), {m, k}));
    const operand b = whole_operand(random, joined(a_is_whole ? thinned(random, batch) : batch, {k, n}));
    const bool accumulates = random.one_in(4);
    const operand addend = whole_operand(random, accumulates ? sizes : thinned(random, sizes));
    const gemm_params params{random.pick({1.0F, 1.0F, -0.5F}), random.pick({1.0F, 1.0F, 0.0F, 2.0F}),
                             random_clamp(random)};
    const floats expected = plain_product(a, b, addend, sizes, params);

    for_each_tier(family::gemm, [&](const tier& /*current*/) {
      CAPTURE(a.sizes, b.sizes, addend.sizes, accumulates, params.alpha, params.beta);
      const dtype type = either_float(random);
      const test_tensor added = addend.stored(random, accumulates ? type : either_float(random));
      const test_tensor c = accumulates ? added : test_tensor(type, likely_layout(random, sizes));
      const dtype factors = either_float(random);
      const test_tensor left = a.stored(random, factors);
      const test_tensor right = b.stored(random, factors);
      must(gemm(left, right, added, c, params, random.one_in(3) ? executor(pool) : executor()));
      REQUIRE(floats_in(c) == stored_as(type, expected));
      REQUIRE(c.gaps_untouched());
    });
  }
}

TEST_CASE("gemm's scratch bound is the most that any way of repeating b needs") {
  const test_tensor c(dtype::f32, dense({5, 7, 3, 90}));
  std::size_t most = 0;
  for (const dtype type : {dtype::bf16, dtype::f32}) {
    const test_tensor a(type, dense({5, 7, 3, 40}));
    for (const shape& stored : {shape{5, 7, 40, 90}, shape{1, 7, 40, 90}, shape{5, 1, 40, 90}, shape{1, 1, 40, 90}}) {
      for (const test_tensor& b : {test_tensor(type, dense(stored)), test_tensor(type, dense(stored, {0, 1, 3, 2}))}) {
        most = std::max(most, gemm_scratch_bytes(a, must(broadcast(b.view(), {5, 7, 40, 90})), c));
      }
    }
  }
  CHECK(must(gemm_scratch_bound({5, 7, 3, 40}, {5, 7, 40, 90})) == most);
  CHECK(must(gemm_scratch_bound({0, 7, 3, 40}, {40, 0})) == 0);
}

TEST_CASE("linear_bf16 takes any rank, and clamps") {
  random_source random(21);
  for (int round = 0; round < 60; ++round) {
    const std::int64_t n = random.pick({3, 64, 70});
    const std::int64_t k = random.between(1, 40);
    const shape batch = random_batch(random);
    const operand x = whole_operand(random, joined(batch, {k}));
    const operand bias = whole_operand(random, {n});
    const test_tensor weights = whole_operand(random, {n, k}).stored(random, dtype::bf16);
    const floats rows = floats_in(weights);
    operand b{{k, n}, {}};
    for (std::int64_t i = 0; i < k * n; ++i) b.values.push_back(rows[static_cast<std::size_t>(i % n * k + i / n)]);
    const float_range clamp = random_clamp(random);
    const floats expected = plain_product(x, b, bias, joined(joined({1}, batch), {n}), {1, 1, clamp});

    for_each_tier(family::gemm, [&](const tier& /*current*/) {
      CAPTURE(x.sizes, n);
      const test_tensor added = bias.stored(random, either_float(random));
      const linear_bf16 linear = must(random.one_in(2) ? linear_bf16::create(weights, added, clamp)
                                                       : linear_bf16::create_in_place(weights, added, clamp));
      const test_tensor y(either_float(random), likely_layout(random, joined(batch, {n})));
      must(linear.run(x.stored(random, dtype::bf16), y));
      REQUIRE(floats_in(y) == stored_as(y.view().dtype(), expected));
    });
  }
}

TEST_CASE("a clamp keeps NaN, and an addend with a beta of zero is not read") {
  const test_tensor a = float_tensor(dtype::bf16, dense({1, 1}), {2});
  const test_tensor b = float_tensor(dtype::bf16, dense({1, 4}), {NAN, INFINITY, -INFINITY, 1});
  for_each_tier(family::gemm, [&](const tier& /*current*/) {
    const test_tensor c = test_tensor::of(dense({1, 4}), floats(4, NAN));
    must(gemm(a, b, c, c, gemm_params{1, 0, {-6, 6}}));
    CHECK(same_floats(floats_in(c), {NAN, 6, -6, 2}));
  });
}

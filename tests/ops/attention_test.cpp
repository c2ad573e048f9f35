// Attention on every kernel, against a softmax in double.
#include <tenlay/ops/attention_f32.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct head_tensor {
  head_tensor(random_source& random, dtype stored, const shape& given)
      : type(stored), sizes(given), values(stored_as(stored, fractions(random, count_of(given)))) {}

  double at(std::int64_t n, std::int64_t head, std::int64_t token, std::int64_t k) const {
    return static_cast<double>(
        values[static_cast<std::size_t>(((n * sizes[1] + head) * sizes[2] + token) * sizes[3] + k)]);
  }

  dtype type;
  shape sizes;
  floats values;
};

/// Heads first, tokens first, or any.
layout layout_of_heads(random_source& random, const shape& sizes) {
  return random.one_in(3) ? dense(sizes, {0, 2, 1, 3}) : likely_layout(random, sizes);
}

struct attention_case {
  head_tensor queries, keys, values;
  attention_f32_params params;

  void add_exact(std::int64_t n, std::int64_t head, std::int64_t token, std::vector<bounded>& all) const {
    const std::int64_t own = head / (queries.sizes[1] / keys.sizes[1]);
    const std::int64_t seen = keys.sizes[2] - (params.causal ? queries.sizes[2] - 1 - token : 0);
    const auto size = static_cast<double>(keys.sizes[3]);
    const double scale = params.scale == 0 ? 1 / std::sqrt(size) : static_cast<double>(params.scale);
    std::vector<double> weights;
    double reach = 0;
    for (std::int64_t key = 0; key < seen; ++key) {
      double score = 0;
      double magnitude = 0;
      for (std::int64_t k = 0; k < keys.sizes[3]; ++k) {
        const double product = scale * queries.at(n, head, token, k) * keys.at(n, own, key, k);
        score += product, magnitude += std::abs(product);
      }
      weights.push_back(score);
      reach = std::max(reach, magnitude);
    }
    const double most = *std::max_element(weights.begin(), weights.end());
    double total = 0;
    for (double& weight : weights) total += weight = std::exp(weight - most);
    for (std::int64_t k = 0; k < values.sizes[3]; ++k) {
      double sum = 0;
      for (std::int64_t key = 0; key < seen; ++key)
        sum += weights[static_cast<std::size_t>(key)] * values.at(n, own, key, k);
      all.push_back(
          {sum / total, (2 * (size + 4) * reach + static_cast<double>(seen) + 16) * 0x1p-24});  // No value is above 1.
    }
  }

  void check(random_source& random, const executor& threads = {}) const {
    const shape sizes{queries.sizes[0], queries.sizes[1], queries.sizes[2], values.sizes[3]};
    std::vector<bounded> wanted;
    for (std::int64_t row = 0; row < sizes[0] * sizes[1] * sizes[2]; ++row)
      add_exact(row / sizes[2] / sizes[1], row / sizes[2] % sizes[1], row % sizes[2], wanted);
    for_each_tier(family::attention, [&](const tier& /*current*/) {
      const flush side = random.pick({flush::at_start, flush::at_end});
      const auto stored = [&](const head_tensor& given) {
        return float_tensor(given.type, layout_of_heads(random, given.sizes), given.values, side);
      };
      const test_tensor q = stored(queries);
      const test_tensor k = stored(keys);
      const test_tensor v = stored(values);
      const test_tensor out(either_float(random), layout_of_heads(random, sizes), side);
      const attention_f32 attention = must(attention_f32::create(params));
      const fenced_bytes working(attention.scratch_bytes(q, k, v, threads), side);
      REQUIRE(working.size() == must(attention_f32::scratch_bound(
                                    static_cast<index_t>(std::max(keys.sizes[3], sizes[3])), threads.concurrency())));
      must(attention.run(q, k, v, out, working.as<scratch>(), threads));
      CAPTURE(queries.sizes, keys.sizes, sizes, params.causal);
      REQUIRE(first_miss(out, wanted) == no_miss);
    });
  }
};

attention_case random_attention(random_source& random, std::int64_t tokens, std::int64_t earlier, std::int64_t size) {
  const std::int64_t batch = random.pick({1, 1, 2});
  const std::int64_t heads = random.between(1, 2);
  return {{random, either_float(random), {batch, heads * random.between(1, 3), tokens, size}},
          {random, any_stored_float(random), {batch, heads, earlier + tokens, size}},
          {random,
           any_stored_float(random),
           {batch, heads, earlier + tokens, random.one_in(4) ? random.between(1, 40) : size}},
          {!random.one_in(4), random.pick({0.0F, 0.0F, 3.0F, -0.5F})}};
}

}  // namespace

TEST_CASE("attention is within its bound for one token, after any number of others") {
  random_source random(90);
  for (const int earlier : {0, 1, 2, 7, 14, 15, 16, 47, 48, 94, 95, 96, 97, 200}) {
    for (const int size : {random.between(1, 40), random.pick({64, 80, 128})})
      random_attention(random, 1, earlier, size).check(random);
  }
}

TEST_CASE("attention is within its bound for many tokens, on any threads") {
  random_source random(91);
  thread_pool pool(3);
  for (const int tokens : {0, 1, 2, 3, 5, 9, 17, 33, 49, 70}) {
    random_attention(random, tokens, random.pick({0, 1, 60}), random.between(1, 20)).check(random);
    random_attention(random, tokens, random.pick({0, 95}), 16).check(random, pool);
  }
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("attention bears scores that are far apart, and a query never sees a later key") {
  random_source random(92);
  for (const int tokens : {3, 70}) {
    attention_case given = random_attention(random, tokens, 50, 16);
    given.params = {true, 400};
    given.check(random);

    for_each_tier(family::attention, [&](const tier& /*current*/) {
      const layout where = dense({1, 1, tokens, 16});
      const floats usual = fractions(random, count_of(where.sizes));
      const test_tensor x = test_tensor::of(where, usual);
      const auto attended = [&](float last) {
        floats changed = usual;
        changed.back() = last;
        const test_tensor out(dtype::f32, where);
        must(must(attention_f32::create()).run(x, test_tensor::of(where, changed), x, out));
        return floats_in(out);
      };
      const floats clean = attended(0);
      const floats spoilt = attended(NAN);
      CHECK(std::equal(clean.begin(), clean.end() - 16, spoilt.begin()));
      CHECK(std::isnan(spoilt.back()));
    });
  }
}

TEST_CASE("attention refuses bad sizes and memory, and writes nothing") {
  const auto zeros = [](const shape& sizes) { return test_tensor::of(dense(sizes), floats(count_of(sizes))); };
  const attention_f32 attention = must(attention_f32::create());
  const test_tensor q = zeros({1, 4, 3, 8});
  const test_tensor cache = zeros({1, 2, 5, 8});
  const test_tensor out(dtype::f32, dense({1, 4, 3, 8}));
  CHECK_REFUSED(attention.run(q, zeros({1, 3, 5, 8}), zeros({1, 3, 5, 8}), out), shape_mismatch, "heads must divide");
  CHECK_REFUSED(attention.run(q, zeros({1, 2, 2, 8}), zeros({1, 2, 2, 8}), out), shape_mismatch, "too few");
  CHECK_REFUSED(attention.run(q, zeros({1, 2, 5, 4}), cache, out), shape_mismatch, "keys");
  CHECK_REFUSED(attention.run(q, cache, zeros({1, 2, 4, 8}), out), shape_mismatch, "values");
  CHECK_REFUSED(attention.run(q, cache, zeros({1, 2, 5, 9}), out), shape_mismatch, "output");
  CHECK_REFUSED(attention.run(zeros({4, 3, 8}), cache, cache, out), rank_mismatch, "queries");
  CHECK_REFUSED(attention.run(q, test_tensor(dtype::i8, dense({1, 2, 5, 8})), cache, out), dtype_mismatch, "keys");
  CHECK_REFUSED(attention.run(q, cache, cache, q), overlap, "output");
  CHECK_REFUSED(
      attention.run(q, cache, cache, out, fenced_bytes(attention.scratch_bytes(q, cache, cache) - 1).as<scratch>()),
      short_buffer, "scratch");
  CHECK_REFUSED(attention_f32().run(q, cache, cache, out), invalid_argument, "never created");
  CHECK_REFUSED(attention_f32::create({true, NAN}), invalid_argument, "scale");
  CHECK(out.untouched());
}

// One matrix product through `gemm` and `linear_bf16`, on every kernel.
#include <tenlay/layout.hpp>
#include <tenlay/ops/gemm.hpp>
#include <tenlay/ops/linear_bf16.hpp>

#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// `streamed` is `in_place` with row-major weights. `wide` is `gemm` with f32 on a side or both, and `wide_streamed`
/// with f32 weights that are row-major.
enum class route { gemm, wide, wide_streamed, packed, in_place, streamed };

/// a is m,k and b is k,n, in logical order. Every value is a bf16.
struct product {
  std::int64_t m, n, k;
  floats a, b, bias{};

  /// The exact result, and the sum of the magnitudes of its terms.
  std::pair<double, double> exact(std::size_t position) const {
    const auto columns = static_cast<std::size_t>(n);
    const auto depth = static_cast<std::size_t>(k);
    double sum = bias.empty() ? 0 : static_cast<double>(bias[position % columns]);
    double magnitude = std::abs(sum);
    for (std::size_t i = 0; i < depth; ++i) {
      const double term = static_cast<double>(a[position / columns * depth + i]) *
                          static_cast<double>(b[i * columns + position % columns]);
      sum += term;
      magnitude += std::abs(term);
    }
    return {sum, magnitude};
  }

  /// In fenced memory of exactly the queried sizes, and layouts that `random` chooses.
  floats computed(random_source& random, route way, dtype type, const executor& threads = {}) const {
    const flush side = random.pick({flush::at_start, flush::at_end});
    const bool is_wide = way == route::wide || way == route::wide_streamed;
    const dtype left_type = is_wide ? either_float(random) : dtype::bf16;
    const dtype right_type = !is_wide                                        ? dtype::bf16
                             : way == route::wide && left_type == dtype::f32 ? either_float(random)
                                                                             : dtype::f32;
    const test_tensor left = float_tensor(left_type, likely_layout(random, {m, k}), a, side);
    const test_tensor right = float_tensor(
        right_type,
        way == route::streamed || way == route::wide_streamed ? dense({k, n}, {1, 0}) : likely_layout(random, {k, n}),
        b, side);
    const test_tensor added = float_tensor(stored_as(dtype::bf16, bias) == bias ? either_float(random) : dtype::f32,
                                           likely_layout(random, {static_cast<std::int64_t>(bias.size())}), bias, side);
    const any_const_view maybe_added = bias.empty() ? no_bias : added;
    const test_tensor out(type, likely_layout(random, {m, n}), side);

    if (way == route::gemm || is_wide) {
      const fenced_bytes working(gemm_scratch_bytes(left, right, out, threads), side);
      REQUIRE(working.size() <= must(gemm_scratch_bound({m, k}, {k, n}, threads.concurrency())));
      must(gemm(left, right, maybe_added, out, working.as<scratch>(), threads));
    } else {
      const bool packs = way == route::packed;
      const auto weights = permute<1, 0>(must(right.view().as<view<bf16, dextents<2>, strided>>()));
      const fenced_bytes memory(must(linear_bf16::storage_bytes({n, k})), side);
      const linear_bf16 linear = must(packs ? linear_bf16::create(weights, maybe_added, no_clamp, memory.as<storage>())
                                            : linear_bf16::create_in_place(weights, maybe_added));
      const fenced_bytes working(linear.scratch_bytes(left, out, threads), side);
      const auto bound = packs ? linear_bf16::scratch_bound : linear_bf16::scratch_bound_in_place;
      REQUIRE(working.size() <= must(bound({n, k}, static_cast<index_t>(m), threads.concurrency())));
      must(linear.run(left, out, working.as<scratch>(), threads));
    }
    REQUIRE(out.gaps_untouched());
    return floats_in(out);
  }
};

product random_product(random_source& random, std::int64_t m, std::int64_t n, std::int64_t k,
                       floats (*draw)(random_source&, std::size_t)) {
  const auto values = [&](const shape& sizes) { return stored_as(dtype::bf16, draw(random, count_of(sizes))); };
  return {m, n, k, values({m, k}), values({k, n}), values({random.one_in(3) ? 0 : n})};
}

/// By every route, with every kernel.
void check_exactly(const product& given, dtype type, const floats& expected) {
  static random_source layouts(1);
  for_each_tier(family::gemm, [&](const tier& /*current*/) {
    for (const route way :
         {route::gemm, route::wide, route::wide_streamed, route::packed, route::in_place, route::streamed}) {
      CAPTURE(given.m, given.n, given.k, way, name_of(type));
      REQUIRE(same_floats(given.computed(layouts, way, type), expected));
    }
  });
}

void check_whole_numbers(random_source& random, std::int64_t m, std::int64_t n, std::int64_t k) {
  const product given = random_product(random, m, n, k, whole_numbers);
  floats expected;
  for (std::size_t i = 0; i < count_of({m, n}); ++i) expected.push_back(static_cast<float>(given.exact(i).first));
  const dtype type = either_float(random);
  check_exactly(given, type, stored_as(type, expected));
}

}  // namespace

TEST_CASE("bf16 products of whole numbers are exact at every tail") {
  random_source random(10);
  for (int m = 0; m <= 18; ++m) check_whole_numbers(random, m, 150, 9);
  for (int n = 0; n <= 130; ++n) check_whole_numbers(random, random.between(1, 7), n, random.between(1, 6));
  for (int k = 0; k <= 70; ++k) check_whole_numbers(random, 3, 21, k);
  check_whole_numbers(random, 700, 64, 3);    // Blocks of rows.
  check_whole_numbers(random, 2, 9000, 3);    // Blocks of columns.
  check_whole_numbers(random, 7, 128, 1101);  // Slabs of the depth.
  check_whole_numbers(random, 7, 70, 1101);
}

TEST_CASE("f32 products keep to the error bound, and do not depend on threads") {
  random_source random(12);
  thread_pool pool(3);
  for (const std::int64_t m : {5, 40}) {
    const product given{m, 70, 530, fractions(random, count_of({m, 530})), fractions(random, count_of({530, 70}))};
    std::vector<bounded> wanted;
    for (std::size_t i = 0; i < count_of({m, 70}); ++i)
      wanted.push_back({given.exact(i).first, 530 * 0x1p-24 * given.exact(i).second});
    const test_tensor a = test_tensor::of(dense({m, 530}), given.a);
    const test_tensor b = test_tensor::of(dense({530, 70}, {1, 0}), given.b);
    for_each_tier(family::gemm, [&](const tier& /*current*/) {
      const test_tensor alone(dtype::f32, dense({m, 70}));
      const test_tensor shared(dtype::f32, dense({m, 70}));
      must(gemm(a, b, alone));
      must(gemm(a, b, shared, pool));
      CHECK(first_miss(alone, wanted) == no_miss);
      CHECK((floats_in(shared) == floats_in(alone)));
    });
  }
}

TEST_CASE("bf16 products keep to the error bound, and do not depend on threads") {
  random_source random(11);
  thread_pool pool(3);
  const product given = random_product(random, 9, 300, 530, fractions);
  for_each_tier(family::gemm, [&](const tier& /*current*/) {
    for (const route way : {route::packed, route::streamed}) {
      const floats alone = given.computed(random, way, dtype::f32);
      for (std::size_t i = 0; i < alone.size(); i += 7) {
        const auto [sum, magnitude] = given.exact(i);
        REQUIRE(std::abs(static_cast<double>(alone[i]) - sum) <= static_cast<double>(given.k) * 0x1p-24 * magnitude);
      }
      CHECK((given.computed(random, way, dtype::f32, pool) == alone));
    }
  });
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("past sixteen rows, bf16 products do not depend on packing") {
  random_source random(12);
  thread_pool pool(3);
  const product given = random_product(random, 17, 70, 530, fractions);
  for_each_tier(family::gemm, [&](const tier& /*current*/) {
    const floats packed = given.computed(random, route::packed, dtype::f32);
    CHECK((given.computed(random, route::gemm, dtype::f32, pool) == packed));
    CHECK((given.computed(random, route::streamed, dtype::f32) == packed));
  });
}

TEST_CASE("bf16 products are summed in float") {
  check_exactly({1, 1, 1024, floats(1024, 1), floats(1024, 1)}, dtype::bf16, {1024});
}

TEST_CASE("the bias is added before the one narrowing") {
  check_exactly({1, 1, 2, {256, 1}, {1, 1}, {1}}, dtype::bf16, {258});
}

TEST_CASE("every kernel narrows as bf16 does") {
  floats values;
  for (int copies = 0; copies < 5; ++copies) {
    for (const std::uint32_t bits :
         {0x7FFF8C22U, 0x3F808000U, 0x3F818000U, 0xBF808001U, 0x7F7FFFFFU, 0xFF800000U, 0x00400000U}) {
      values.push_back(detail::bit_cast<float>(bits));
    }
  }
  check_exactly({1, 35, 0, {}, {}, values}, dtype::bf16, widened(narrowed(values)));
}

TEST_CASE("infinity and NaN stay in their own row and column") {
  check_exactly({2, 2, 3, {1, 1, INFINITY, 1, 1, 1}, {1, NAN, 1, 1, 1, 1}}, dtype::f32, {INFINITY, NAN, 3, NAN});
  check_exactly({1, 2, 3, {1, 1, 1}, {1, 1, 1, 1, 1, -INFINITY}}, dtype::f32, {3, -INFINITY});
}

TEST_CASE("bf16 products refuse bad views and memory, and write nothing") {
  const auto matrix = [](const shape& sizes) { return test_tensor(dtype::bf16, dense(sizes)); };
  const test_tensor a = matrix({2, 4});
  const test_tensor b = matrix({4, 3});
  const test_tensor c(dtype::f32, dense({2, 3}));
  const bf16* const none = nullptr;
  CHECK_REFUSED(gemm(a, matrix({5, 3}), c), shape_mismatch, "b: wrong size (axis 0, expected 4, got 5)");
  CHECK_REFUSED(gemm(a, matrix({4, 2}), c), shape_mismatch, "c: wrong size (axis 1, expected 2, got 3)");
  CHECK_REFUSED(gemm(matrix({8}), b, c), rank_mismatch, "a: too few axes (expected 2, got 1)");
  CHECK_REFUSED(gemm(test_tensor(dtype::f16, dense({2, 4})), b, c), dtype_mismatch, "a: must be f32 or bf16");
  CHECK_REFUSED(gemm(a, b, test_tensor(dtype::i32, dense({2, 3}))), dtype_mismatch, "c: must be f32 or bf16 (got i32)");
  CHECK_REFUSED(gemm(a, b, test_tensor::vector(floats(2)), c), shape_mismatch, "addend: wrong size");
  CHECK_REFUSED(gemm(a, b, matrix({1, 2, 3}), c), rank_mismatch, "addend");
  CHECK_REFUSED(gemm(matrix({2, 2, 4}), matrix({3, 4, 3}), c), shape_mismatch,
                "b: wrong size (axis 0, expected 2, got 3)");
  CHECK_REFUSED(gemm(a, b, no_bias, c, gemm_params{1, 1, {2, 1}}), invalid_argument, "clamp");
  CHECK_REFUSED(gemm(a, b, no_bias, c, gemm_params{1, 1, {NAN, 1}}), invalid_argument, "clamp");
  CHECK_REFUSED(gemm(a, b, must(flip(c.view(), 0)), c), overlap, "c: ");
  CHECK_REFUSED(gemm(make_view<contiguous<2>>(none, 2, 4), b, c), null_pointer, "a: ");
  CHECK_REFUSED(gemm(a, b, make_view<contiguous<2>>(static_cast<bf16*>(b.view().data()), 2, 3)), overlap, "c: ");
  CHECK_REFUSED(gemm(a, b, c, fenced_bytes(gemm_scratch_bytes(a, b, c) - 1).as<scratch>()), short_buffer, "scratch");
  CHECK_REFUSED(gemm_scratch_bound({2, 4}, {5, 3}), shape_mismatch, "b: wrong size (axis 0, expected 4, got 5)");
  CHECK_REFUSED(gemm_scratch_bound({2, 4}, {4}), rank_mismatch, "b: too few axes");
  CHECK_REFUSED(gemm_scratch_bound({2, -4}, {-4, 3}), invalid_argument, "a: ");

  const test_tensor weights = matrix({3, 4});
  CHECK_REFUSED(linear_bf16::create(c), dtype_mismatch, "weights");
  CHECK_REFUSED(linear_bf16::create(weights, test_tensor(dtype::i32, dense({3}))), dtype_mismatch, "bias");
  CHECK_REFUSED(linear_bf16::create_in_place(weights, matrix({4})), shape_mismatch, "bias");
  CHECK_REFUSED(linear_bf16::create(weights, no_bias, no_clamp, fenced_bytes(16).as<storage>()), short_buffer,
                "storage");
  CHECK_REFUSED(linear_bf16::storage_bytes({INT64_C(1) << 31, INT64_C(1) << 31}), overflow, "weights");
  const linear_bf16 linear = must(linear_bf16::create(weights));
  CHECK_REFUSED(linear.run(matrix({2, 5}), c), shape_mismatch, "input: wrong size (axis 1, expected 4, got 5)");
  CHECK_REFUSED(linear.run(matrix({1, 4}), c), shape_mismatch, "output");
  CHECK_REFUSED(linear.run(a, c, fenced_bytes(linear.scratch_bytes(a, c) - 1).as<scratch>()), short_buffer, "scratch");
  CHECK_REFUSED(must(linear_bf16::create_in_place(weights))
                    .run(a, make_view<contiguous<2>>(static_cast<bf16*>(weights.view().data()), 2, 3)),
                overlap, "output");
  CHECK_REFUSED(linear_bf16().run(a, c), invalid_argument, "never created");
  CHECK(c.untouched());
}

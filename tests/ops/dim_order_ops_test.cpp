#include <tenlay/layout.hpp>
#include <tenlay/ops/dim_order_ops.hpp>

#include <algorithm>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

TEST_CASE("to_dim_order_copy and clone_dim_order take every order") {
  const shape sizes{2, 3, 4, 5};
  const test_tensor input = test_tensor::of(dense(sizes, {3, 0, 2, 1}), counting<std::int16_t>(120, -60));
  shape order{0, 1, 2, 3};
  do {
    const dims axes(order.data(), order.size());
    const test_tensor cast(dtype::f32, dense(sizes, order));
    must(to_dim_order_copy(input, axes, cast));
    CHECK(cast.values<float>() == counting<float>(120, -60));

    any_tensor clone = must(empty_dim_order({2, 3, 4, 5}, dtype::i16, axes));
    must(clone_dim_order(input, axes, clone));
    const test_tensor preserved(dtype::i64, dense(sizes, order));
    must(to_dim_order_copy(clone, preserved));
    CHECK(preserved.values<std::int64_t>() == counting<std::int64_t>(120, -60));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("the dim order operators refuse an output that lies otherwise, unless only size-1 axes differ") {
  const float data[12] = {};
  const auto input = make_view<nhwc>(data, 1, 3, 2, 2);
  const test_tensor planar(dtype::f32, dense({1, 3, 2, 2}));
  CHECK_REFUSED(to_dim_order_copy(input, nhwc::axes, planar), layout_mismatch, "output");
  CHECK_REFUSED(to_dim_order_copy(input, planar), layout_mismatch, "output");
  CHECK_REFUSED(clone_dim_order(input, planar), layout_mismatch, "output");
  CHECK_REFUSED(clone_dim_order(input, dims{0, 1, 2}, planar), rank_mismatch, "dim order");
  CHECK_REFUSED(clone_dim_order(input, nchw::axes, test_tensor(dtype::i32, dense({1, 3, 2, 2}))), dtype_mismatch,
                "wrong dtype");
  CHECK_REFUSED(permute_copy(input, {0, 1, 2, 2}, planar), invalid_argument, "permutation");
  CHECK_REFUSED(permute_copy(input, {0, 2, 3, 1}, planar), shape_mismatch, "wrong size");
  CHECK_REFUSED(view_copy(input, {1, 4, -1, 1}, planar), shape_mismatch,
                "output: wrong size (axis 1, expected 4, got 3)");
  CHECK_REFUSED(view_copy(input, {5, -1}, planar), shape_mismatch, "in place of -1");
  CHECK(planar.untouched());
  CHECK(clone_dim_order(input, dims{1, 0, 2, 3}, planar).ok());
}

TEST_CASE("permute_copy reads a channels-last input as channels-last") {
  const test_tensor input = test_tensor::of(dense({1, 3, 2, 2}, {0, 2, 3, 1}), counting<int>(12));
  const test_tensor output(dtype::i32, dense({1, 2, 2, 3}, {0, 2, 3, 1}));
  must(permute_copy(input, {0, 2, -1, 1}, output));
  CHECK(output.values<int>() == std::vector<int>{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11});
}

TEST_CASE("view_copy keeps the row-major sequence between any layouts") {
  random_source random(25);
  const shape shapes[] = {{120}, {2, 60}, {8, 15}, {15, 8}, {2, 3, 4, 5}, {5, 1, 6, 4}, {3, 2, 2, 5, 2}};
  for (int trial = 0; trial < 400; ++trial) {
    const shape& sizes = shapes[random.bits() % 7];
    const test_tensor input =
        test_tensor::of(random_layout(random, shapes[random.bits() % 7], true), counting<int>(120));
    const test_tensor output(dtype::i32, random_layout(random, sizes));
    dims asked(sizes.data(), sizes.size());
    asked[random.bits() % sizes.size()] = -1;
    must(view_copy(input, asked, output));
    REQUIRE((output.values<int>() == input.values<int>() && output.gaps_untouched()));
  }
}

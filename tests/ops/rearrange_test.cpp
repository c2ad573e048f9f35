#include <tenlay/ops/mirror_pad.hpp>
#include <tenlay/ops/rearrange.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

TEST_CASE("rearrange tiles, and moves between space, depth and batch, in any layouts") {
  random_source random(28);
  const auto moved = [&](const shape& sizes, const int32s& values, const rearrangement& how) {
    const test_tensor y(dtype::i32, random_layout(random, as_shape(how.sizes)));
    must(rearrange(test_tensor::of(random_layout(random, sizes), values), how, y));
    return y.values<std::int32_t>();
  };
  for (int trial = 0; trial < 10; ++trial) {
    CHECK(moved({2, 1, 2}, {1, 2, 3, 4}, rearrangement::tile({2, 1, 2}, {1, 2, 2})) ==
          int32s{1, 2, 1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4, 3, 4});
    const int32s image = counting<std::int32_t>(16);
    const int32s blocks{0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15};
    CHECK(moved({1, 2, 2, 4}, image, rearrangement::space_to_depth({1, 2, 2, 4}, {2, 2})) == blocks);
    CHECK(moved({1, 2, 2, 4}, image, rearrangement::space_to_batch({1, 2, 2, 4}, {2, 2})) == blocks);
    CHECK(moved({1, 8, 1, 2}, blocks, rearrangement::depth_to_space({1, 8, 1, 2}, {2, 2})) == image);
    CHECK(moved({4, 2, 1, 2}, blocks, rearrangement::batch_to_space({4, 2, 1, 2}, {2, 2})) == image);
  }
  CHECK_REFUSED(rearranged_sizes({1, 1, 3, 4}, rearrangement::space_to_depth({1, 1, 3, 4}, {2, 2})), shape_mismatch,
                "whole parts (axis 2");
  CHECK_REFUSED(rearranged_sizes({2}, rearrangement::tile({2}, {-1})), invalid_argument, "negative");
}

TEST_CASE("mirror_pad takes its border from the input, corners too") {
  random_source random(29);
  const test_tensor x = test_tensor::of(random_layout(random, {2, 3}), int8s{1, 2, 3, 4, 5, 6});
  const auto padded = [&](mirror mode) {
    const test_tensor y(dtype::i8, random_layout(random, {3, 6}));
    must(mirror_pad(x, {1, 2}, {0, 1}, mode, y));
    return y.values<std::int8_t>();
  };
  CHECK(padded(mirror::reflect) == int8s{6, 5, 4, 5, 6, 5, 3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5});
  CHECK(padded(mirror::symmetric) == int8s{2, 1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 5, 4, 4, 5, 6, 6});
  CHECK(padded(mirror::edge) == int8s{1, 1, 1, 2, 3, 3, 1, 1, 1, 2, 3, 3, 4, 4, 4, 5, 6, 6});
  const test_tensor y(dtype::i8, dense({4, 3}));
  CHECK_REFUSED(mirror_pad(x, {2, 0}, {0, 0}, mirror::reflect, y), invalid_argument, "more than the input can mirror");
  CHECK(y.untouched());
}

#include <tenlay/layout.hpp>
#include <tenlay/ops/blocked.hpp>

#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

static_assert(*blocked_sizes({1, 17, 4, 5}, 16) == dims{1, 2, 4, 5, 16});

TEST_CASE("NHCWB16 keeps a row's blocks one after another") {
  const test_tensor image = test_tensor::of(dense({1, 17, 2, 3}, {0, 2, 3, 1}), counting<std::int8_t>(102));
  std::vector<std::int8_t> bricks(192);
  const std::int8_t zero_point = -5;
  must(to_blocked(image, make_view<nhcwb>(bricks.data(), 1, 2, 2, 3, 16), 1,
                  view<const std::int8_t, extents<>>(&zero_point)));
  for (int i = 0; i < 192; ++i) {
    const int channel = i / 48 % 2 * 16 + i % 16;
    CHECK(bricks[static_cast<std::size_t>(i)] == (channel < 17 ? channel * 6 + i / 96 * 3 + i / 16 % 3 : zero_point));
  }
}

TEST_CASE("any axis goes to blocks and back, between any layouts") {
  random_source random(32);
  for (int trial = 0; trial < 300; ++trial) {
    const shape sizes{random.between(1, 20), random.between(0, 40), random.between(1, 9)};
    const int axis = random.between(0, 2);
    const int block = random.pick({1, 3, 4, 8, 16});
    const test_tensor plain = test_tensor::of(random_layout(random, sizes), counting<int>(count_of(sizes), 1));
    const dims cut = must(blocked_sizes(plain.view().sizes(), block, axis));
    const test_tensor blocked(dtype::i32, random_layout(random, as_shape(cut)));
    must(to_blocked(plain, blocked, axis));

    const std::vector<int> values = blocked.values<int>();
    for (std::size_t position = 0; position < values.size(); ++position) {
      const auto i = static_cast<std::int64_t>(position);
      shape at{i / block / cut[2] / cut[1], i / block / cut[2] % cut[1], i / block % cut[2]};
      std::int64_t& along = at[static_cast<std::size_t>(axis)];
      along = along * block + i % block;
      REQUIRE(values[position] ==
              (along < plain.view().size(axis) ? (at[0] * sizes[1] + at[1]) * sizes[2] + at[2] + 1 : 0));
    }
    const test_tensor back(dtype::i32, random_layout(random, sizes));
    must(from_blocked(blocked, back, axis));
    REQUIRE((back.values<int>() == plain.values<int>() && blocked.gaps_untouched() && back.gaps_untouched()));
  }
}

TEST_CASE("blocked copies refuse views that disagree, and write nothing") {
  const test_tensor plain(dtype::i8, dense({2, 5}));
  const test_tensor blocked(dtype::i8, dense({2, 2, 4}));
  CHECK_REFUSED(to_blocked(test_tensor(dtype::i8, dense({2, 9})), blocked), shape_mismatch,
                "axis 1, expected 3, got 2");
  CHECK_REFUSED(to_blocked(plain, blocked, 2), out_of_range, "no such axis");
  CHECK_REFUSED(to_blocked(plain, blocked, 1, test_tensor(dtype::f32, dense({}))), dtype_mismatch, "padding");
  CHECK_REFUSED(to_blocked(plain, test_tensor(dtype::i8, dense({2, 2, 0}))), invalid_argument, "block size");
  CHECK_REFUSED(from_blocked(plain, plain), rank_mismatch, "the blocked view");
  CHECK_REFUSED(from_blocked(blocked, make_view<contiguous<2>>(static_cast<std::int8_t*>(blocked.view().data()), 2, 5)),
                overlap, "the plain view");
  CHECK((plain.untouched() && blocked.untouched()));
}

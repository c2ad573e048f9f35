#include <tenlay/delegate.hpp>
#include <tenlay/layout/any_algebra.hpp>
#include <tenlay/ops/copy.hpp>

#include <cstring>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/random.hpp"

using namespace tenlay;
using ethos_u55::check_permute;
using ethos_u55::rules;
using testing::must;

namespace {

using bytes = std::vector<unsigned char>;

struct permute_case {
  dims sizes;
  dims axes;
  dtype type;
};

dims permuted(const dims& sizes, const dims& axes) {
  dims output;
  for (const std::int64_t axis : axes) output.push_back(sizes[axis]);
  return output;
}

std::int64_t count_of(const dims& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) count *= size;
  return count;
}

/// A permute of at most `most` elements that the rule set does not take as it stands.
permute_case refused_permute(testing::random_source& random, rules set, std::int64_t most) {
  for (;;) {
    permute_case found{{}, contiguous_order(random.between(2, 6)), random.pick({dtype::i8, dtype::i16, dtype::i32})};
    for (int axis = 0; axis < found.axes.size(); ++axis) {
      const std::int64_t size = random.pick({1, 2, 2, 3, 3, 5, 17, 40, 257, 300, 1000});
      found.sizes.push_back(axis == 1 && random.one_in(8) ? size * 300 : size);
      std::swap(found.axes[axis], found.axes[random.between(0, axis)]);
    }
    if (detail::saturating_count(found.sizes) <= most &&
        !check_permute(found.sizes, found.axes, found.type, set).accepted())
      return found;
  }
}

bytes storage_for(const dims& sizes, dtype type) {
  return bytes(static_cast<std::size_t>(count_of(sizes) * size_of(type)));
}

any_view over(bytes& storage, const dims& sizes, dtype type) {
  return must(any_view::from_dim_order(storage.data(), type, sizes, contiguous_order(sizes.size())));
}

any_view box_of(any_view whole, const dims& start, const dims& sizes) {
  for (int axis = 0; axis < sizes.size(); ++axis)
    whole = must(slice(whole, axis, start[axis], start[axis] + sizes[axis]));
  return whole;
}

bytes noise_for(const permute_case& test, testing::random_source& random) {
  bytes input = storage_for(test.sizes, test.type);
  for (unsigned char& byte : input) byte = static_cast<unsigned char>(random.bits());
  return input;
}

bytes permuted_by_a_loop(const bytes& input, const permute_case& test) {
  const auto width = static_cast<std::size_t>(size_of(test.type));
  dims strides = test.sizes;
  for (std::int64_t axis = test.sizes.size() - 1, stride = 1; axis >= 0; stride *= test.sizes[axis--])
    strides[axis] = stride;
  bytes output(input.size());
  for (std::size_t at = 0; at < output.size() / width; ++at) {
    std::int64_t from = 0;
    auto rest = static_cast<std::int64_t>(at);
    for (int i = test.axes.size() - 1; i >= 0; rest /= test.sizes[test.axes[i--]])
      from += rest % test.sizes[test.axes[i]] * strides[test.axes[i]];
    std::memcpy(&output[at * width], &input[static_cast<std::size_t>(from) * width], width);
  }
  return output;
}

/// Tries every grid of at most `most` pieces.
bool some_grid_fits(const permute_case& test, dims piece, int axis, std::int64_t most) {
  if (axis == piece.size()) return check_permute(piece, test.axes, test.type).accepted();
  for (std::int64_t parts = 1; parts <= most && parts <= test.sizes[axis]; ++parts) {
    piece[axis] = (test.sizes[axis] + parts - 1) / parts;
    if (some_grid_fits(test, piece, axis + 1, most / parts)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("the pieces of a split plan are accepted, and together make the permute") {
  testing::random_source random(1);
  for (int round = 0; round < 40; ++round) {
    const rules set = round % 2 == 0 ? rules::vela : rules::executorch_1_5;
    const permute_case test = refused_permute(random, set, 600000);
    INFO("round " << round);
    const split_plan plan = ethos_u55::plan_split(test.sizes, test.axes, test.type, set);
    REQUIRE(plan.piece_count() > 1);
    bytes input = noise_for(test, random);
    bytes output(input.size());
    const any_view source = over(input, test.sizes, test.type);
    const any_view destination = over(output, permuted(test.sizes, test.axes), test.type);
    for (std::int64_t i = 0; i < plan.piece_count(); ++i) {
      const permute_piece piece = plan.piece(i);
      REQUIRE(check_permute(piece.sizes, test.axes, test.type, set).accepted());
      must(copy(must(permute(box_of(source, piece.start, piece.sizes), test.axes)),
                box_of(destination, permuted(piece.start, test.axes), permuted(piece.sizes, test.axes))));
    }
    CHECK((output == permuted_by_a_loop(input, test)));
  }
}

TEST_CASE("no grid has fewer pieces than Vela's split plan") {
  testing::random_source random(2);
  for (int round = 0; round < 1000; ++round) {
    const permute_case test = refused_permute(random, rules::vela, 30000000);
    INFO("round " << round);
    const split_plan plan = ethos_u55::plan_split(test.sizes, test.axes, test.type);
    REQUIRE(check_permute(plan.piece_sizes, test.axes, test.type).accepted());
    REQUIRE(check_permute(plan.piece(plan.piece_count() - 1).sizes, test.axes, test.type).accepted());
    REQUIRE(!some_grid_fits(test, test.sizes, 0, plan.piece_count() - 1));
  }
}

TEST_CASE("a merged permute moves the same bytes") {
  testing::random_source random(3);
  int rescued = 0;
  for (int round = 0; round < 60; ++round) {
    const rules set = random.pick({rules::vela, rules::vela, rules::executorch_1_5, rules::axis_product});
    const permute_case test = refused_permute(random, set, 300000);
    INFO("round " << round);
    const bytes input = noise_for(test, random);
    const bytes expected = permuted_by_a_loop(input, test);
    const merge_plan shortest = merge_axes(test.sizes, test.axes);
    CHECK((permuted_by_a_loop(input, {shortest.sizes, shortest.permutation, test.type}) == expected));

    const merge_plan plan = ethos_u55::plan_merge(test.sizes, test.axes, test.type, set);
    if (!plan.answer.accepted()) continue;
    ++rescued;
    CHECK(check_permute(plan.sizes, plan.permutation, test.type, set).accepted());
    CHECK((permuted_by_a_loop(input, {plan.sizes, plan.permutation, test.type}) == expected));
  }
  CHECK(rescued >= 5);
}

TEST_CASE("a run-time view gives its sizes, dtype and order to a check") {
  bytes storage = storage_for({2, 3, 257, 256}, dtype::i8);
  const any_view planes = over(storage, {2, 3, 257, 256}, dtype::i8);
  const any_view pixels = must(any_view::from_dim_order(storage.data(), dtype::i8, {2, 3, 257, 256}, {0, 2, 3, 1}));
  CHECK(check_permute(planes, {0, 2, 3, 1}).needs_rewriting());
  CHECK(check_permute(pixels, {0, 2, 3, 1}).accepted());
  CHECK(check_permute(must(slice(planes, 3, 0, 8)), {0, 2, 3, 1}).rule() == "malformed.strided");
}

#include <tenlay/ops/concatenate.hpp>
#include <tenlay/ops/pad.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

namespace {

using int16s = std::vector<std::int16_t>;

/// Writes `part` into the row-major `whole`, starting at `corner`.
void paste(const test_tensor& part, const dims& corner, const shape& sizes, int16s& whole) {
  std::int64_t next = 0;
  for (const std::int16_t value : part.values<std::int16_t>()) {
    std::int64_t rest = next++;
    std::int64_t position = 0;
    std::int64_t stride = 1;
    for (int axis = corner.size() - 1; axis >= 0; --axis) {
      position += (rest % part.view().size(axis) + corner[axis]) * stride;
      rest /= part.view().size(axis);
      stride *= sizes[static_cast<std::size_t>(axis)];
    }
    whole.at(static_cast<std::size_t>(position)) = value;
  }
}

shape small_sizes(random_source& random, int least_rank) {
  shape sizes(static_cast<std::size_t>(random.between(least_rank, 4)));
  for (std::int64_t& size : sizes) size = random.between(random.one_in(10) ? 0 : 1, 6);
  return sizes;
}

test_tensor noise(random_source& random, const shape& sizes) {
  test_tensor tensor(dtype::i16, random_layout(random, sizes, true));
  tensor.fill_with_noise(random);
  return tensor;
}

test_tensor matrix(const shape& sizes) { return {dtype::i16, dense(sizes)}; }

}  // namespace

TEST_CASE("pad puts a border round any layout") {
  random_source random(16);
  for (int trial = 0; trial < 300; ++trial) {
    shape sizes = small_sizes(random, 0);
    const test_tensor x = noise(random, sizes);
    dims before;
    dims after;
    for (std::int64_t& size : sizes) {
      const int first = random.between(0, 2);
      const int last = random.between(0, 2);
      before.push_back(first);
      after.push_back(last);
      size += first + last;
    }
    const auto border = random.pick<std::int16_t>({0, -300});
    int16s expected(count_of(sizes), border);
    paste(x, before, sizes, expected);

    const test_tensor y(dtype::i16, random_layout(random, sizes));
    must(pad(x, before, after, y, border == 0 ? no_tensor : view<const std::int16_t, extents<>>(&border)));
    REQUIRE(y.values<std::int16_t>() == expected);
    REQUIRE(y.gaps_untouched());
  }
}

TEST_CASE("concatenate joins any layouts along any axis") {
  random_source random(17);
  for (int trial = 0; trial < 300; ++trial) {
    shape sizes = small_sizes(random, 1);
    const int rank = static_cast<int>(sizes.size());
    const int axis = random.between(0, rank - 1);
    std::int64_t& length = sizes[static_cast<std::size_t>(axis)];
    std::vector<test_tensor> parts;
    std::int64_t total = 0;
    for (int left = random.between(0, 4); left > 0; --left) {
      total += length = random.between(0, 5);
      parts.push_back(noise(random, sizes));
    }
    length = total;

    int16s expected(count_of(sizes));
    dims corner;
    while (corner.size() < rank) corner.push_back(0);
    for (const test_tensor& part : parts) {
      paste(part, corner, sizes, expected);
      corner[axis] += part.view().size(axis);
    }
    const std::vector<any_const_view> inputs(parts.begin(), parts.end());
    const test_tensor y(dtype::i16, random_layout(random, sizes));
    must(concatenate(inputs.data(), inputs.size(), random.one_in(2) ? axis : axis - rank, y));
    REQUIRE(y.values<std::int16_t>() == expected);
    REQUIRE(y.gaps_untouched());
  }
}

TEST_CASE("an input that is already in its place stays there") {
  const test_tensor y = test_tensor::of(dense({2, 3}), counting<std::int16_t>(6));
  const any_view right = must(slice(y.view(), 1, 1, 3));
  must(concatenate({test_tensor::of(dense({2, 1}), int16s{8, 9}), right}, 1, y));
  CHECK(y.values<std::int16_t>() == int16s{8, 1, 2, 9, 4, 5});
  must(pad(right, {0, 1}, {0, 0}, y));
  CHECK(y.values<std::int16_t>() == int16s{0, 1, 2, 0, 4, 5});
}

TEST_CASE("pad and concatenate refuse before they write") {
  const test_tensor y = matrix({2, 3});
  const any_view left = must(slice(y.view(), 1, 0, 2));
  const test_tensor column = test_tensor::of(dense({2, 1}), int16s{8, 9});
  CHECK_REFUSED(pad(column, {0, 3}, {0, -1}, y), invalid_argument, "padding: cannot be negative (axis 1");
  CHECK_REFUSED(pad(column, {0, INT64_MAX}, {0, 1}, y), overflow, "padding");
  CHECK_REFUSED(pad(column, {1}, {0, 1}, y), rank_mismatch, "before");
  CHECK_REFUSED(pad(column, {0, 1}, {0, 2}, y), shape_mismatch, "output: wrong size (axis 1, expected 4, got 3)");
  CHECK_REFUSED(pad(column, {0, 1}, {0, 1}, y, test_tensor(dtype::i8, dense({}))), dtype_mismatch, "value");
  CHECK_REFUSED(pad(left, {0, 1}, {0, 0}, y), overlap, "output");

  CHECK_REFUSED(concatenate({column, matrix({3, 2})}, 1, y), shape_mismatch,
                "input 1: wrong size (axis 0, expected 2, got 3)");
  CHECK_REFUSED(concatenate({column, column}, 1, y), shape_mismatch, "output: wrong size (axis 1, expected 2, got 3)");
  CHECK_REFUSED(concatenate({column, test_tensor(dtype::i8, dense({2, 2}))}, 1, y), dtype_mismatch, "input 1");
  CHECK_REFUSED(concatenate({column, left}, 1, y), overlap, "output");
  CHECK_REFUSED(concatenate({column}, 2, y), out_of_range, "no such axis");
  CHECK_REFUSED(concatenate(nullptr, 1, 0, y), null_pointer, "inputs");
  CHECK(y.untouched());
}

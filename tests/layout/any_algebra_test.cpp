// Random chains of run-time view operations, against a model that lists every element's address.
#include <tenlay/layout.hpp>

#include <algorithm>
#include <functional>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;
using std::int64_t;

namespace {

using addresses = std::vector<const int*>;

shape sizes_of(const any_view& tensor) { return as_shape(tensor.sizes()); }
/// For each index of `sizes`, in row-major sequence, the address in `tensor` of the index that `source_of` gives.
addresses gather(
    const any_view& tensor, const shape& sizes,
    const std::function<void(shape&)>& source_of = [](shape& /*index*/) {}) {
  addresses all;
  for (std::size_t i = 0; i < count_of(sizes); ++i) {
    shape index = sizes;
    auto rest = static_cast<int64_t>(i);
    for (std::size_t axis = sizes.size(); axis-- > 0; rest /= sizes[axis]) index[axis] = rest % sizes[axis];
    source_of(index);
    int64_t offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) offset += index[axis] * tensor.strides()[axis];
    all.push_back(static_cast<const int*>(tensor.data()) + offset);
  }
  return all;
}

addresses all_of(const any_view& tensor) { return gather(tensor, sizes_of(tensor)); }

/// Whether some strides give these addresses, found by trying the only ones that could.
bool is_strided(const addresses& all, const shape& sizes) {
  if (all.empty()) return true;
  shape strides = dense(sizes).strides;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis)
    strides[axis] = sizes[axis] == 1 ? 0 : all[static_cast<std::size_t>(strides[axis])] - all[0];
  return all_of(must(any_view::from_strides(const_cast<int*>(all[0]), dtype::i32, as_dims(sizes), as_dims(strides)))) ==
         all;
}

shape random_factors(random_source& random, int64_t product) {
  shape factors(static_cast<std::size_t>(random.between(1, 3)), 1);
  for (int64_t prime = 2; product > 1; ++prime) {
    for (; product % prime == 0; product /= prime) factors[random.bits() % factors.size()] *= prime;
  }
  factors[0] *= product;
  return factors;
}

struct step {
  result<any_view> made;
  shape sizes;
  addresses expected;
};

step random_rearrangement(random_source& random, const any_view& from, int axis) {
  const auto at = static_cast<std::size_t>(axis);
  shape sizes = sizes_of(from);
  const auto with = [&](const result<any_view>& made, const std::function<void(shape&)>& source_of) {
    return step{made, sizes, gather(from, sizes, source_of)};
  };
  const int kind = random.between(0, 4);
  if (kind == 0) {
    const std::size_t other = random.bits() % sizes.size();
    std::swap(sizes[at], sizes[other]);
    return with(transpose(from, axis - from.rank(), static_cast<int>(other)),
                [&](shape& index) { std::swap(index[at], index[other]); });
  }
  if (kind == 1) return with(flip(from, axis), [&](shape& index) { index[at] = sizes[at] - 1 - index[at]; });
  if (kind == 2 && sizes[at] > 0) {
    const int64_t chosen = random.between(0, sizes[at] - 1);
    sizes.erase(sizes.begin() + axis);
    return with(select(from, axis, chosen), [&](shape& index) { index.insert(index.begin() + axis, chosen); });
  }
  if (kind == 3 && sizes[at] == 1) {
    sizes[at] = random.between(1, 3);
    return with(broadcast(from, as_dims(sizes)), [&](shape& index) { index[at] = 0; });
  }
  const int begin = random.between(0, 1);
  const int stride = random.pick({1, 1, 2});
  sizes[at] = (std::max<int64_t>(sizes[at] - begin, 0) + stride - 1) / stride;
  return with(slice(from, axis, begin, to_end, stride), [&](shape& index) { index[at] = begin + stride * index[at]; });
}

/// These all keep the row-major sequence.
step random_reshape(random_source& random, const any_view& from, int axis) {
  shape sizes = sizes_of(from);
  const auto with = [&](const result<any_view>& made) { return step{made, sizes, all_of(from)}; };
  const int kind = from.rank() == 0 ? 0 : random.between(0, 3);
  if (kind == 0) {
    const int position = random.between(0, from.rank());
    sizes.insert(sizes.begin() + position, 1);
    return with(unsqueeze(from, position));
  }
  if (kind == 1) {
    const shape parts = random_factors(random, from.size(axis));
    sizes.insert(sizes.erase(sizes.begin() + axis), parts.begin(), parts.end());
    return with(split(from, axis, as_dims(parts)));
  }
  if (kind == 2) {
    const int last = random.between(axis, from.rank() - 1);
    const auto joined = static_cast<int64_t>(count_of({sizes.begin() + axis, sizes.begin() + last + 1}));
    sizes.insert(sizes.erase(sizes.begin() + axis, sizes.begin() + last + 1), joined);
    return with(flatten(from, axis, last));
  }
  sizes = random_factors(random, from.element_count());
  return with(reshape(from, as_dims(sizes)));
}

}  // namespace

TEST_CASE("view operations reach the right elements, keep an order exactly when dense, and refuse only a real copy") {
  random_source random(21);
  int refused = 0;
  for (int chain = 0; chain < 3000; ++chain) {
    shape sizes(static_cast<std::size_t>(random.between(0, 4)));
    for (int64_t& size : sizes) size = random.pick({1, 2, 3, 4, 6});
    const test_tensor memory(dtype::i32, random_layout(random, sizes));
    const auto order =
        dim_order_from_strides(as_dims(sizes), memory.view().strides(), contiguous_order(memory.view().rank()));
    any_view current = order.ok() ? must(with_order(memory.view(), *order)) : memory.view();

    for (int length = 0; length < 5; ++length) {
      INFO(current);
      const int axis = random.between(0, std::max(current.rank() - 1, 0));
      const step next = current.rank() > 0 && random.one_in(2) ? random_rearrangement(random, current, axis)
                                                               : random_reshape(random, current, axis);
      CAPTURE(next.sizes, *next.made, next.made.status());
      REQUIRE(next.made.ok() == is_strided(next.expected, next.sizes));
      refused += next.made.ok() ? 0 : 1;
      if (!next.made.ok()) continue;
      REQUIRE(sizes_of(*next.made) == next.sizes);
      REQUIRE((all_of(*next.made) == next.expected));
      const bool is_dense = admitted_order_count(next.made->sizes(), next.made->strides()) > 0;
      REQUIRE(next.made->has_dim_order() == (current.has_dim_order() && is_dense));
      current = *next.made;
    }
  }
  CHECK(refused > 300);
}

TEST_CASE("view operations undo each other, order included") {
  random_source random(22);
  int data[256] = {};
  for (int trial = 0; trial < 300; ++trial) {
    shape order{0, 1, 2, 3};
    for (int i = random.between(0, 23); i > 0; --i) std::next_permutation(order.begin(), order.end());
    const dims sizes{random.between(1, 4), random.between(1, 4), 4, random.between(1, 4)};
    const any_view start = must(any_view::from_dim_order(data, dtype::i32, sizes, as_dims(order)));
    std::next_permutation(order.begin(), order.end());
    const dims p = as_dims(order);
    const dims q{2, 0, 3, 1};
    const int axis = random.between(0, 4);

    CHECK(to_string(*permute(*permute(start, p), *invert_order(p))) == to_string(start));
    CHECK(to_string(*permute(*permute(start, p), q)) == to_string(*permute(start, *compose_orders(p, q))));
    CHECK(to_string(*squeeze(*unsqueeze(start, axis), axis)) == to_string(start));
    CHECK(to_string(*flatten(*split(start, 2, {2, -1}), 2, 3)) == to_string(start));
    CHECK(to_string(*reshape(start, sizes)) == to_string(start));
    CHECK(all_of(*flip(*flip(start, 2), 2)) == all_of(start));
    CHECK(must(physical(start)).dim_order() == contiguous_order(4));
  }
}

TEST_CASE("view operations name what is wrong with their arguments") {
  int data[6] = {};
  const any_view matrix = make_view<contiguous<2>>(data, 2, 3);
  CHECK_REFUSED(permute(matrix, {0, -2}), invalid_argument, "permutation: names an axis twice");
  CHECK_REFUSED(transpose(matrix, 0, 2), out_of_range, "no such axis (got 2)");
  CHECK_REFUSED(flip(matrix, -3), out_of_range, "no such axis (got -3)");
  CHECK_REFUSED(slice(matrix, 0, 0, 2, -1), invalid_argument, "step");
  CHECK_REFUSED(select(matrix, 1, -4), out_of_range, "outside the axis (axis 1, got -4)");
  CHECK_REFUSED(squeeze(matrix, 0), shape_mismatch, "only a size of 1");
  CHECK_REFUSED(broadcast(matrix, {4, 3}), shape_mismatch, "only a size of 1");
  CHECK_REFUSED(broadcast(matrix, {3}), rank_mismatch, "drop axes");
  CHECK_REFUSED(broadcast(matrix, {-1, 2, 3}), invalid_argument, "negative");
  CHECK_REFUSED(broadcast(matrix, {INT64_MAX, 2, 3}), overflow, "element count");
  CHECK_REFUSED(flatten(matrix, 1, 0), invalid_argument, "comes after");
  CHECK_REFUSED(split(matrix, 1, {}), invalid_argument, "at least one size");
  CHECK_REFUSED(reshape(matrix, {-1, -1}), invalid_argument, "only one");
  CHECK_REFUSED(reshape(matrix, {4, -1}), shape_mismatch, "in place of -1");
  CHECK_REFUSED(reshape(matrix, {4, 2}), shape_mismatch, "expected 6, got 8");
  CHECK_REFUSED(reshape(matrix, {INT64_MAX, 2}), overflow, "overflows");
  CHECK_REFUSED(physical(must(flip(matrix, 0))), layout_mismatch, "no dim order");
  CHECK_REFUSED(flip(any_view(make_view<contiguous<1>>(static_cast<int*>(nullptr), 3)), 0), null_pointer, "null");

  const any_view full = must(reshape(matrix, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3}));
  CHECK_REFUSED(unsqueeze(full, 0), unsupported, "too many axes");
  CHECK_REFUSED(split(full, 0, {1, 1}), unsupported, "too many axes");
  CHECK(to_string(must(squeeze(full))) == to_string(matrix));
}

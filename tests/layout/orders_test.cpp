// Dim orders, and what strides say about them.
#include <tenlay/tensor.hpp>

#include <algorithm>
#include <set>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/vector_table.hpp"

using namespace tenlay;
using namespace testing;

namespace {

constexpr dims to_nhwc{0, 2, 3, 1};
constexpr dims to_nchw{0, 3, 1, 2};

template <index_t Channels, class Order>
using square = view<float, extents<dynamic, Channels, 4, 4>, Order>;

/// Where each element lies.
std::vector<std::int64_t> offsets_in(const layout& where) {
  std::vector<std::int64_t> offsets;
  for (std::size_t i = 0; i < count_of(where.sizes); ++i) {
    std::int64_t offset = 0;
    auto rest = static_cast<std::int64_t>(i);
    for (std::size_t axis = where.sizes.size(); axis-- > 0; rest /= where.sizes[axis])
      offset += rest % where.sizes[axis] * where.strides[axis];
    offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace

static_assert(std::is_same_v<channels_last<3>, nwc> && std::is_same_v<channels_last<5>, ndhwc>);
static_assert(*invert_order(to_nhwc) == to_nchw && *compose_orders(to_nhwc, to_nchw) == contiguous_order(4));
static_assert(*permutation_between(nhwc::axes, nchw::axes) == to_nchw);
static_assert(*permutation_between(ohwi::axes, hwio::axes) == dims{1, 2, 3, 0});
static_assert(*strides_from_dim_order({2, 3, 4, 5, 6}, ndhwc::axes) == dims{360, 1, 90, 18, 3});
static_assert(*strides_from_dim_order({2, 0, 4}, {0, 1, 2}) == dims{4, 4, 1});
static_assert(orders_equivalent({2, 1, 4, 5}, nchw::axes, nhwc::axes) &&
              !orders_equivalent({2, 3, 4, 5}, nchw::axes, nhwc::axes));
static_assert(!permute_moves_data({1, 3, 1, 1}, to_nhwc) && permute_moves_data({1, 3, 2, 1}, to_nhwc));
static_assert(strides_are_ambiguous({1, 3}, {3, 1}) && !strides_are_ambiguous({2, 3}, {3, 1}));

// A stable sort of these strides gives 0,2,1,3, and a valid tensor is refused for it. The caller's order is kept.
static_assert(*dim_order_from_strides({8, 1, 3, 3}, {9, 1, 3, 1}, order_convention::executorch_1_5_export) ==
              dims{0, 2, 1, 3});
static_assert(*dim_order_from_strides({1, 1, 28, 28}, {784, 1, 28, 1}, order_convention::executorch_export) ==
              nhwc::axes);
static_assert(*dim_order_from_strides({1, 1, 28, 28}, {784, 2, 28, 1}, order_convention::executorch_export) ==
              dims{0, 2, 1, 3});
static_assert(*dim_order_from_strides({1, 1, 1, 1}, {1, 1, 1, 1}, order_convention::executorch_export) == nchw::axes);
static_assert(*dim_order_from_strides({8, 1, 3, 3}, {9, 1, 3, 1}, nhwc::axes) == nhwc::axes);
static_assert(*dim_order_from_strides({8, 1, 3, 3}, {9, 1, 3, 1}, nchw::axes) == nchw::axes);
static_assert(*dim_order_from_strides({1, 3, 2, 2}, {12, 1, 6, 3}, nchw::axes) == nhwc::axes);
static_assert(*dim_order_from_strides({1, 3, 1, 2}, {3, 1, 1, 3}, order_convention::executorch_runtime) ==
              dims{0, 3, 2, 1});
static_assert(*dim_order_from_strides({1, 3, 1, 2}, {3, 1, 1, 3}, order_convention::pytorch) == nhwc::axes);

static_assert(is_dense_v<square<3, nhwc>> && !is_dense_v<const square<3, strided>&>);
static_assert(is_channels_last_v<square<3, nhwc>> && is_channels_last_v<square<1, nchw>> &&
              !is_channels_last_v<square<dynamic, nchw>>);
static_assert(is_contiguous_v<square<1, nhwc>> && !is_contiguous_v<square<3, nhwc>> &&
              !is_contiguous_v<square<3, strided>>);
static_assert(is_in_order_v<tensor<int, dextents<4>, hwio>, hwio>);
static_assert(is_layout_compatible_v<square<1, nchw>, square<dynamic, nhwc>> &&
              is_layout_compatible_v<square<3, nhwc>, square<dynamic, nhwc>>);
static_assert(!is_layout_compatible_v<square<3, nchw>, square<3, nhwc>> &&
              !is_layout_compatible_v<square<3, nchw>, square<4, nchw>>);

TEST_CASE("each convention and each contiguity test matches its tool") {
  for (const table_row& row : read_vector_table("dim_order.tsv")) {
    INFO(row.line);
    const dims sizes = row.list("sizes");
    const dims strides = row.list("strides");
    const result<dims> exported = dim_order_from_strides(sizes, strides, order_convention::executorch_1_5_export);
    CHECK(exported.ok() == (row.cells.at("et_aot") != "error"));
    if (exported.ok()) CHECK(*exported == row.list("et_aot"));
    CHECK(must(dim_order_from_strides(sizes, strides, order_convention::executorch_runtime)) == row.list("et_runtime"));
    CHECK(must(dim_order_from_strides(sizes, strides, order_convention::pytorch)) == row.list("torch"));
    CHECK(pytorch_finds_ambiguous(sizes, strides) == row.flag("torch_ambiguous"));
    CHECK(pytorch_finds_ambiguous(sizes, strides, {memory_format::contiguous, memory_format::channels_last}) ==
          row.flag("torch_ambiguous_nchw_nhwc"));
    CHECK(is_contiguous(sizes, strides) == row.flag("is_contiguous"));
    CHECK(is_contiguous(sizes, strides, memory_format::channels_last) == row.flag("is_channels_last"));
    CHECK(is_contiguous(sizes, strides, memory_format::channels_last_3d) == row.flag("is_channels_last_3d"));
  }
}

TEST_CASE("the admitted orders are exactly those that give the same addresses") {
  random_source random(20);
  for (int trial = 0; trial < 400; ++trial) {
    shape sizes(static_cast<std::size_t>(random.between(1, 5)));
    for (std::int64_t& size : sizes) size = random.one_in(30) ? 0 : random.between(1, 3);
    const layout given = random_layout(random, sizes, true);
    INFO(describe(given));
    const dims strides = as_dims(given.strides);

    std::set<shape> by_search;
    shape order = counting<std::int64_t>(sizes.size());
    do {
      const bool same = offsets_in(dense(sizes, order)) == offsets_in(given);
      if (same) by_search.insert(order);
      const result<dims> found = dim_order_from_strides(as_dims(sizes), strides, as_dims(order));
      REQUIRE((found.ok() && *found == as_dims(order)) == same);
      if (same) REQUIRE(orders_equivalent(as_dims(sizes), as_dims(order), as_dims(*by_search.begin())));
    } while (std::next_permutation(order.begin(), order.end()));

    std::set<shape> listed;
    for (std::int64_t i = 0; i < admitted_order_count(as_dims(sizes), strides); ++i) {
      const dims next = must(admitted_order(as_dims(sizes), strides, i));
      REQUIRE(listed.emplace(next.begin(), next.end()).second);
    }
    REQUIRE(listed == by_search);
  }
}

TEST_CASE("functions of orders name what is wrong with their input") {
  CHECK_REFUSED(invert_order({0, 0}), invalid_argument, "twice");
  CHECK_REFUSED(compose_orders({0, 1}, {0}), rank_mismatch, "second order");
  CHECK_REFUSED(permutation_between({0, 5}, {0, 1}), invalid_argument, "first order");
  CHECK_REFUSED(strides_from_dim_order({INT64_MAX, 2}, {0, 1}), overflow, "sizes");
  CHECK_REFUSED(dim_order_from_strides({2, 3}, {4, 1}, dims{0, 1}), layout_mismatch,
                "not dense in any order (axis 0, got 4)");
  CHECK_REFUSED(dim_order_from_strides({2, 3}, {1}, order_convention::pytorch), rank_mismatch, "strides");
  CHECK_REFUSED(dim_order_from_strides({2, 3}, {0, 1}, order_convention::executorch_export), layout_mismatch,
                "stride of 0");
  CHECK_REFUSED(admitted_order({2, 3}, {3, 1}, 1), out_of_range, "fewer orders");
  CHECK((!is_contiguous({2, 3}, {1}) && !orders_equivalent({2}, {1}, {1})));
}

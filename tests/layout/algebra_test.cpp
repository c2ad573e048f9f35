// Operations on typed views: the types that they give, and their agreement with the run-time ones.
#include <tenlay/layout.hpp>

#include <type_traits>

#include "tests/support/expect.hpp"

using namespace tenlay;
using testing::must;

namespace {

template <class Order, index_t... Sizes>
using ints = view<const int, extents<Sizes...>, Order>;

constexpr int zeros[240] = {};
constexpr ints<nhwc, 2, 3, 4, 5> batch(zeros);
constexpr ints<nhwc, 1, 3, 4, 5> single(zeros);
constexpr ints<nhwc, dynamic, 3, dynamic, 5> partly_static(zeros, 2, 4);
constexpr ints<nchw, dynamic, dynamic, dynamic, dynamic> all_dynamic(zeros, 2, 3, 4, 5);

template <class Expected, class Actual>
constexpr bool has_type(const Actual& /*value*/) {
  return std::is_same_v<Expected, Actual>;
}

/// The typed result must be where the run-time one is, and may not claim an order that the strides do not have.
template <class View>
void check_same(const View& typed, const result<any_const_view>& run_time) {
  const any_const_view expected = must(run_time);
  INFO(any_const_view(typed) << " and " << expected);
  REQUIRE(typed.sizes() == expected.sizes());
  if (typed.element_count() == 0) return;
  CHECK(typed.data() == expected.data());
  for (int axis = 0; axis < View::rank; ++axis)
    CHECK((typed.size(axis) == 1 || typed.stride(axis) == expected.stride(axis)));
}

template <class View>
void check_same(const result<View>& typed, const result<any_const_view>& run_time) {
  CHECK(to_string(typed.status()) == to_string(run_time.status()));
  if (run_time.ok()) check_same(*typed, run_time);
}

template <class View>
void check_every_operation(const View& typed) {
  const any_const_view erased = typed;
  check_same(permute<3, 0, 2, 1>(typed), permute(erased, {-1, 0, 2, 1}));
  check_same(transpose<1, 3>(typed), transpose(erased, 1, 3));
  check_same(slice<0>(typed, 1, to_end), slice(erased, 0, 1, to_end));
  check_same(slice<2>(typed, -3, -1), slice(erased, 2, -3, -1));
  check_same(slice<3>(typed, 1, 9, 2), slice(erased, 3, 1, 9, 2));
  check_same(slice<3>(typed, 1, 9, 0), slice(erased, 3, 1, 9, 0));
  check_same(slice<1, 0, 3, 2>(typed), slice(erased, 1, 0, 3, 2));
  check_same(select<0>(typed, -1), select(erased, 0, -1));
  check_same(select<2>(typed, 3), select(erased, 2, 3));
  check_same(select<1>(typed, 3), select(erased, 1, 3));
  check_same(flip<2>(typed), flip(erased, 2));
  check_same(unsqueeze<2>(typed), unsqueeze(erased, 2));
  check_same(squeeze<0>(slice<0>(typed, 0, 9)), squeeze(erased, 0));
  check_same(broadcast(typed, 7, 2, -1, 4, 5), broadcast(erased, {7, 2, -1, 4, 5}));
  check_same(flatten<2, 3>(typed), flatten(erased, 2, 3));
  check_same(split<2>(typed, -1, 2), split(erased, 2, {-1, 2}));
  check_same(split<2>(typed, 3, 2), split(erased, 2, {3, 2}));
  check_same(reshape(typed, -1, 3, 10, 2), reshape(erased, {-1, 3, 10, 2}));
  check_same(reshape(typed, -1), reshape(erased, {-1}));
  check_same(reshape(typed, 7, 7), reshape(erased, {7, 7}));
}

}  // namespace

// A slice of the outermost axis is still dense, and so is one of an axis with only size-1 axes outside it.
static_assert(has_type<ints<nhwc, dynamic, 3, 4, 5>>(slice<0>(batch, 1, 2)));
static_assert(has_type<ints<nhwc, 1, 3, 2, 5>>(slice<2, 1, -1>(single)));
static_assert(has_type<ints<nhwc, 2, 3, 4, 5>>(slice<1, 0, to_end>(batch)));
static_assert(has_type<ints<strided, 2, 3, dynamic, 5>>(slice<2>(batch, 1, 3)));
static_assert(has_type<ints<strided, 1, 3, 2, 5>>(slice<2, 0, 4, 2>(single)));
static_assert(has_type<ints<hwc, 3, 4, 5>>(*select<0>(batch, 1)));
static_assert(has_type<ints<strided, 2, 4, 5>>(*select<1>(batch, 1)));
static_assert(has_type<ints<nhwc, 1, 3, 4, 5>>(unsqueeze<0>(*squeeze<0>(single))));
static_assert(has_type<ints<nhwc, 1, 3, 4, 5>>(flip<0>(single)));
static_assert(has_type<ints<strided, 2, 3, 4, 5>>(flip<0>(batch)));
static_assert(has_type<ints<contiguous<4>, dynamic, dynamic, 5, 3>>(physical(partly_static)));
static_assert(has_type<ints<nwc, dynamic, 3, dynamic>>(*flatten<2, 3>(partly_static)));
static_assert(has_type<ints<strided, dynamic, dynamic, 5>>(*flatten<1, 2>(partly_static)));
static_assert(has_type<ints<contiguous<1>, dynamic>>(*flatten(all_dynamic)));
static_assert(has_type<ints<ndhwc, 2, 3, 2, 2, 5>>(*split<2>(batch, extents<2, 2>())));
static_assert(has_type<ints<nwc, 2, 3, 20>>(*reshape(batch, extents<2, 3, 20>())));
static_assert(has_type<ints<contiguous<2>, dynamic, 20>>(*reshape(all_dynamic, extents<dynamic, 20>(-1))));
static_assert(has_type<ints<strided, 6, 3, 4, 5>>(*broadcast(single, extents<6, 3, 4, 5>())));
static_assert(has_type<ints<nhwc, 1, 3, 4, 5>>(*broadcast(*select<0>(batch, 0), extents<1, 3, 4, 5>())));
static_assert(has_type<ints<nhwc, 1, 3, 1, 5>>(unsqueeze<2>(ints<nwc, 1, 3, 5>())));
static_assert(has_type<ints<nchw, 2, 1, 4, 5>>(*with_order<nchw>(ints<nhwc, 2, 1, 4, 5>(zeros))));

// All of it runs while compiling.
static_assert(&(*select<0>(flip<3>(batch), 1))(2, 1, 0) == &batch(1, 2, 1, 4));
static_assert(reshape(partly_static, 2, 60).status().axis() == 1 &&
              reshape(partly_static, 2, 60).status().other_axis() == 2);
static_assert(has_type<ints<contiguous<0>>>(*squeeze<0>(unsqueeze<0>(ints<contiguous<0>>(zeros)))));

TEST_CASE("typed operations agree with the run-time ones") {
  check_every_operation(batch);
  check_every_operation(single);
  check_every_operation(partly_static);
  check_every_operation(all_dynamic);
  check_every_operation(decltype(all_dynamic)(nullptr, 0, 3, 4, 5));
  check_every_operation(flip<1>(slice<3>(make_view<nchw>(zeros, 2, 3, 4, 10), 2, 7)));
}

TEST_CASE("a reshape that needs a copy says which axes are in the way") {
  CHECK_REFUSED(reshape(partly_static, 2, 60), layout_mismatch,
                "needs a copy: it joins axes that are not adjacent in memory (axes 1 and 2)");
  CHECK_REFUSED((flatten<1, 2>(partly_static)), layout_mismatch, "(axes 1 and 2)");
  CHECK((flatten<1, 2>(decltype(partly_static)(zeros, 2, 1)).ok()));
}

TEST_CASE("an order can be declared only where the strides admit it") {
  const ints<strided, 2, 3, 4, 5> loose = batch;
  CHECK(with_order<nhwc>(loose).ok());
  CHECK_REFUSED(with_order<nchw>(loose), layout_mismatch, "axis 1");
  CHECK(must(with_order(any_const_view(loose), nhwc::axes)).dim_order() == nhwc::axes);
  CHECK_REFUSED(with_order(any_const_view(loose), nchw::axes), layout_mismatch, "axis 1");
}

TEST_CASE("a view describes itself in one line") {
  CHECK(to_string(single) == "i32[1,3,4,5] order [0,2,3,1] (channels-last) strides [60,1,15,3]");
  CHECK(to_string(physical(single)) == "i32[1,4,5,3] order [0,1,2,3] (contiguous) strides [60,15,3,1]");
  CHECK(to_string(flip<0>(make_view<contiguous<1>>(zeros, 3))) == "i32[3] no order, strides [-1]");
}

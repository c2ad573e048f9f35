#include <tenlay/layout.hpp>

#include <type_traits>

#include "tests/support/expect.hpp"

using namespace tenlay;

namespace {

using image = view<float, extents<1, 3, 2, 2>, nhwc>;
using mixed = view<float, extents<dynamic, 3, dynamic, 2>, nhwc>;

constexpr int element_in_constant_expression() {
  int data[6] = {};
  permute<1, 0>(make_view<contiguous<2>>(data, 2, 3))(2, 0) = 7;
  return data[2];
}

constexpr char overloaded(view<const float, dextents<4>, nchw> /*image*/) { return 'p'; }
constexpr char overloaded(view<const float, dextents<4>, nhwc> /*image*/) { return 'i'; }

}  // namespace

static_assert(sizeof(image) == sizeof(float*));
static_assert(sizeof(mixed) == sizeof(float*) + 2 * sizeof(index_t));
static_assert(element_in_constant_expression() == 7);

static_assert(overloaded(image()) == 'i' && overloaded(view<const float, dextents<4>>()) == 'p');

// Conversions only ever forget.
static_assert(std::is_convertible_v<image, view<const float, dextents<4>, nhwc>>);
static_assert(std::is_convertible_v<image, view<float, dextents<4>, strided>>);
static_assert(!std::is_convertible_v<image, view<float, dextents<4>, nchw>>);
static_assert(!std::is_convertible_v<mixed, image>);
static_assert(!std::is_convertible_v<view<const float, dextents<1>>, view<float, dextents<1>>>);
static_assert(!std::is_convertible_v<view<const float, dextents<1>>, any_view>);
static_assert(!std::is_convertible_v<any_const_view, any_view>);

TEST_CASE("indices are logical, whatever the order") {
  float data[] = {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11};
  const mixed counting(data, 1, 2);
  for (int i = 0; i < 12; ++i) CHECK(counting(0, i / 4, i / 2 % 2, i % 2) == static_cast<float>(i));
  CHECK(counting.strides() == dims{12, 1, 6, 3});
  CHECK(from_physical<nhwc>(data, 1, 4, 1, 3).sizes() == dims{1, 3, 4, 1});

  const view<const float, dextents<4>, strided> loose = counting;
  CHECK(&loose(0, 2, 1, 0) == &counting(0, 2, 1, 0));
}

TEST_CASE("a permuted view is neither meaning of NHWC") {
  int data[24] = {};
  const auto permuted = permute<0, 2, 3, 1>(make_view<nchw>(data, 1, 2, 3, 4));
  STATIC_CHECK(std::is_same_v<decltype(permuted)::order_type, order<0, 3, 1, 2>>);
  CHECK(permuted.data() == data);
  CHECK(permuted.sizes() == dims{1, 3, 4, 2});
  CHECK(permuted.strides() == dims{24, 4, 1, 12});
}

TEST_CASE("a view of rank 0 is one element") {
  double value = 2;
  const view<double, extents<>> scalar(&value);
  CHECK(scalar() == 2);
  CHECK(any_view(scalar).element_count() == 1);
}

TEST_CASE("a declared order survives size-1 axes, and strides alone give none") {
  float data[72] = {};
  CHECK(any_view(make_view<nhwc>(data, 8, 1, 3, 3)).dim_order() == dims{0, 2, 3, 1});

  const any_view loose = testing::must(any_view::from_strides(data, dtype::f32, {8, 1, 3, 3}, {9, 1, 3, 1}));
  CHECK(!loose.has_dim_order());
  CHECK(loose.as<view<float, dextents<4>, nhwc>>().ok());
  CHECK(loose.as<view<float, dextents<4>, nchw>>().ok());
}

TEST_CASE("the way back to a typed view is checked") {
  float data[12] = {};
  const any_view erased = image(data);
  CHECK(erased.as<mixed>()->sizes() == dims{1, 3, 2, 2});
  CHECK_REFUSED((erased.as<view<float, dextents<4>, nchw>>()), layout_mismatch, "axis 1, expected 4, got 1");
  CHECK_REFUSED((erased.as<view<int, dextents<4>, nhwc>>()), dtype_mismatch, "expected i32, got f32");
  CHECK_REFUSED((erased.as<view<float, dextents<3>>>()), rank_mismatch, "expected 3, got 4");
  CHECK_REFUSED((erased.as<view<float, extents<1, 4, 2, 2>, nhwc>>()), shape_mismatch, "axis 1, expected 4, got 3");
}

TEST_CASE("run-time views refuse what cannot be addressed") {
  float data[4] = {};
  const auto dense = [&](const dims& sizes, const dims& order) {
    return any_view::from_dim_order(data, dtype::f32, sizes, order);
  };
  CHECK_REFUSED(dense({2, 2}, {0, 0}), invalid_argument, "dim order: names an axis twice");
  CHECK_REFUSED(dense({2, 2}, {0, 2}), invalid_argument, "does not exist");
  CHECK_REFUSED(dense({2, 2}, {0}), rank_mismatch, "dim order");
  CHECK_REFUSED(dense({2, -2}, {0, 1}), invalid_argument, "negative (axis 1, got -2)");
  CHECK_REFUSED(dense({INT64_C(1) << 32, (INT64_C(1) << 32) + 1}, {0, 1}), overflow, "element count");
  CHECK_REFUSED(dense({INT64_C(1) << 62}, {0}), overflow, "byte count");
  CHECK_REFUSED(dense({0, INT64_MAX, 2}, {0, 1, 2}), overflow, "element count");
  CHECK_REFUSED(any_view::from_strides(data, dtype::f32, {3}, {INT64_MIN}), overflow, "strides");
  CHECK_REFUSED(any_view::from_strides(data, dtype::f32, {2, 2}, {1}), rank_mismatch, "strides");
  CHECK_REFUSED(any_view::from_strides(nullptr, dtype::f32, {2}, {1}), null_pointer, "null");
  CHECK_REFUSED(any_view::from_strides(reinterpret_cast<char*>(data) + 1, dtype::f32, {2}, {1}), misaligned,
                "expected 4");
  CHECK_REFUSED(any_view::from_strides(data, static_cast<dtype>(99), {2}, {1}), invalid_argument,
                "dtype code (got 99)");
  CHECK(any_view::from_strides(nullptr, dtype::f32, {2, 0}, {1, 1}).ok());
}

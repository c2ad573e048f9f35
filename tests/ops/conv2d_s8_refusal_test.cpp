#include <tenlay/ops/conv2d_s8.hpp>

#include <cmath>
#include <utility>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Valid arguments, for a test to spoil one of.
struct arguments {
  test_tensor weights = test_tensor::of(dense({4, 2, 3, 3}), int8s(72, 1));
  test_tensor bias = test_tensor::vector(int32s(4));
  test_tensor multipliers = test_tensor::vector(int32s{1 << 30});
  test_tensor shifts = test_tensor::vector(int32s{0});
  conv2d_params params;

  template <class... Storage>
  result<conv2d_s8> create(Storage... memory) const {
    return conv2d_s8::create(weights, bias, requantization::double_rounding(multipliers, shifts), params, memory...);
  }
};

template <class Member, class Value>
result<conv2d_s8> create_with(Member arguments::*member, const Value& value) {
  arguments spoiled;
  spoiled.*member = value;
  return spoiled.create();
}

template <class Member>
result<conv2d_s8> create_with_param(Member conv2d_params::*member, std::common_type_t<Member> value) {
  conv2d_params params;
  params.*member = value;
  return create_with(&arguments::params, params);
}

}  // namespace

TEST_CASE("conv2d_s8 refuses bad constants") {
  REQUIRE(arguments().create().ok());
  CHECK_REFUSED(create_with(&arguments::weights, test_tensor(dtype::u8, dense({4, 2, 3, 3}))), dtype_mismatch,
                "weights: wrong dtype (expected i8, got u8)");
  CHECK_REFUSED(create_with(&arguments::weights, test_tensor(dtype::i8, dense({4, 2, 3}))), rank_mismatch, "weights");
  CHECK_REFUSED(create_with(&arguments::weights, test_tensor(dtype::i8, dense({4, 0, 3, 3}))), shape_mismatch,
                "weights: a size is 0 (axis 1)");
  CHECK_REFUSED(create_with(&arguments::bias, test_tensor::vector(int32s(3))), shape_mismatch,
                "bias: wrong size (axis 0, expected 4, got 3)");
  CHECK_REFUSED(create_with(&arguments::bias, test_tensor(dtype::f32, dense({4}))), dtype_mismatch, "bias");
  CHECK_REFUSED(create_with(&arguments::multipliers, test_tensor::vector(int32s(2))), shape_mismatch, "multipliers");
  CHECK_REFUSED(create_with(&arguments::multipliers, test_tensor::vector(int32s{-1})), invalid_argument, "multipliers");
  CHECK_REFUSED(create_with(&arguments::shifts, test_tensor::vector(int32s{0, 0, 0, 31})), invalid_argument,
                "shifts: must be from -31 to 30 (channel 3, got 31)");
  CHECK_REFUSED(create_with(&arguments::shifts, test_tensor::vector(int32s{-32})), invalid_argument, "got -32");

  const arguments good;
  for (const float scale : {-1.0F, -0x1p-149F, NAN, INFINITY}) {
    const auto scaling = requantization::fp32(view<const float, extents<1>>(&scale));
    CHECK_REFUSED(conv2d_s8::create(good.weights, no_bias, scaling, {}), invalid_argument, "scales");
  }
  const auto scaling = requantization::double_rounding(good.multipliers, good.shifts);
  conv2d_params offset;
  offset.input_zero_point = -128;
  CHECK_REFUSED(
      conv2d_s8::create(test_tensor::of(dense({1, 65794, 1, 1}), int8s(65794, -128)), no_bias, scaling, offset),
      overflow, "past int32 (channel 0");
  const std::int32_t* const none = nullptr;
  CHECK_REFUSED(conv2d_s8::create(good.weights, make_view<contiguous<1>>(none, 4), scaling, {}), null_pointer, "bias");
  CHECK_REFUSED(conv2d_s8::storage_bytes({std::int64_t{1} << 31, 1, 1 << 30, 1}, {}), overflow, "weights");
}

TEST_CASE("conv2d_s8 refuses bad parameters") {
  CHECK_REFUSED(create_with_param(&conv2d_params::stride, {1, 0}), invalid_argument, "stride: must be at least 1");
  CHECK_REFUSED(create_with_param(&conv2d_params::dilation, {-1, 1}), invalid_argument, "dilation");
  CHECK_REFUSED(create_with_param(&conv2d_params::dilation, {PTRDIFF_MAX, 1}), overflow, "dilation");
  CHECK_REFUSED(create_with_param(&conv2d_params::padding, {0, 0, 0, -1}), invalid_argument, "padding");
  CHECK_REFUSED(create_with_param(&conv2d_params::groups, 0), invalid_argument, "groups");
  CHECK_REFUSED(create_with_param(&conv2d_params::groups, 3), shape_mismatch, "groups");
  CHECK_REFUSED(create_with_param(&conv2d_params::input_zero_point, 128), invalid_argument, "input_zero_point");
  CHECK_REFUSED(create_with_param(&conv2d_params::output_zero_point, -129), invalid_argument, "output_zero_point");
  CHECK_REFUSED(create_with_param(&conv2d_params::clamp, {5, 4}), invalid_argument, "clamp");
  CHECK_REFUSED(create_with_param(&conv2d_params::clamp, {0, 255}), invalid_argument, "clamp");
}

TEST_CASE("conv2d_s8 refuses short storage, and leaves it alone") {
  const arguments good;
  const std::size_t size = must(conv2d_s8::storage_bytes({4, 2, 3, 3}, {}));
  const fenced_bytes memory(size - 1);
  CHECK_REFUSED(good.create(memory.as<storage>()), short_buffer, "storage: too few bytes");
  CHECK_REFUSED(good.create(storage{nullptr, size}), null_pointer, "storage");
  CHECK_REFUSED(good.create(storage{good.weights.view().data(), size}), overlap, "weights");
  CHECK(memory.untouched());
}

TEST_CASE("conv2d_s8 refuses to run on bad views or scratch, and writes nothing") {
  const conv2d_s8 conv = must(arguments().create());
  const test_tensor x(dtype::i8, dense({1, 2, 5, 5}));
  const test_tensor y(dtype::i8, dense({1, 4, 3, 3}));
  CHECK(must(conv.output_sizes({1, 2, 5, 5})) == y.view().sizes());
  CHECK_REFUSED(conv.run(test_tensor(dtype::i8, dense({1, 3, 5, 5})), y), shape_mismatch,
                "input: wrong size (axis 1, expected 2, got 3)");
  CHECK_REFUSED(conv.run(test_tensor(dtype::i8, dense({1, 2, 5, 6})), y), shape_mismatch,
                "output: wrong size (axis 3, expected 4, got 3)");
  CHECK_REFUSED(conv.run(test_tensor(dtype::i8, dense({1, 2, 2, 5})), y), shape_mismatch,
                "smaller than the kernel (axis 2");
  CHECK_REFUSED(conv.run(test_tensor(dtype::i8, dense({2, 5, 5})), y), rank_mismatch, "input");
  CHECK_REFUSED(conv.run(test_tensor(dtype::f32, dense({1, 2, 5, 5})), y), dtype_mismatch, "input");
  CHECK_REFUSED(conv.run(x, test_tensor(dtype::i32, dense({1, 4, 3, 3}))), dtype_mismatch, "output");
  CHECK_REFUSED(conv.run(x, test_tensor(dtype::i8, {{1, 4, 3, 3}, {0, 0, 3, 1}})), overlap, "output");

  auto* const data = static_cast<std::int8_t*>(x.view().data());
  CHECK_REFUSED(conv.run(make_view<nchw>(static_cast<std::int8_t*>(nullptr), 1, 2, 5, 5), y), null_pointer, "input");
  CHECK_REFUSED(conv.run(make_view<nchw>(data, 1, 2, PTRDIFF_MAX / 4, PTRDIFF_MAX / 4), y), overflow, "input");
  CHECK_REFUSED(conv.run(x, make_view<nchw>(data, 1, 4, 3, 3)), overlap, "output");
  CHECK_REFUSED(must(create_with_param(&conv2d_params::padding, {PTRDIFF_MAX, 0, 0, 0})).run(x, y), overflow,
                "padded size");

  const std::size_t size = conv.scratch_bytes(x, y);
  const fenced_bytes memory(size - 1);
  CHECK_REFUSED(conv.run(x, y, memory.as<scratch>()), short_buffer, "scratch: too few bytes");
  CHECK_REFUSED(conv.run(x, y, scratch{nullptr, size}), null_pointer, "scratch");
  CHECK_REFUSED(conv.run(x, y, scratch{y.view().data(), size}), overlap, "scratch");
  CHECK(conv.scratch_bytes(y, x) == 0);
  CHECK((x.untouched() && y.untouched() && memory.untouched()));
}

TEST_CASE("a convolution that reads its constants in place writes over none of them") {
  const arguments good;
  const auto scaling = requantization::double_rounding(good.multipliers, good.shifts);
  const conv2d_s8 conv = must(conv2d_s8::create_in_place(good.weights, good.bias, scaling, {}));
  const test_tensor x(dtype::i8, dense({1, 2, 3, 3}));
  const auto output_at = [](const test_tensor& constant) {
    return make_view<nchw>(static_cast<std::int8_t*>(constant.view().data()), 1, 4, 1, 1);
  };
  CHECK_REFUSED(conv.run(x, output_at(good.weights)), overlap, "weights");
  CHECK_REFUSED(conv.run(x, output_at(good.bias)), overlap, "bias");
  CHECK_REFUSED(conv.run(x, output_at(good.shifts)), overlap, "requantization");
  CHECK(good.weights.values<std::int8_t>() == int8s(72, 1));
}

TEST_CASE("a convolution can be moved, and what is left refuses to run") {
  const test_tensor x(dtype::i8, dense({1, 2, 3, 3}));
  const test_tensor y(dtype::i8, dense({1, 4, 1, 1}));
  conv2d_s8 first = must(arguments().create());
  conv2d_s8 second = must(arguments().create());
  second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): that is the test.
  CHECK_REFUSED(first.run(x, y), invalid_argument, "moved from");
  CHECK(second.run(x, y).ok());
}

TEST_CASE("a convolution's scratch does not grow with the image") {
  const auto bound = [](int side) { return must(conv2d_s8::scratch_bound({64, 64, 3, 3}, {}, {1, 64, side, side})); };
  for_each_tier(family::conv, [&](const tier& /*current*/) {
    for (const int side : {500, 5000}) CHECK(bound(side) < 500000);
  });
}

// What a failed result holds is refused by everything that takes it.
#include <tenlay/delegate.hpp>
#include <tenlay/ops.hpp>
#include <tenlay/tensor.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

namespace {

constexpr float numbers[24] = {1};

}  // namespace

TEST_CASE("a failed factor or clamp makes no operator") {
  const test_tensor weights = test_tensor::of(dense({1, 1, 1, 1}), int8s{1});
  const auto create = [&](fixed_point_factor factor, int8_range clamp) {
    conv2d_params params;
    params.clamp = clamp;
    using one = view<const std::int32_t, extents<1>>;
    return conv2d_s8::create(weights, no_bias,
                             requantization::double_rounding(one(&factor.multiplier), one(&factor.shift)), params);
  };
  const fixed_point_factor good = must(to_fixed_point(1));
  const fixed_point_factor failed = *to_fixed_point(-1);
  const int8_range no_bounds = *activation_bounds(6, 0, 0.05, 0);
  CHECK(create(good, {-128, 127}).ok());
  CHECK_REFUSED(create({failed.multiplier, good.shift}, {-128, 127}), invalid_argument, "multipliers");
  CHECK_REFUSED(create({good.multiplier, failed.shift}, {-128, 127}), invalid_argument, "shifts");
  CHECK_REFUSED(create(good, no_bounds), invalid_argument, "clamp");
  CHECK_REFUSED(max_pool2d_s8::create({{1, 1}, {1, 1}, {}, no_bounds}), invalid_argument, "clamp");
  CHECK_REFUSED(add_s8::create({1, 0, 1, 0, 1, 0, rounding::fp32, no_bounds}), invalid_argument, "clamp");
  CHECK_REFUSED(quantize(view<const float, extents<1, 1, 1, 1>>(numbers),
                         quantization().within(no_bounds.low, no_bounds.high), weights),
                invalid_argument, "range");
}

TEST_CASE("a failed size fits no budget, and lends no memory") {
  const std::size_t failed = *linear_bf16::storage_bytes({-1, 1});
  CHECK((failed > PTRDIFF_MAX && failed + 4096 > PTRDIFF_MAX && failed + failed > PTRDIFF_MAX));
  const test_tensor matrix(dtype::bf16, dense({1, 1}));
  const fenced_bytes memory(64);
  CHECK_REFUSED(linear_bf16::create(matrix, no_bias, no_clamp, {memory.data(), failed}), invalid_argument,
                "size query");
  CHECK_REFUSED(gemm(matrix, matrix, test_tensor(dtype::f32, dense({1, 1})), scratch{memory.data(), failed}),
                invalid_argument, "size query");
  CHECK_REFUSED(linear_bf16::from_packed({memory.data(), failed}), bad_format, "repack");
  CHECK(memory.untouched());
}

TEST_CASE("a failed list is not that of a scalar, or the default order") {
  const any_const_view failed_view = *any_const_view::from_strides(numbers, dtype::f32, {-1}, {1});
  const test_tensor scalar(dtype::f32, dense({}));
  for (const dims& failed :
       {*invert_order({1, 1}), failed_view.sizes(), failed_view.strides(), failed_view.dim_order()}) {
    CHECK(failed != contiguous_order(0));
    CHECK_REFUSED(any_tensor::create(dtype::f32, failed, {}), null_pointer, "failed call");
    CHECK_REFUSED(any_tensor::create(dtype::f32, {}, failed), null_pointer, "failed call");
    CHECK_REFUSED(any_const_view::from_strides(numbers, dtype::f32, {}, failed), null_pointer, "failed call");
    CHECK_REFUSED(permute(scalar.view(), failed), null_pointer, "failed call");
    CHECK_REFUSED(reshape(scalar.view(), failed), null_pointer, "failed call");
    CHECK_REFUSED(broadcast(scalar.view(), failed), null_pointer, "failed call");
    CHECK_REFUSED(compose_orders(failed, failed), null_pointer, "failed call");
    CHECK_REFUSED(padded_sizes(failed, {}, {}), null_pointer, "failed call");
    CHECK_REFUSED(add_s8::create({})->output_sizes(failed, {3}), null_pointer, "failed call");
    CHECK_REFUSED(softmax_s8::create({})->output_sizes(failed), null_pointer, "failed call");
    CHECK_FALSE(orders_equivalent({}, failed, {}));
    CHECK(check_well_formed(tensor_spec(failed, dtype::i8)).rejected());
    CHECK(check_well_formed(tensor_spec({2, 3}, dtype::i8, failed)).rejected());
    CHECK(check_well_formed_axes({{2, 3}, dtype::i8}, failed).rejected());
  }
  CHECK(check_well_formed(tensor_spec(failed_view)).rejected());
}

TEST_CASE("a failed typed view is not an empty one, and no part of it has data") {
  float room[24] = {};
  const auto refused = [](const auto& failed) {
    return !copy(failed, failed).ok() && !any_const_view(failed).check().ok() && !for_each([](float) {}, failed).ok();
  };
  const auto sized = *select<0>(view<float, dextents<3>>(room, 2, 3, 4), 9);
  const auto fixed = *select<0>(view<float, extents<2, 3, 4>>(room), 9);
  CHECK(refused(sized));
  CHECK(refused(*flatten(sized)));
  CHECK(refused(slice<1>(sized, 1, 2)));
  CHECK(refused(fixed));
  CHECK(refused(slice<1>(fixed, 1, 2)));
  CHECK(refused(*select<0>(fixed, 2)));
  CHECK(refused(flip<1>(fixed)));
  CHECK(refused(*any_view().as<view<float, dextents<2>>>()));
  CHECK(check_well_formed(tensor_spec(sized)).rejected());

  auto unmade = tensor<float, dextents<1>>::create(-1);
  CHECK(refused(unmade->view()));
}

TEST_CASE("the view of a failed result is not taken for an argument that was left out") {
  const any_const_view failed = *any_const_view::from_dim_order(numbers, dtype::f32, {1}, {7});
  const view<const float, extents<1>> unit(numbers);
  const test_tensor bytes(dtype::i8, dense({1, 1}));
  const test_tensor halves(dtype::bf16, dense({1, 1}));
  const test_tensor reals(dtype::f32, dense({1, 1}));
  const test_tensor padded(dtype::i8, dense({1, 2}));
  const test_tensor blocked(dtype::i8, dense({1, 1, 4}));
  CHECK_REFUSED(linear_s8::create(bytes, failed, requantization::fp32(unit), {}), null_pointer, "bias");
  CHECK_REFUSED(linear_bf16::create(halves, failed), null_pointer, "bias");
  CHECK_REFUSED(linear_8da8w::create(bytes, unit, failed), null_pointer, "bias");
  CHECK_REFUSED(gemm(halves, halves, failed, reals), null_pointer, "addend");
  CHECK_REFUSED(pad(bytes, {0, 0}, {0, 1}, padded, failed), null_pointer, "");
  CHECK_REFUSED(to_blocked(bytes, blocked, 1, failed), null_pointer, "");
  CHECK_REFUSED(dequantize(bytes, quantization::per_channel(0, unit, failed), reals), null_pointer, "zero");
}

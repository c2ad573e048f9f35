// What all operators have in common, so that a runtime can treat them alike.
#include <tenlay/ops.hpp>
#include <tenlay/tensor.hpp>

#include "tests/support/expect.hpp"

using namespace tenlay;
using namespace testing;

namespace {

any_tensor zeros(dtype type, const dims& sizes) {
  any_tensor made = must(any_tensor::create(type, sizes, contiguous_order(sizes.size())));
  std::memset(made.view().data(), 0, static_cast<std::size_t>(made.view().element_count() * size_of(type)));
  return made;
}

template <class Operator>
void check_life_cycle(const result<Operator>& created, dtype type, const dims& input_sizes, const dims& output_sizes) {
  must(created.status());
  CHECK(must(created->output_sizes(input_sizes)) == output_sizes);
  const any_tensor input = zeros(type, input_sizes);
  any_tensor output = zeros(type, output_sizes);
  std::vector<std::byte> memory(created->scratch_bytes(input, output, executor()));
  CHECK(created->run(input, output, scratch{memory.data(), memory.size()}, executor()).ok());
  CHECK(!created->kernel_name().empty());

  dims negative = input_sizes;
  negative[0] = -1;
  CHECK_REFUSED(created->output_sizes(negative), invalid_argument, "input");
  CHECK_REFUSED(Operator().output_sizes(input_sizes), invalid_argument, "never created");
}

const float one = 1;
const view<const float, extents<1>> unit(&one);

}  // namespace

TEST_CASE("every operator of one input answers the same calls") {
  const auto scaling = requantization::fp32(unit);
  const bf16 half_one(1.0F);
  check_life_cycle(conv2d_s8::create(zeros(dtype::i8, {4, 2, 3, 3}), no_bias, scaling, {}), dtype::i8, {1, 2, 5, 6},
                   {1, 4, 3, 4});
  check_life_cycle(conv1d_s8::create(zeros(dtype::i8, {4, 2, 3}), no_bias, scaling, {}), dtype::i8, {1, 2, 5},
                   {1, 4, 3});
  check_life_cycle(linear_s8::create(zeros(dtype::i8, {4, 2}), no_bias, scaling, {}), dtype::i8, {3, 2}, {3, 4});
  check_life_cycle(linear_s8::create(zeros(dtype::i8, {4, 2}), no_bias, scaling, {}), dtype::i8, {0, 2}, {0, 4});
  check_life_cycle(max_pool2d_s8::create({{2, 2}}, storage{}), dtype::i8, {1, 2, 5, 6}, {1, 2, 4, 5});
  check_life_cycle(softmax_s8::create({}, storage{}), dtype::i8, {3, 2}, {3, 2});
  check_life_cycle(linear_bf16::create(zeros(dtype::bf16, {4, 2})), dtype::bf16, {5, 3, 2}, {5, 3, 4});
  check_life_cycle(linear_8da8w::create(zeros(dtype::i8, {1, 2}), unit), dtype::f32, {2}, {1});
  check_life_cycle(linear_8da4w::create(zeros(dtype::u8, {1, 16}), view<const bf16, extents<1, 1>>(&half_one)),
                   dtype::f32, {3, 32}, {3, 1});

  const linear_bf16 linear = must(linear_bf16::create(zeros(dtype::bf16, {4, 2})));
  CHECK_REFUSED(linear.output_sizes({5, 3}), shape_mismatch, "input: wrong size (axis 1, expected 2, got 3)");
  CHECK_REFUSED(linear.output_sizes({}), rank_mismatch, "too few axes");
}

TEST_CASE("a sum and a softmax need no memory, and take it all the same") {
  STATIC_CHECK((*add_s8::storage_bytes({}) == 0 && *softmax_s8::storage_bytes({}) == 0));
  CHECK_REFUSED(add_s8::storage_bytes({0}), invalid_argument, "a_scale");
  CHECK_REFUSED(softmax_s8::storage_bytes({0}), invalid_argument, "input_scale");
  fixed_tensor<std::int8_t, extents<1>> value;
  value(0) = 3;
  CHECK(add_s8::scratch_bytes(value, value, value) == 0);
  must(add_s8::create({}, storage{})->run(value, value, value, scratch{}));
  CHECK(value(0) == 6);
}

#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::xnnpack;
using namespace testing;

constexpr tensor_spec floats({2, 256}, f32);
constexpr tensor_spec bytes({2, 256}, i8);
constexpr tensor_spec weights({4, 256}, i8);
constexpr linear_spec brain({{2, 256}, dtype::bf16}, {{4, 256}, dtype::bf16});
constexpr linear_spec dynamic_qc8(bytes.with_dynamic_scales(), weights.with_channel_scales());

constexpr linear_spec in_blocks(std::int64_t depth, std::int64_t block, int bits = 4, float scale = 1.0F) {
  return {tensor_spec({2, depth}, i8).with_dynamic_scales(),
          tensor_spec({4, depth}, i8).with_packed_bits(bits).with_block_scales(block).with_scale(scale)};
}

REJECTS("xnn.dtype", check_tensor({{4}, dtype::f16}), check_tensor({{4}, dtype::i64}));
REJECTS("xnn.dtype", check_tensor({{4}, dtype::bf16}, with_bf16), check_tensor({{4}, dtype::bf16}));
REJECTS("xnn.bf16", check_conv(conv({1, 2, 4, 4}, {2, 2, 1, 1}, dtype::f16)),
        check_conv(conv({1, 2, 4, 4}, {2, 2, 1, 1}, dtype::bf16), with_bf16));
REJECTS("xnn.inputs", check_add(floats, floats), check_add(floats, {{2, 256}, dtype::f16}));
REJECTS("xnn.inputs", check_tensor({{1, 3}, f32}), check_tensor({{0, 3}, f32}));
REJECTS("xnn.rank", check_tensor({{1, 1, 1, 1, 1, 1}, f32}), check_tensor({{1, 1, 1, 1, 1, 1, 1}, f32}));
REJECTS("xnn.permute", check_permute(bytes, {1, 0}), check_permute(bytes.with_packed_bits(4), {1, 0}));
REWRITES("xnn.dim_order", check_tensor(image({2, 3, 4, 5}, f32)), check_tensor({{2, 3, 4, 5}, f32, {0, 1, 3, 2}}));
REJECTS("xnn.copy", check_copy(image({2, 3, 4, 5}, f32), {{2, 3, 4, 5}, f32}),
        check_copy(floats, {{2, 256}, dtype::f16}));
REJECTS("xnn.copy", check_clone(floats, floats), check_clone(image({2, 3, 4, 5}, f32), {{2, 3, 4, 5}, f32}));
REJECTS("xnn.copy", check_view(floats, {4, -1}), check_view(floats, {-1, -1}));
REJECTS("malformed.element_count", check_view(floats, {512}), check_view(floats, {3, -1}));

constexpr linear_spec variable = linear_spec(floats, {{4, 256}, f32}).with_variable_weights();
REJECTS("xnn.fc.static", check_linear(dynamic_qc8), check_linear({bytes.with_dynamic_scales(), weights}));
REJECTS("xnn.fc.static", check_linear(variable, {false, true}), check_linear(variable));
REJECTS("xnn.fc.types", check_linear(in_blocks(256, 32).with_output(dtype::bf16), with_bf16),
        check_linear(dynamic_qc8.with_output(dtype::bf16), with_bf16));
REJECTS("xnn.fc.types", check_linear({bytes, weights}), check_linear(linear_spec(bytes, weights).with_bias(f32)));
REJECTS("xnn.inputs", check_fully_connected({floats, weights.with_channel_scales()}),
        check_linear({floats, weights.with_channel_scales()}));
REWRITES("xnn.fc.bf16", check_linear(brain.with_output(f32), with_bf16), check_linear(brain, with_bf16));
REJECTS("xnn.fc.block", check_linear(in_blocks(256, 32)), check_linear(in_blocks(256, 16)));
REJECTS("xnn.fc.block", check_linear(in_blocks(96, 96)), check_linear(in_blocks(96, 48)));
REJECTS("xnn.fc.block", check_linear(in_blocks(128, 64)), check_linear(in_blocks(96, 64)));
REJECTS("xnn.fc.block", check_linear(in_blocks(256, 256)), check_linear(in_blocks(256, 0)));
REJECTS("xnn.fc.qb4w", check_linear(in_blocks(256, 32, 4, 0x1p-126F)), check_linear(in_blocks(256, 32, 4, 0x1p-127F)));
REJECTS("xnn.fc.qb4w", check_linear(in_blocks(256, 32)), check_linear(in_blocks(256, 32, 0)));
REJECTS("xnn.fc.qb4w", check_linear(in_blocks(256, 256, 0)), check_linear(in_blocks(256, 128, 0)));
REJECTS("xnn.fc.block_rank", check_linear(in_blocks(32, 32)),
        check_linear({tensor_spec({32}, i8).with_dynamic_scales(), in_blocks(32, 32).weights}));
REJECTS("xnn.requant", check_linear({bytes.with_scale(255.9F), weights}),
        check_linear({bytes.with_scale(256.0F), weights}));
REJECTS("xnn.requant", check_linear({bytes, weights.with_scale(0x1p-126F)}),
        check_linear({bytes, weights.with_scale(0x1p-127F)}));

constexpr conv_spec by_channel(const tensor_spec& input, const dims& kernel, int axis) {
  return {input, tensor_spec(kernel, i8).with_channel_scales(axis)};
}
constexpr tensor_spec pixels = image({1, 4, 8, 8});
REJECTS("xnn.conv", check_conv(conv({1, 2, 4, 4}, {2, 2, 1, 1}, f32)),
        check_conv({{{1, 2, 4, 4, 4}, f32}, {{2, 2, 1, 1, 1}, f32}}));
REJECTS("xnn.conv.dynamic", check_conv(by_channel(pixels.with_dynamic_scales(), {4, 4, 3, 3}, 0)),
        check_conv(by_channel(pixels.with_dynamic_scales(), {4, 1, 3, 3}, 0).with_groups(4)));
REJECTS("xnn.tconv", check_conv(by_channel(pixels, {4, 2, 3, 3}, 1).as_transposed()),
        check_conv(by_channel(pixels, {4, 2, 3, 3}, 1).as_transposed().with_groups(2)));

constexpr pool_spec mean = average(pixels.sizes, {3, 3}, {1, 1}, f32);
REJECTS("xnn.avgpool", check_pool(mean.with_padding(1, 1)), check_pool(mean.with_padding(1, 1, true)));
REJECTS("xnn.avgpool", check_pool(mean.with_divisor(9)), check_pool(mean.with_divisor(8)));
REJECTS("xnn.avgpool", check_pool(average(pixels.sizes, {3, 3})), check_pool(mean.with_ceil_mode()));
REJECTS("xnn.avgpool.divisor", check_pool(mean.with_divisor(9)), check_pool(mean.with_divisor(9).with_padding(1, 1)));
REJECTS("xnn.maxpool", check_pool(maximum(pixels.sizes, {2, 2}, {2, 2})),
        check_pool(maximum(pixels.sizes, {2, 2}, {2, 3})));
REJECTS("xnn.maxpool", check_pool(maximum(pixels.sizes, {2, 2}).with_ceil_mode()),
        check_pool(maximum(pixels.sizes, {2, 2}).with_ceil_mode().with_dynamic_shape()));

REJECTS("xnn.dim_order.ambiguous", check_conv({{{1, 1, 8, 8}, i8}, {{4, 1, 3, 3}, i8}}),
        check_conv(conv({1, 1, 8, 8}, {4, 1, 3, 3})));
REJECTS("xnn.dim_order.ambiguous", check_conv(conv({1, 4, 8, 8}, {2, 4, 3, 3})),
        check_conv(conv({1, 4, 8, 8}, {1, 4, 3, 3})));
constexpr conv_spec enlarging = conv({1, 4, 8, 8}, {4, 2, 3, 3}).as_transposed().with_stride(2, 2).with_dilation(3, 3);
REJECTS("xnn.tconv.output_padding", check_conv(enlarging.with_output_padding(1, 1)),
        check_conv(enlarging.with_output_padding(1, 2)));
constexpr linear_spec in_nibbles(std::int64_t depth) {
  return {tensor_spec({2, depth}, i8).with_dynamic_scales(),
          tensor_spec({4, depth}, i8).with_packed_bits(4).with_channel_scales()};
}
REJECTS("xnn.fc.odd_depth", check_linear(in_nibbles(6)), check_linear(in_nibbles(7)));

constexpr tensor_spec planes({1, 4, 8, 8}, i8);
REJECTS("xnn.op", check_resize({planes, {16, 16}, interpolation::bilinear}), check_resize({planes, {16, 16}}));
REJECTS("xnn.matmul", check_matmul({{3, 2, 4}, f32}, {{3, 4, 5}, f32}), check_matmul({{2, 4}, f32}, {{4, 5}, f32}));
REJECTS("xnn.mean", check_reduce({reduction::mean, planes, {2, 3}, true}),
        check_reduce({reduction::mean, planes, {2, 3}, false}));
REJECTS("xnn.softmax", check_softmax({planes, 3}), check_softmax({planes, 1}));
REJECTS("xnn.softmax.order", check_softmax({planes, 3}), check_softmax({pixels, 3}));
REJECTS("xnn.slice", check_slice({bytes, {2, 9}, {1, 1}}), check_slice({bytes, {2, 9}, {1, 2}}));

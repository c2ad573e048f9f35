#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::cortex_m;
using namespace testing;

constexpr conv_spec small = conv({1, 3, 8, 8}, {4, 3, 3, 3});
constexpr tensor_spec pixels = image({1, 4, 8, 8});
constexpr tensor_spec rows({2, 8}, i8);
constexpr tensor_spec matrix({4, 8}, i8);

REJECTS("cm.layout.legacy", check_layout({{1, 1, 8, 8}, i8}), check_layout({{1, 3, 8, 8}, i8}));
REJECTS("cm.layout.legacy", check_layout({{2, 3, 1, 1}, i8}), check_layout({{3, 1, 1}, i8}));
REJECTS("cm.layout.nhwc", check_layout({{1, 8, 8, 3}, i8}, layout::nhwc),
        check_layout({{1, 8, 8, 3}, i8, {0, 3, 1, 2}}, layout::nhwc));
// One channel lies the same in either order, but the newer contract makes no exception for it.
constexpr conv_spec grey({{1, 1, 8, 8}, i8}, {{4, 1, 3, 3}, i8});
REJECTS("cm.layout.nhwc", check_conv(grey, layout::legacy), check_conv(grey, layout::nhwc));
static_assert(check_conv(small, layout::nhwc).accepted());
REWRITES("cm.layout.declared", check_conv(conv({1, 1, 8, 8}, {4, 1, 3, 3})),
         check_conv({{{1, 1, 8, 8}, i8, {0, 1, 2, 3}}, grey.weights}));
REJECTS("cm.layout.explicit", check_conv({{{1, 3, 8}, i8}, {{4, 3, 3}, i8}}, layout::explicit_copies),
        check_conv(small, layout::explicit_copies));
REJECTS("cm.layout.nhwc", check_pool(maximum(pixels.sizes, {2, 2}), layout::nhwc),
        check_pool({pool_kind::maximum, {pixels.sizes, i8}, {2, 2}, {1, 1}}, layout::nhwc));

REJECTS("cm.dtype", check_conv(small), check_conv({image({1, 3, 8, 8}, i16), small.weights}));
REJECTS("cm.conv", check_conv({small.input, small.weights.with_channel_scales(0)}),
        check_conv({small.input, small.weights.with_channel_scales(1)}));
REJECTS("cm.conv.groups", check_conv(conv({1, 4, 8, 8}, {4, 2, 3, 3}).with_groups(2)),
        check_conv(conv({1, 4, 8, 8}, {3, 2, 3, 3}).with_groups(2)));
REJECTS("cm.conv.uint16", check_conv(conv({1, 2, 1, 65535}, {1, 2, 1, 1})),
        check_conv(conv({1, 2, 1, 65536}, {1, 2, 1, 1})));
REJECTS("cm.tconv", check_conv(conv({1, 4, 8, 8}, {4, 2, 3, 3}).as_transposed().with_stride(2, 2)),
        check_conv(conv({1, 4, 8, 8}, {4, 2, 3, 3}).as_transposed().with_groups(2)));
REJECTS("cm.linear", check_linear({rows, matrix}), check_linear({rows, matrix.with_zero_point(3)}));
REJECTS("cm.linear", check_linear({{{5, 2, 8}, i8}, matrix}), check_linear({rows, matrix.with_channel_scales()}));
REJECTS("cm.avgpool", check_pool(average(pixels.sizes, {2, 2}).with_ceil_mode()),
        check_pool(average(pixels.sizes, {2, 2}).with_divisor(3)));
REJECTS("cm.maxpool", check_pool(maximum(pixels.sizes, {2, 2})),
        check_pool(maximum(pixels.sizes, {2, 2}).with_ceil_mode()));
REJECTS("cm.maxpool", check_pool(maximum(pixels.sizes, {2, 2}).with_output(1.0000005F, 0)),
        check_pool(maximum(pixels.sizes, {2, 2}).with_output(1.000002F, 0)));
REJECTS("cm.add", check_add(pixels, {{1, 4, 1, 1}, i8}), check_add(pixels, {{1, 1, 8, 8}, i8}));
REJECTS("cm.add.order", check_add(pixels, pixels), check_add(pixels, {pixels.sizes, i8}));
REJECTS("cm.add.shift", check_add(pixels, pixels, {-31, 0, 31}), check_add(pixels, pixels, {0, 0, 32}));
REJECTS("cm.transpose", check_permute({{2, 3, 4, 5}, i8}, {0, 2, 3, 1}),
        check_permute({{2, 3, 4, 5, 6}, i8}, {0, 2, 3, 1, 4}));
REWRITES("cm.transpose.identity", check_permute(rows, {1, 0}), check_permute(rows, {0, 1}));
REJECTS("cm.op", check_unary({activation::silu, rows}), check_unary({activation::elu, rows}));
REWRITES("cm.clamp", check_unary({activation::tanh, rows}), check_unary({unary_kind::clamp, rows}));
REWRITES("cm.clamp", check_unary({activation::gelu, rows}), check_unary({activation::hard_swish, rows}));
REJECTS("cm.matmul", check_matmul({{3, 2, 4}, i8}, {{3, 4, 5}, i8}), check_matmul({{3, 2, 4}, i8}, {{4, 5}, i8}));
REJECTS("cm.div", check_binary({binary_kind::div, rows, rows}), check_binary({binary_kind::div, rows, {{8}, i8}}));
REJECTS("cm.extremum", check_binary({binary_kind::minimum, rows, {{8}, i8}}),
        check_binary({binary_kind::maximum, rows, rows, true}));
REJECTS("cm.pad", check_pad({rows, {0, 1}, {0, 1}}), check_pad({rows, {0, 1}, {0, 1}, mirror::reflect}));
REJECTS("cm.mean", check_reduce({reduction::mean, pixels, {2, 3}}), check_reduce({reduction::mean, pixels, {3}}));
REJECTS("cm.softmax", check_softmax({rows, 1}), check_softmax({rows, 0}));
REJECTS("cm.softmax.kernel", check_softmax({{pixels.sizes, i8}, 3}), check_softmax({pixels, 3}));

constexpr conv_spec depthwise = conv({1, 4, 8, 8}, {4, 1, 3, 3}).with_groups(4);
static_assert(uses_depthwise_kernel(depthwise) &&
              !uses_depthwise_kernel(conv({2, 4, 8, 8}, {4, 1, 3, 3}).with_groups(4)));

template <class Spec, class... Compiler>
constexpr dims scalar_dsp_mve(const Spec& spec, Compiler... built_by) {
  return {scratch_for(spec, extension::scalar, built_by...).bytes, scratch_for(spec, extension::dsp, built_by...).bytes,
          scratch_for(spec, extension::mve, built_by...).bytes};
}

// The first three are what CMSIS-NN itself returns.
static_assert(scalar_dsp_mve(small) == dims{112, 112, 128});
static_assert(scalar_dsp_mve(conv({1, 4, 8, 8}, {4, 4, 3, 3})) == dims{144, 144, 192});
static_assert(scalar_dsp_mve(conv({1, 8, 8, 8}, {4, 8, 3, 3})) == dims{288, 288, 320});
static_assert(scalar_dsp_mve(conv({1, 8, 8, 8}, {4, 8, 1, 1})) == dims{0, 0, 0});
static_assert(scalar_dsp_mve(conv({1, 8, 8, 8}, {4, 8, 1, 1}), compiler::arm_compiler_6) == dims{0, 32, 0});
static_assert(scalar_dsp_mve(conv({1, 4, 1, 16}, {4, 4, 1, 3}).with_padding(0, 1)) == dims{48, 48, 16});
static_assert(scalar_dsp_mve(conv({1, 4, 1, 1}, {4, 4, 1, 3}).with_padding(0, 1)) == dims{48, 48, 64});
static_assert(scalar_dsp_mve(depthwise) == dims{0, 0, 4464});
static_assert(scalar_dsp_mve(depthwise.with_padding(2, 2)) == dims{0, 72, 4464});
static_assert(scalar_dsp_mve(depthwise.with_dilation(2, 2)) == dims{0, 0, 0});
// DS-CNN's stem, which ExecuTorch gives the plain kernel under MVE.
static_assert(scalar_dsp_mve(conv({1, 1, 49, 10}, {64, 1, 10, 4}).with_stride(2, 2).with_padding(5, 1)) ==
              dims{0, 0, 192});
static_assert(scalar_dsp_mve(grey) == dims{0, 0, 100});
static_assert(scalar_dsp_mve(grey, compiler::arm_compiler_6) == dims{0, 0, 0});
static_assert(scalar_dsp_mve(average(pixels.sizes, {2, 2})) == dims{0, 16, 0});
static_assert(scalar_dsp_mve(maximum(pixels.sizes, {2, 2})) == dims{0, 0, 0});
static_assert(scalar_dsp_mve(linear_spec(rows, matrix)) == dims{0, 0, 16});
REJECTS("cm.scratch.tconv", scratch_for(conv({1, 3, 8, 8}, {3, 3, 3, 3}), extension::dsp).answer,
        scratch_for(conv({1, 3, 8, 8}, {3, 3, 3, 3}).as_transposed(), extension::dsp).answer);

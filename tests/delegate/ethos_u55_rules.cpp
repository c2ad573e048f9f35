#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::ethos_u55;
using namespace testing;

constexpr rules before = rules::element_count;
constexpr rules with_pr = rules::axis_product;
constexpr rules latest = rules::executorch_1_5;

REJECTS("arm.rank", check_view({2, 256, 512, 8, 1, 64}, {2, 512, 256, 8, 64}, i8, latest),
        check_view({1, 1, 1, 1, 1, 1, 2}, {2}, i8, latest));
REJECTS("u55.view.int32", check_view({2, 3, 4, 5}, {2, 3, 5, 4}, i32, before),
        check_view({2, 3, 4, 5}, {6, 20}, i32, before));
REJECTS("u55.view.numel", check_view({1, 256, 256, 1}, {65536}, i8, before),
        check_view({1, 256, 6, 48}, {6, 48, 256}, i8, before));
REJECTS("u55.view.axis_product", check_view({1, 3, 256, 256}, {1, 196608}, i8, with_pr),
        check_view({1, 3, 257, 256}, {1, 197376}, i8, with_pr));
static_assert(check_view({1, 1, 512, 512}, {262144}, i8, before).accepted());

REJECTS("u55.permute.native", check_permute({65536, 2}, {1, 0}, i8, before),
        check_permute({65537, 2}, {1, 0}, i8, before));
REJECTS("u55.permute.other", check_permute({16, 16, 16, 16}, {1, 0, 2, 3}, i8, before),
        check_permute({17, 16, 16, 16}, {1, 0, 2, 3}, i8, before));
REJECTS("u55.permute.int32", check_permute({65537, 2}, {1, 0}, i32, before),
        check_permute({4, 5}, {1, 0}, i32, before));
REJECTS("u55.permute.high_rank", check_permute({1, 2, 2, 128, 128}, {0, 2, 1, 3, 4}, i8, before),
        check_permute({1, 2, 2, 128, 129}, {0, 2, 1, 3, 4}, i8, before));
REWRITES("u55.permute.worst_case", check_permute({1, 256, 256, 3}, {0, 3, 1, 2}, i8, latest),
         check_permute({1, 257, 256, 3}, {0, 3, 1, 2}, i8, latest));
REJECTS("u55.permute.split", plan_split({255, 255, 255, 255, 255}, {0, 2, 1, 3, 4}, i8, latest).answer,
        plan_split({257, 257, 257, 257, 257}, {0, 2, 1, 3, 4}, i8, latest).answer);

REWRITES("vela.u55.transpose8", check_permute({1, 3, 257, 256}, {0, 2, 3, 1}, i8),
         check_permute({2, 3, 257, 256}, {0, 2, 3, 1}, i8));
REWRITES("vela.u55.transpose8", check_permute({65536, 2}, {1, 0}, i16), check_permute({65537, 2}, {1, 0}, i16));
REWRITES("vela.u55.transpose32", check_permute({1, 8, 8, 16384}, {0, 2, 1, 3}, i32),
         check_permute({1, 8, 8, 16385}, {0, 2, 1, 3}, i32));
static_assert(check_permute({8, 262145, 1}, {2, 0, 1}, i32).accepted());
static_assert(check_view({65536, 32768}, {32768, 65536}, i8).rule() == "tosa.8k.size");

static_assert(plan_split({1, 3, 300, 300}, {0, 2, 3, 1}, i8, latest).piece_sizes == dims{1, 3, 218, 300});
static_assert(plan_split({1, 3, 300, 300}, {0, 2, 3, 1}, i8).piece_count() == 1);
static_assert(plan_split({2, 3, 257, 256}, {0, 2, 3, 1}, i8).piece_count() == 2);
static_assert(plan_split({2, 25, 16, 80, 64}, {0, 2, 1, 4, 3}, i8).answer.accepted());
static_assert(plan_split({2, 3}, {1, 0}, f32).piece_count() == 0);
static_assert(plan_merge({65537, 2}, {1, 0}, i8).answer.needs_rewriting());
// Merging the last two axes as well would make one of 90000.
static_assert(plan_merge({2, 16, 300, 300}, {2, 0, 1, 3}, i8).sizes == dims{32, 300, 300});
static_assert(plan_merge({2, 64, 128, 128}, {0, 2, 3, 1}, i8).sizes == dims{2, 64, 128, 128});
static_assert(merge_axes({2, 1, 3, 4, 5, 6, 7}, {5, 6, 1, 0, 2, 3, 4}).sizes == dims{120, 42});
static_assert(merge_axes({2, 3}, {0, 0}).answer.rule() == "malformed.permutation");

REJECTS("u55.dtype.base", check_tensor({{4}, i16}), check_tensor({{4}, dtype::boolean}));
REWRITES("u55.dtype.base", check_tensor({{4}, i32}), check_tensor({{4}, dtype::i64}));
REJECTS("u55.dtype.move", check_operator(operator_kind::movement, {{4}, i32}),
        check_operator(operator_kind::movement, {{4}, dtype::u8}));
REJECTS("u55.dtype.move", check_view({4}, {2, 2}, dtype::u8, latest), check_view({4}, {2, 2}, dtype::u8));
REJECTS("u55.dtype.table", check_operator(operator_kind::table_lookup, {{4}, i16}),
        check_operator(operator_kind::extremum, {{4}, i32}));
REJECTS("u55.dtype.conv", check_conv({{{1, 1, 1, 1}, i16}, {{1, 1, 1, 1}, i8}}),
        check_conv(conv({1, 1, 1, 1}, {1, 1, 1, 1}, i16)));
REJECTS("u55.dtype.matmul", check_matmul({{2, 2}, i8}, {{2, 2}, i8}), check_matmul({{2, 2}, i8}, {{2, 2}, i16}));
REJECTS("u55.cast", check_cast({{4}, i8}, i32), check_cast({{4}, i32}, i8));
REJECTS("u55.cast", check_cast({{4}, i32}, i32), check_cast({{4}, i8}, dtype::boolean));
REJECTS("u55.op", check_operator(operator_kind::arithmetic, {{4}, i8}),
        check_operator(operator_kind::where, {{4}, i8}));
REJECTS("u55.op", check_resize({image({1, 1, 4, 4}), {8, 8}}, latest),
        check_resize({image({1, 1, 4, 4}), {8, 8}, interpolation::bilinear}, latest));
REJECTS("u55.op", check_pad({{{4}, i8}, {1}, {1}, mirror::reflect}),
        check_pad({{{4}, i8}, {1}, {1}, mirror::reflect}, latest));

constexpr conv_spec small = conv({1, 2, 9, 9}, {2, 2, 3, 3});
constexpr conv_spec grouped = conv({1, 2, 9, 9}, {2, 1, 3, 3}).with_groups(2).as_transposed();
REJECTS("u55.conv.channels", check_conv(conv({1, 65536, 1, 1}, {1, 65536, 1, 1}), latest),
        check_conv(conv({1, 65537, 1, 1}, {1, 65537, 1, 1}), latest));
REJECTS("u55.conv.channels", check_conv(conv({1, 2, 65537, 1}, {2, 2, 1, 1}), latest),
        check_conv(conv({1, 2, 65537, 1}, {2, 1, 1, 1}).with_groups(2), latest));
REJECTS("u55.conv.kernel", check_conv(conv({1, 1, 70, 70}, {1, 1, 64, 64}), latest),
        check_conv(conv({1, 1, 70, 70}, {1, 1, 65, 64}), latest));
REJECTS("u55.conv.kernel", check_conv(conv({1, 1, 70, 70}, {1, 1, 65, 1}), latest),
        check_conv(conv({1, 1, 70, 70}, {1, 1, 1, 65}), latest));
REJECTS("u55.conv.kernel", check_conv(conv({1, 1, 5000}, {1, 1, 4096}), latest),
        check_conv(conv({1, 1, 5000}, {1, 1, 4097}), latest));
REJECTS("u55.conv.kernel", check_conv(conv({1, 1, 4, 4, 4}, {1, 1, 2, 2, 1}), latest),
        check_conv(conv({1, 1, 4, 4, 4}, {1, 1, 2, 2, 2}), latest));
REJECTS("u55.conv.stride", check_conv(small.with_stride(4, 4), latest),
        check_conv(small.with_stride(4, 1).with_padding(0, 1), latest));
REJECTS("u55.conv.stride", check_conv(small.with_stride(3, 3).with_dilation(2, 2), latest),
        check_conv(small.with_stride(3, 4).with_dilation(1, 2), latest));
REJECTS("arm.conv.output_padding", check_conv(small.as_transposed().with_output_padding(0, 1)),
        check_conv(small.with_output_padding(0, 1)));
REJECTS("arm.tconv", check_conv(small.as_transposed().with_padding(2, 2)),
        check_conv(small.as_transposed().with_padding(3, 2)));
REJECTS("arm.tconv", check_conv(grouped),
        check_conv(conv_spec(grouped.input, grouped.weights.with_channel_scales(1), grouped.params).as_transposed()));
REJECTS("u55.tconv", check_conv(small.as_transposed().with_stride(2, 2)),
        check_conv(small.as_transposed().with_stride(3, 3)));
REJECTS("u55.tconv", check_conv(conv({1, 1, 1, 9}, {1, 1, 1, 3}).as_transposed().with_stride(1, 2)),
        check_conv(small.as_transposed().with_stride(1, 2)));
REJECTS("u55.tconv", check_conv(conv({1, 1, 5, 2}, {1, 1, 3, 3}).as_transposed().with_stride(2, 2).with_padding(1, 1)),
        check_conv(conv({1, 1, 5, 1}, {1, 1, 3, 3}).as_transposed().with_stride(2, 2).with_padding(1, 1)));

REJECTS("u55.pool.kernel", check_pool(maximum({1, 1, 300, 300}, {257, 1}), latest),
        check_pool(maximum({1, 1, 300, 300}, {1, 257}), latest));
REJECTS("u55.pool.kernel", check_pool(maximum({1, 1, 300, 300}, {256, 256}), latest),
        check_pool(maximum({1, 1, 300, 300}, {257, 256}), latest));
REJECTS("u55.pool.shape", check_pool(maximum({2, 1, 4, 4}, {2, 2}), latest),
        check_pool(average({2, 1, 4, 4}, {2, 2}), latest));
REJECTS("u55.pool.shape", check_pool(maximum({1, 1, 65536, 4}, {2, 2}), latest),
        check_pool(maximum({1, 1, 65537, 4}, {2, 2}), latest));
REJECTS("u55.pool.stride", check_pool(average({1, 1, 8, 8}, {4, 4}, {3, 3}), latest),
        check_pool(average({1, 1, 8, 8}, {4, 4}, {4, 4}), latest));
REJECTS("u55.avgpool.pad", check_pool(average({1, 1, 16, 16}, {8, 8}).with_padding(1, 1)),
        check_pool(average({1, 1, 16, 16}, {9, 9}).with_padding(1, 1)));
REJECTS("u55.avgpool.pad", check_pool(average({1, 1, 16, 16}, {9, 9}).with_padding(1, 1, true)),
        check_pool(average({1, 1, 16, 16}, {9, 9}, {2, 2}).with_ceil_mode()));
REJECTS("u55.avgpool.pad", check_pool(average({1, 1, 12, 12}, {9, 9}, {3, 3}), latest),
        check_pool(average({1, 1, 12, 13}, {9, 9}, {3, 3}), latest));
REJECTS("u55.maxpool.tiled", check_pool(maximum({1, 1, 16, 16}, {4, 4}, {4, 4}), latest),
        check_pool(maximum({1, 1, 16, 16}, {3, 3}, {4, 4}), latest));
REJECTS("u55.maxpool.tiled", check_pool(maximum({1, 1, 512, 512}, {4, 4}, {4, 4}), latest),
        check_pool(maximum({1, 1, 516, 512}, {4, 4}, {4, 4}), latest));
REJECTS("arm.maxpool.dilation", check_pool(maximum({1, 1, 16, 16}, {2, 2}).with_dilation(2, 2)),
        check_pool(maximum({1, 1, 16, 16}, {2, 2}, {2, 2}).with_dilation(2, 2)));
static_assert(check_pool(maximum({1, 1, 3, 3}, {2, 2}, {2, 2}).with_dilation(2, 2)).accepted());

REJECTS("u55.sum", check_sum({{1, 256, 256, 4}, i8}, {3}, latest), check_sum({{1, 257, 256, 4}, i8}, {3}, latest));
REJECTS("u55.sum", check_sum({{1, 257, 256, 4}, i8}, {3}), check_sum({{1, 257, 256, 4}, i8}, {}));
REJECTS("u55.resize", check_resize({image({1, 1, 4, 4}), {32, 32}}, latest),
        check_resize({image({1, 1, 4, 4}), {4, 4}}, latest));
REJECTS("u55.flip", check_flip({{1, 2, 3, 4}, i8}, {2}, latest), check_flip({{1, 2, 3, 4}, i8}, {1, 2}, latest));
REJECTS("arm.arg_min", check_reduce({reduction::arg_max, {{4, 9}, i8}, {1}}),
        check_reduce({reduction::arg_min, {{4, 9}, i8}, {1}}));

REJECTS("vela.u55.resize", check_resize({image({1, 1, 4, 4}), {4, 4}}), check_resize({image({1, 1, 4, 4}), {12, 12}}));
REJECTS("vela.u55.resize", check_resize({image({2, 1, 1, 1}), {5, 7}}), check_resize({image({2, 1, 4, 4}), {8, 8}}));
REJECTS("vela.u55.flip", check_flip({{1, 2, 3, 4}, i8}, {1, 2}), check_flip({{1, 2, 3, 4}, i8}, {3}));
REJECTS("vela.u55.arg_max", check_reduce({reduction::arg_max, {{4, 127}, i8}, {1}}),
        check_reduce({reduction::arg_max, {{4, 128}, i8}, {1}}));
REJECTS("vela.u55.constant", check_conv(small), check_conv(small.with_variable_weights()));
REJECTS("vela.u55.tconv.dtype", check_conv(small.as_transposed()),
        check_conv(conv_spec(image({1, 2, 9, 9}, i16), small.weights).as_transposed()));
REJECTS("vela.u55.channels", check_conv(conv({1, 2, 1, 1}, {65537, 2, 1, 1})),
        check_conv(conv({1, 65537, 1, 1}, {2, 65537, 1, 1})));
REJECTS("vela.u55.channels", check_pool(maximum({1, 65536, 2, 2}, {2, 2})),
        check_pool(maximum({1, 65537, 2, 2}, {2, 2})));
REJECTS("vela.u55.kernel", check_conv(conv({1, 1, 4, 4, 4}, {1, 1, 1, 2, 2})),
        check_conv(conv({1, 1, 4, 4, 4}, {1, 1, 2, 2, 2})));
// Vela takes a large kernel apart by itself.
static_assert(check_conv(conv({1, 1, 90, 90}, {1, 1, 80, 1})) && check_pool(maximum({1, 1, 300, 300}, {257, 1})));
REWRITES("vela.u55.stride", check_conv(small.with_stride(3, 4)),
         check_conv(small.with_stride(3, 4).with_padding(1, 1)));
REWRITES("vela.u55.stride", check_conv(conv({1, 2, 3, 3}, {2, 1, 3, 3}).with_groups(2).with_stride(4, 4)),
         check_conv(conv({1, 2, 7, 3}, {2, 1, 3, 3}).with_groups(2).with_stride(4, 4)));
REJECTS("vela.u55.multiplier", check_conv(conv({1, 8, 2048, 4}, {16, 1, 1, 1}).with_groups(8)),
        check_conv(conv({1, 8, 21847, 4}, {16, 1, 1, 1}).with_groups(8)));
REJECTS("vela.u55.weights", check_conv(small.with_weight_sum(8323072)), check_conv(small.with_weight_sum(8323073)));
REJECTS("vela.u55.weights", check_conv(small.with_bias(i32, -549755813888)),
        check_conv(small.with_bias(i32, 549755813888)));
REJECTS("vela.u55.channels", check_linear({{{5, 2, 65536}, i8}, {{4, 65536}, i8}}),
        check_linear({{{5, 2, 65537}, i8}, {{4, 65537}, i8}}));
REJECTS("vela.u55.pool.dtype", check_pool(maximum({1, 1, 4, 4}, {2, 2}, {1, 1}, i16)),
        check_pool(maximum({1, 1, 4, 4}, {2, 2}, {1, 1}, i32)));
REJECTS("vela.u55.matmul", check_matmul({{2, 65536}, i8}, {{65536, 2}, i8}),
        check_matmul({{2, 65537}, i8}, {{65537, 2}, i8}));

#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::vela_tflite;
using namespace testing;

constexpr npu u55 = npu::u55;
constexpr npu u85 = npu::u85;
constexpr tensor_spec rows({4, 8}, i8);
constexpr conv_spec small = conv({1, 2, 9, 9}, {2, 2, 3, 3});

REJECTS("tflite.op", check_name("GATHER", u85), check_name("GATHER", u55));
REJECTS("tflite.op", check_name("PAD", u55), check_name("PADV", u55));
REJECTS("tflite.dtype", check_view({{4}, dtype::u8}, {2, 2}, u55), check_view({{4}, f32}, {2, 2}, u85));
REJECTS("tflite.weights", check_conv(small.with_weight_sum(8323072), u85),
        check_conv(small.with_weight_sum(8323073), u85));
REJECTS("tflite.stride", check_conv(small.with_stride(4, 4), u55),
        check_conv(small.with_stride(4, 4).with_padding(1, 1), u55));
REJECTS("tflite.tconv", check_conv(small.as_transposed().with_stride(3, 3), u85),
        check_conv(small.as_transposed().with_stride(3, 3), u55));
REJECTS("tflite.pool", check_pool(maximum({1, 1, 300, 300}, {256, 1}), u85),
        check_pool(maximum({1, 1, 300, 300}, {257, 1}), u85));
REJECTS("tflite.matmul", check_matmul(rows, {{8, 65536}, i8}, u55), check_matmul(rows, {{8, 65537}, i8}, u55));
REJECTS("tflite.resize.u55", check_resize({image({1, 1, 4, 4}), {32, 32}}, u55),
        check_resize({image({1, 1, 4, 4}), {12, 12}}, u55));
REJECTS("tflite.resize.u85", check_resize({image({1, 1, 4, 4}), {12, 12}}, u85),
        check_resize({image({1, 1, 4, 4}), {12, 12}, interpolation::bilinear}, u85));
REJECTS("tflite.extremum", check_binary({binary_kind::minimum, rows, rows}, u85),
        check_binary({binary_kind::minimum, rows, rows, true}, u85));
REJECTS("tflite.mean", check_reduce({reduction::mean, {{4096, 2}, i8}, {0}}, u85),
        check_reduce({reduction::mean, {{4097, 2}, i8}, {0}}, u85));
REJECTS("tflite.arg_max", check_reduce({reduction::arg_max, rows, {1}}, u55),
        check_reduce({reduction::arg_max, rows, {0}}, u55));
REJECTS("tflite.softmax", check_softmax({{{256, 256, 3}, i8}, 2}, u55), check_softmax({{{257, 256, 3}, i8}, 2}, u55));
REJECTS("tflite.slice", check_slice({rows, {2, 8}, {2, 1}}, u85), check_slice({rows, {4, 4}, {1, 2}}, u85));
REJECTS("tflite.transpose", check_permute({{1, 3, 257, 256}, i8}, {0, 2, 3, 1}, u55),
        check_permute({{2, 3, 257, 256}, i8}, {0, 2, 3, 1}, u55));
REJECTS("tflite.fails.lowering", check_conv(small.with_variable_weights(), u85),
        check_conv(small.with_variable_weights(), u55));
REJECTS("tflite.fails.lowering", check_conv(small.with_variable_weights().with_dilation(2, 2), u85),
        check_conv(small.with_variable_weights().with_dilation(3, 1), u85));
REJECTS("tflite.fails.lowering", check_softmax({{{65536}, i8}, 0}, u85), check_softmax({{{65537}, i8}, 0}, u85));
REJECTS("tflite.fails.lowering", check_unary({activation::tanh, {{4}, i16}}, u85),
        check_unary({activation::tanh, {{4}, i32}}, u85));
REJECTS("tflite.fails.bytes", check_unary({activation::hard_swish, rows}, u85),
        check_unary({activation::hard_swish, {{4}, i16}}, u85));
REJECTS("tflite.fails.bytes", check_reduce({reduction::arg_max, rows, {1}}, u85),
        check_reduce({reduction::arg_max, {{4, 8}, f32}, {1}}, u85));
static_assert(stops_compiler(check_conv(small.with_variable_weights(), u55)) &&
              !stops_compiler(check_name("SIN", u55)));

REJECTS("tflite.open_sizes", check_sizes({}), check_sizes({true, false, false}));
REJECTS("tflite.open_sizes", check_sizes({}), check_sizes({false, true, false}));
REJECTS("tflite.fails.declared", check_sizes({}), check_sizes({true, false, true}));

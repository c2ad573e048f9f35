#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::ethos_u85;
using namespace testing;

REJECTS("u85.dtype", check_tensor({{4}, dtype::boolean}), check_tensor({{4}, dtype::bf16}));
REJECTS("malformed.permutation", check_permute({{2, 3, 257, 256}, i8}, {0, 2, 3, 1}),
        check_permute({{2, 3}, i8}, {0, 0}));
REJECTS("arm.rank", check_view({{2}, i8}, {1, 1, 1, 1, 1, 2}), check_view({{2}, i8}, {1, 1, 1, 1, 1, 1, 2}));

constexpr conv_spec small = conv({1, 2, 9, 9}, {2, 2, 3, 3});
REJECTS("u85.channels", check_conv(conv({1, 65536, 1, 1}, {1, 65536, 1, 1})),
        check_conv(conv({1, 65537, 1, 1}, {1, 65537, 1, 1})));
REJECTS("u85.channels", check_linear({{{2, 4}, i8}, {{65537, 4}, i8}}),
        check_linear({{{2, 65537}, i8}, {{4, 65537}, i8}}));
REJECTS("u85.window.dtype", check_conv(small), check_conv(conv({1, 2, 9, 9}, {2, 2, 3, 3}, i16)));
REJECTS("u85.conv", check_conv(small.with_weight_sum(8323072)), check_conv(small.with_weight_sum(8323073)));
REJECTS("u85.variable_weights", check_conv(small.with_variable_weights()),
        check_conv(small.with_variable_weights().as_transposed()));
constexpr conv_spec cropped = conv({1, 2, 1, 9}, {2, 1, 5, 5}).as_transposed().with_padding(1, 1);
REJECTS("u85.tconv", check_conv(cropped.with_stride(3, 3)), check_conv(cropped.with_stride(4, 3)));
REJECTS("tosa.resize", check_resize({image({1, 1, 30, 2}), {2, 2}}), check_resize({image({1, 1, 32, 2}), {2, 2}}));
REJECTS("tosa.resize", check_resize({image({1, 1, 2, 8191}), {4, 16382}}),
        check_resize({image({1, 1, 2, 8192}), {4, 16384}}));

// Vela takes these apart by itself.
static_assert(check_conv(conv({1, 1, 70, 70}, {1, 1, 65, 1})) &&
              check_conv(small.with_stride(4, 3).with_padding(1, 1)));
static_assert(check_conv(conv({1, 2, 9, 9}, {4, 1, 3, 3}).with_groups(2)) &&
              check_pool(average({1, 1, 300, 300}, {257, 1})));

#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::tosa_8k;
using namespace testing;

REJECTS("tosa.8k.rank", check_permute({{1, 1, 1, 1, 1, 1}, i8}, {5, 4, 3, 2, 1, 0}),
        check_view({{1}, i8}, {1, 1, 1, 1, 1, 1, 1}));
REJECTS("tosa.8k.size", check_tensor({{2147483647}, i8}), check_tensor({{65536, 32768}, i8}));
REJECTS("tosa.8k.size", check_tensor({{536870911}, f32}), check_tensor({{536870912}, f32}));
REJECTS("tosa.8k.size", check_tensor({{1, 3}, i8}), check_tensor({{0, 3}, i8}));
REJECTS("tosa.8k.kernel", check_conv(conv({1, 1, 9000}, {1, 1, 4096}).with_dilation(1, 2)),
        check_conv(conv({1, 1, 9000}, {1, 1, 4097}).with_dilation(1, 2)));
REJECTS("tosa.8k.kernel", check_conv(conv({1, 1, 9}, {1, 1, 1}).with_padding(0, 8192)),
        check_conv(conv({1, 1, 9}, {1, 1, 1}).with_padding(0, 8193)));
REJECTS("tosa.8k.stride", check_pool(maximum({1, 1, 1, 1}, {1, 1}, {8192, 1})),
        check_pool(maximum({1, 1, 1, 1}, {1, 1}, {8193, 1})));
REJECTS("tosa.8k.misc", check_tensor_list(64), check_tensor_list(65));
REJECTS("tosa.8k.misc", check_nesting(6), check_nesting(7));
REJECTS("tosa.8k.misc", check_resize({image({1, 1, 2, 2}), {512, 2}}), check_resize({image({1, 1, 2, 2}), {514, 2}}));
REWRITES("tosa.conv.exact", check_conv(conv({1, 1, 7, 7}, {1, 1, 3, 3}).with_stride(2, 2)),
         check_conv(conv({1, 1, 7, 8}, {1, 1, 3, 3}).with_stride(2, 2)));
REJECTS("tosa.avgpool.pad", check_pool(average({1, 1, 8, 8}, {2, 2}).with_padding(1, 1)),
        check_pool(average({1, 1, 8, 8}, {2, 2}).with_padding(2, 2)));
REWRITES("tosa.avgpool.pad", check_pool(average({1, 1, 8, 8}, {2, 2}, {2, 2})),
         check_pool(average({1, 1, 9, 8}, {2, 2}, {2, 2})));

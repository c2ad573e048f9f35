#include <tenlay/layout.hpp>

#include "tests/delegate/both_sides.hpp"

using namespace tenlay;
using namespace tenlay::ethos_u55;
using namespace testing;

REJECTS("malformed.rank", check_pool(maximum({1, 1, 2, 2}, {1, 1})), check_pool(maximum({1, 2, 2}, {1, 1})));
REJECTS("malformed.rank", check_well_formed(tensor_spec({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, i8)),
        check_tensor({{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, i8}));
REJECTS("malformed.size", check_view({0}, {0}, i8, rules::axis_product), check_view({-1}, {-1}, i8));
REJECTS("malformed.overflow", check_well_formed(tensor_spec({INT64_MAX / 2, 2}, i8)),
        check_view({INT64_MAX, 4}, {INT64_MAX, 2}, i8));
REJECTS("malformed.element_count", check_view({2, 3}, {6}, i8), check_view({2, 3}, {7}, i8));
REJECTS("malformed.permutation", check_permute({2, 3}, {1, 0}, i8), check_permute({2, 3}, {1, 1}, i8));
REJECTS("malformed.permutation", check_tensor({{2, 3}, i8, {1, 0}}), check_tensor({{2, 3}, i8, {0}}));
REJECTS("malformed.axis", check_sum({{2, 3}, i8}, {1}), check_sum({{2, 3}, i8}, {2}));
REJECTS("malformed.dtype", check_tensor(image({2}).with_packed_bits(4)), check_tensor(image({2}).with_packed_bits(3)));
REJECTS("malformed.dtype", check_tensor({{2}, i8}), check_tensor({{2}, static_cast<dtype>(200)}));
REJECTS("malformed.window", check_pool(maximum({1, 1, 2, 2}, {1, 1})),
        check_pool(maximum({1, 1, 2, 2}, {1, 1}, {1, 0})));
REJECTS("malformed.fit", check_conv(conv({1, 1, 3, 3}, {1, 1, 3, 3})), check_conv(conv({1, 1, 3, 2}, {1, 1, 3, 3})));
REJECTS("malformed.groups", check_conv(conv({1, 4, 3, 3}, {2, 4, 1, 1})),
        check_conv(conv({1, 4, 3, 3}, {2, 4, 1, 1}).with_groups(0)));
REJECTS("malformed.operands", check_matmul({{2, 3}, i8}, {{3, 4}, i8}), check_matmul({{2, 3}, i8}, {{4, 4}, i8}));
REJECTS("malformed.operands", check_conv(conv({1, 4, 3, 3}, {2, 4, 1, 1})),
        check_conv(conv({1, 4, 3, 3}, {2, 3, 1, 1})));

// An overflow would be no constant expression.
constexpr index_t huge = PTRDIFF_MAX;
static_assert(check_conv(conv({1, 1, 3, 3}, {1, 1, 3, 3}).with_dilation(huge, huge)).rejected());
static_assert(check_conv(conv({1, 1, 3, 3}, {1, 1, 3, 3}).with_padding(huge, huge)).rejected());
static_assert(check_conv(conv({1, 1, 3, 3}, {1, 1, 3, 3}).with_stride(huge, huge).as_transposed()).rejected());
static_assert(check_pool(average({1, 1, 3, 3}, {huge / 2, huge / 2}, {huge, huge}).with_ceil_mode()).rejected());
static_assert(check_permute({0, INT64_MAX, INT64_MAX, 2}, {3, 2, 1, 0}, i8, rules::executorch_1_5).value() ==
              INT64_MAX);

// A typed view gives its sizes, dtype and order.
using planes = view<std::int8_t, extents<2, 3, 257, 256>, nchw>;
using pixels = view<std::int8_t, extents<2, 3, 257, 256>, nhwc>;
REWRITES("vela.u55.transpose8", check_permute(pixels(), {0, 2, 3, 1}), check_permute(planes(), {0, 2, 3, 1}));
REWRITES("vela.u55.transpose8", check_view(planes(), {6, 65792}), check_view(pixels(), {6, 65792}));
REWRITES("vela.u55.transpose8", check_reorder(pixels(), {0, 2, 3, 1}), check_reorder(pixels(), {0, 1, 2, 3}));
REJECTS("u55.dtype.move", check_view(view<std::int16_t, extents<4>>(), {2, 2}),
        check_view(view<float, extents<4>>(), {2, 2}));
REJECTS("malformed.strided", check_tensor(planes()), check_tensor(slice<3>(planes(), 0, 8)));

TENLAY_REQUIRE(check_permute(pixels(), {0, 2, 3, 1}));

template <class View>
struct flattens {
  TENLAY_REQUIRE(check_view(View(), {6, 65792}));
};
template struct flattens<planes>;

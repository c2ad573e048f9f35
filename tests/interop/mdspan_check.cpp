// Needs a standard library with std::mdspan, so tests/build compiles it with a compiler of its own. If this file
// compiles there and returns 0, it passes.
#include <tenlay/interop/mdspan.hpp>
#include <tenlay/layout/for_each.hpp>

#include <type_traits>

#if TENLAY_WITH_MDSPAN

using namespace tenlay;

namespace {

constexpr int data[24] = {};
constexpr view<const int, extents<dynamic, 3, 2, 2>, nhwc> image(data, 2);
constexpr view<const int, extents<4, dynamic>> rows(data, 6);

template <class Expected, class Actual>
constexpr bool has_type(const Actual& /*value*/) {
  return std::is_same_v<Expected, Actual>;
}

}  // namespace

static_assert(has_type<std::mdspan<const int, std::extents<index_t, 4, std::dynamic_extent>>>(to_mdspan(rows)));
static_assert(has_type<std::layout_left>(decltype(to_mdspan(transpose(rows)))::layout_type()));
static_assert(has_type<std::remove_const_t<decltype(rows)>>(from_mdspan(to_mdspan(rows))));
static_assert(has_type<decltype(transpose(rows))>(from_mdspan(to_mdspan(transpose(rows)))));
static_assert(&to_mdspan(transpose(rows))[5, 2] == &rows(2, 5));
static_assert(&to_mdspan(image)[1, 2, 0, 1] == &image(1, 2, 0, 1));
static_assert(with_order<nhwc>(from_mdspan(to_mdspan(image))).ok());
static_assert(&from_mdspan(std::mdspan<const int, std::extents<unsigned, 2, 12>>(data))(1, 1) == data + 13);
static_assert(&from_mdspan(to_mdspan(view<const int, extents<>>(data)))() == data);

static_assert(&(*to_mdspan(slice<1, 1, 6, 3>(rows)))[3, 1] == &rows(3, 4));
static_assert(to_mdspan(flip<0>(rows)).status().code() == errc::layout_mismatch);
static_assert(to_mdspan(*broadcast(rows, 2, 4, 6)).status().axis() == 0);

// Strides nest even where there are no elements.
constexpr auto hollow = *to_mdspan(flip<0>(view<const int, dextents<3>>(data, 2, 0, 3)));
static_assert(hollow.empty() && hollow.stride(2) == 1 && hollow.stride(1) == 3 && hollow.stride(0) == 3);

// What a failed result holds stays refused, there and back.
static_assert(!for_each([](int /*value*/) {}, from_mdspan(*to_mdspan(flip<0>(rows)))).ok());
static_assert(!for_each([](int /*value*/) {}, from_mdspan(to_mdspan(*select<0>(rows, 9)))).ok());

int main() { return to_mdspan(slice<0>(rows, 2, 2)).empty() ? 0 : 1; }

#else

int main() { return 1; }

#endif

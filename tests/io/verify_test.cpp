#include <tenlay/io/verify.hpp>
#include <tenlay/ops/copy.hpp>

#include <cmath>
#include <numeric>

#include "tests/support/expect.hpp"

using namespace tenlay;
using testing::must;

namespace {

template <class T>
bool match(T actual, T expected, const tolerance& allowed = {}) {
  return must(verify(view<T, extents<>>(&actual), view<T, extents<>>(&expected), allowed)).matches();
}

}  // namespace

TEST_CASE("verify allows floats their tolerance, which scales with the actual value") {
  CHECK((match(1.0F, 1.000005F) && !match(1.0F, 1.00002F) && match(0.0, -0.0, {0, 0})));
  CHECK((match(100.0, 50.0, {0.5, 0}) && !match(50.0, 100.0, {0.5, 0}) && match(50.0, 100.0, {0.5, 25})));
  CHECK((match(bf16(1.0F), bf16(1.0078125F), {0.01, 0}) && !match(bf16(1.0F), bf16(1.0078125F))));
  CHECK((match(f16(1.0F), f16(1.001F), {0.01, 0}) && !match(f16(1.0F), f16(1.001F))));
  CHECK((!match(1, 2, {9, 9}) && !match(INT64_MAX, INT64_MAX - 1)));

  float pairs[] = {1, 2, 1, 3};
  const auto complex = [&](int first) {
    return must(any_const_view::from_dim_order(pairs + first, dtype::c64, {}, {}));
  };
  CHECK((must(verify(complex(0), complex(2))).worst_expected == 3 &&
         must(verify(complex(0), complex(2), {0, 1})).matches()));
}

TEST_CASE("in verify a NaN matches only a NaN, and an infinity only itself") {
  const float specials[] = {NAN, INFINITY, -INFINITY, 3e38F};
  for (const float& a : specials) {
    for (const float& b : specials) CHECK(match(a, b, {1e30, 1e30}) == (&a == &b));
  }
  CHECK(match(NAN, -NAN));
}

TEST_CASE("verify compares by logical index, and reports the worst element") {
  float planar[24];
  float pixels[24];
  std::iota(std::begin(planar), std::end(planar), 0.0F);
  const auto expected = make_view<nchw>(planar, 1, 2, 3, 4);
  const auto actual = make_view<nhwc>(pixels, 1, 2, 3, 4);
  must(copy(expected, actual));
  CHECK(must(verify(actual, expected)).text() == "all 24 elements match");
  actual(0, 0, 1, 1) += 1;
  actual(0, 1, 2, 0) = -1.5F;
  CHECK(must(verify(actual, expected)).text() ==
        "2 of 24 elements differ; the worst is at [0,1,2,0]: -1.5, expected 20");

  CHECK_REFUSED(verify(actual, make_view<nchw>(planar, 1, 3, 4, 2)), shape_mismatch, "axis 1");
  CHECK_REFUSED(verify(actual, expected, {-1, 0}), invalid_argument, "tolerance");
  CHECK_REFUSED(verify(actual, expected, {0, std::nan("")}), invalid_argument, "tolerance");
  CHECK(must(verify(make_view<nchw>(planar, 0, 2, 3, 4), make_view<nhwc>(pixels, 0, 2, 3, 4))).matches());
}

TEST_CASE("verify says when a mismatch would vanish under another dim order") {
  float planar[48];
  float stored[24];
  std::iota(std::begin(planar), std::end(planar), 0.0F);
  const auto truth = make_view<nchw>(planar, 1, 2, 3, 4);
  const auto misread = make_view<nchw>(stored, 1, 2, 3, 4);
  must(copy(truth, make_view<nhwc>(stored, 1, 2, 3, 4)));
  const std::string text = must(verify(misread, truth)).text();
  CHECK(text.substr(text.find("; all")) ==
        "; all would match if the actual tensor's memory were read in dim order [0,2,3,1]");

  must(copy(truth, make_view<order<0, 3, 2, 1>>(stored, 1, 2, 3, 4)));
  const verify_report swapped = must(verify(truth, misread));
  CHECK((swapped.expected_is_misread && swapped.matching_order == dims{0, 3, 2, 1}));

  // Another order of a view with gaps would read what is not its own.
  const auto gapped = must(any_const_view::from_strides(planar, dtype::f32, {1, 2, 3, 4}, {0, 24, 8, 2}));
  CHECK(must(verify(gapped, truth)).matching_order.empty());
  stored[7] = -1;
  CHECK(must(verify(misread, truth)).matching_order.empty());
}

TEST_CASE("a verify that failed does not say that all matches") {
  const float values[6] = {};
  const auto found = verify(make_view<contiguous<2>>(values, 2, 3), make_view<contiguous<2>>(values, 3, 2));
  CHECK_FALSE(found->matches());
  CHECK(found->text() == "nothing was compared: the call to verify failed");
}

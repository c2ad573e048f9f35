#include <tenlay/delegate.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/vector_table.hpp"

using namespace tenlay;
using ethos_u55::check_permute;
using ethos_u55::check_view;
using ethos_u55::rules;

namespace {

constexpr dtype i8 = dtype::i8;
constexpr dtype i32 = dtype::i32;
constexpr rules before = rules::element_count;

dtype dtype_in(const testing::table_row& row) {
  return std::map<std::string, dtype>{{"i8", i8}, {"i16", dtype::i16}, {"i32", i32}}.at(row.cells.at("dtype"));
}

}  // namespace

static_assert(check_view({2, 3, 4, 5}, {2, 3, 5, 4}, i32, before).accepted());
static_assert(check_view({2, 3, 4, 5}, {6, 20}, i32, before).rule() == "u55.view.int32");
static_assert(check_view({1, 256, 256, 1}, {65536}, i8, before).accepted());
static_assert(check_view({1, 256, 6, 48}, {6, 48, 256}, i8, before).rule() == "u55.view.numel");
static_assert(check_view({1, 3, 256, 256}, {1, 196608}, i8, rules::axis_product).accepted());
static_assert(check_view({1, 3, 257, 256}, {1, 197376}, i8, rules::axis_product).value() == 65792);
static_assert(check_view({1, 1, 1, 1, 1, 1, 2}, {2}, i8, rules::executorch_1_5).rule() == "arm.rank");
static_assert(check_view({2}, {2}, dtype::f32, before).rule() == "u55.dtype.move");

static_assert(check_permute({65536, 2}, {1, 0}, i8, before).accepted());
static_assert(check_permute({65537, 2}, {1, 0}, i8, before).rule() == "u55.permute.native");
static_assert(check_permute({16, 16, 16, 16}, {1, 0, 2, 3}, i8, before).accepted());
static_assert(check_permute({17, 16, 16, 16}, {1, 0, 2, 3}, i8, before).rule() == "u55.permute.other");
static_assert(check_permute({4, 5}, {1, 0}, i32, before).rule() == "u55.permute.int32");
static_assert(check_permute({2, 25, 16, 8, 64}, {0, 2, 1, 3, 4}, i8, before).rule() == "u55.permute.high_rank");

// The transpose limit is on a product of two sizes, not on the element count.
static_assert(check_permute({1, 49, 16, 128}, {0, 2, 3, 1}, i8, rules::executorch_1_5).accepted());
static_assert(check_permute({1, 256, 256, 3}, {0, 3, 1, 2}, i8, rules::executorch_1_5).accepted());
static_assert(check_permute({1, 257, 256, 3}, {0, 3, 1, 2}, i8, rules::executorch_1_5).needs_rewriting());

static_assert(check_view({2, 3}, {7}, i8, before).rule() == "malformed.element_count");
static_assert(check_view({-2}, {-2}, i8, before).rule() == "malformed.size");
static_assert(check_view({INT64_MAX, 4}, {INT64_MAX, 2}, i8, before).rule() == "malformed.overflow");
static_assert(check_permute({2, 3}, {1, 1}, i8, before).rule() == "malformed.permutation");

TEST_CASE("a verdict reads as a sentence") {
  CHECK(
      to_string(check_view({1, 256, 6, 48}, {6, 48, 256}, i8, before)) ==
      "rejected by u55.view.numel: a view that needs a transpose has at most 65536 elements (got 73728, limit 65536)");
  CHECK(to_string(verdict()) == "accepted");
}

TEST_CASE("U55 view verdicts match ExecuTorch's") {
  for (const testing::table_row& row : testing::read_vector_table("u55_view.tsv")) {
    INFO(row.line);
    const auto accepted = [&](rules set) {
      return check_view(row.list("in_shape"), row.list("out_shape"), dtype_in(row), set).accepted();
    };
    CHECK(accepted(rules::element_count) == row.flag("before_19044"));
    CHECK(accepted(rules::axis_product) == row.flag("pr_19044"));
    CHECK(accepted(rules::executorch_1_5) == row.flag("main"));
  }
}

TEST_CASE("U55 permute verdicts match ExecuTorch's") {
  for (const testing::table_row& row : testing::read_vector_table("u55_permute.tsv")) {
    INFO(row.line);
    const auto answer = [&](rules set) {
      return check_permute(row.list("in_shape"), row.list("perm"), dtype_in(row), set);
    };
    CHECK(answer(rules::element_count).accepted() == row.flag("before_19044"));
    CHECK(answer(rules::axis_product).accepted() == row.flag("before_19044"));
    CHECK(answer(rules::executorch_1_5).rejected() == !row.flag("main"));
    CHECK(answer(rules::executorch_1_5).accepted() == (row.flag("main") && row.flag("main_worst_case_ok")));
  }
}

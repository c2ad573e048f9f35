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

std::string cuts_of(const split_plan& plan) {
  if (!plan.answer.accepted()) return "none";
  std::string text;
  for (int axis = 0; axis < plan.input.size(); ++axis) {
    if (plan.pieces_along(axis) > 1) text += "," + std::to_string(axis) + ":" + std::to_string(plan.piece_sizes[axis]);
  }
  return text.empty() ? "-" : text.substr(1);
}

}  // namespace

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
    CHECK(cuts_of(detail::u55::upstream_split(row.list("in_shape"))) == row.cells.at("main_split_plan"));
    if (!row.flag("main")) continue;
    const split_plan plan =
        ethos_u55::plan_split(row.list("in_shape"), row.list("perm"), dtype_in(row), rules::executorch_1_5);
    CHECK(cuts_of(plan) == row.cells.at("main_split_plan"));
  }
}

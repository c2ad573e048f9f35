#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "tests/plan/models.hpp"
#include "tests/support/expect.hpp"

using namespace testing;
using namespace testing::models;
using tenlay::dims;

namespace {

/// Plans a node named "n", after "q" of sizes 1,3,8,8 and "a" of 1,4,8,8.
network_plan<> after_two(const node& next) {
  const node graph[] = {x, q, first, next, output("n")};
  return {graph, std::size(graph)};
}

dims sizes_of(const node& next) {
  const network_plan made = after_two(next);
  must(made.status());
  return made.outputs()[0].sizes;
}

std::string error_of(const network_plan<>& made) {
  CHECK((!made.ok() && made.steps().size() == 0 && made.outputs().size() == 0 && made.arena_bytes() == INT64_MAX));
  char text[200];
  made.format(text, sizeof(text));
  return text;
}

std::string error_of(const node& next) { return error_of(after_two(next)); }

/// Whether `call` compiles for a T that has a name, and not for a temporary one.
template <class T, class Call>
constexpr bool refuses_temporary(Call /*call*/) {
  return std::is_invocable_v<Call, const T&> && std::is_invocable_v<Call, T&> && !std::is_invocable_v<Call, T> &&
         !std::is_invocable_v<Call, const T>;
}

#define REFUSES_TEMPORARY(type, use) \
  static_assert(refuses_temporary<type>([](auto&& given) -> decltype(void(use)) { (void)given; }))
#define AS_GIVEN std::forward<decltype(given)>(given)

}  // namespace

TEST_CASE("nothing points into a temporary plan or a temporary name") {
  REFUSES_TEMPORARY(network_plan<>, AS_GIVEN.tensors());
  REFUSES_TEMPORARY(network_plan<>, AS_GIVEN.steps());
  REFUSES_TEMPORARY(network_plan<>, AS_GIVEN.buffers());
  REFUSES_TEMPORARY(network_plan<5>, AS_GIVEN.inputs());
  REFUSES_TEMPORARY(network_plan<5>, AS_GIVEN.outputs());
  REFUSES_TEMPORARY(std::string, input(AS_GIVEN, {1}, dtype::i8));
  REFUSES_TEMPORARY(std::string, softmax("n", AS_GIVEN));
  REFUSES_TEMPORARY(std::string, elementwise("n", {"a", AS_GIVEN}));
  REFUSES_TEMPORARY(std::string, node().add_input(AS_GIVEN));
  const std::string kept = "kept";
  CHECK(softmax(kept, std::string_view(kept)).name.data() == kept.data());
}

TEST_CASE("whatever is taken from a failed plan is refused") {
  network_plan<> moved(one_conv, std::size(one_conv));
  const network_plan<> heir = std::move(moved);
  must(heir.status());
  const network_plan<> late(one_conv, std::size(one_conv), {strategy::fused, memory_planner::search, 3});
  const network_plan<> unknown(one_conv, std::size(one_conv), {*strategy_for(false, true)});
  CHECK(error_of(unknown) == "unknown strategy");
  std::int8_t value = 0;
  const tenlay::view<std::int8_t, tenlay::extents<>> scalar(&value);
  // NOLINTNEXTLINE(bugprone-use-after-move): it must be safe.
  for (const network_plan<>* failed : {&late, &unknown, &std::as_const(moved)}) {
    CHECK(!error_of(*failed).empty());
    for (const boundary& side : {failed->inputs()[0], failed->outputs()[0]}) {
      CHECK(!(side.check(scalar).ok() || side.restate(scalar).ok() || side.declared_view(&value).ok() ||
              side.model_view(&value).ok()));
    }
    const planned_tensor& tensor = failed->tensors()[failed->steps()[0].output];
    CHECK(!tenlay::any_view::from_dim_order(&value, tensor.type, tensor.sizes, tensor.order()).ok());
    CHECK(failed->buffers()[tensor.buffer].bytes == INT64_MAX);
    CHECK_REFUSED(check_placement(failed->buffers().begin(), 0, failed->arena_bytes()), invalid_argument,
                  "failed plan");
  }
}

TEST_CASE("the planner works out each node's sizes") {
  CHECK(sizes_of(conv("n", "q", 5, {3, 2}, {{2, 1}, {1, 3}, {1, 0, 0, 2}})) == dims{1, 5, 4, 7});
  CHECK(sizes_of(transposed_conv("n", "q", 5, {3, 3}, {{2, 2}, {1, 1}, {1, 1, 1, 1}})) == dims{1, 5, 15, 15});
  CHECK(sizes_of(max_pool("n", "q", {{3, 3}, {2, 2}, {}, {-128, 127}, true})) == dims{1, 3, 4, 4});
  CHECK(sizes_of(global_avg_pool("n", "q")) == dims{1, 3, 1, 1});
  CHECK(sizes_of(concatenate("n", {"q", "a", "q"})) == dims{1, 10, 8, 8});
  CHECK(sizes_of(pad("n", "q", {1, 2, 3, 4})) == dims{1, 3, 12, 14});
  CHECK(sizes_of(linear("n", "q", 5)) == dims{1, 3, 8, 5});
  CHECK(sizes_of(reshape("n", "q", {6, -1})) == dims{6, 32});
  CHECK(sizes_of(permute("n", "q", {3, 1, 0, 2})) == dims{8, 3, 1, 8});
}

TEST_CASE("the planner names the node at fault") {
  CHECK(error_of(softmax("n", "nowhere")) == "'nowhere': no node has this name");
  CHECK(after_two(softmax("n", "nowhere")).culprit() == 3);
  CHECK(error_of(softmax("a", "q")) == "'a': an earlier node has this name");
  CHECK(error_of(elementwise("n", {"q", "n"})) == "'n': is on a cycle: it needs its own output");
  CHECK(error_of(elementwise("n", {"q", "a"})) == "'n': a later input: wrong size (axis 1, expected 3, got 4)");
  CHECK(error_of(elementwise("n", {"q", "x"})) == "'n': a later input: wrong dtype (expected i8, got f32)");
  CHECK(error_of(concatenate("n", {"q", "a"}, 2)) == "'n': a later input: wrong size (axis 1, expected 3, got 4)");
  CHECK(error_of(elementwise("n", {"q", "q", "q", "q", "q", "q", "q", "q", "q"})) ==
        "'n': has too many inputs (expected 8, got 9)");
  CHECK(error_of(conv("n", "q", 4, {9, 1})) ==
        "'n': input: with its padding, is smaller than the kernel (axis 2, expected 9, got 8)");
  CHECK(error_of(reshape("n", "q", {5, -1})) ==
        "'n': no one size in place of -1 keeps the element count (axis 1, expected 192)");
  for (const node& bad :
       {quantize("n", "q"), dequantize("n", "x"), softmax("n", "q", 4), permute("n", "q", {0, 1, 1, 2}),
        linear("n", "q", 0), linear("n", "q", INT64_MAX), reshape("n", "q", {-1, -1}), pad("n", "q", {-1, 0, 0, 0}),
        conv("n", "q", 4, {1, 1}, {{1, 1}, {1, 1}, {}, 2}), avg_pool("n", "q", {{2, 2}, {0, 1}}),
        input("n", {1 << 21, 1 << 21}, dtype::i8), softmax("n", "q").with_scratch(-1)}) {
    CHECK(error_of(bad).rfind("'n': ", 0) == 0);
  }
  CHECK(error_of(network_plan<>(&x, 1)) == "the graph has no output");
  CHECK(error_of(network_plan<>(&x, max_nodes + 1)) == "too many nodes (expected 32768, got 32769)");

  const node ring[] = {x, output("x"), softmax("u", "w"), softmax("v", "u"), softmax("w", "v")};
  CHECK(network_plan(ring).culprit_name() == "u");
}

TEST_CASE("a graph of 10,000 nodes is planned, in any order") {
  std::deque<std::string> labels{"q"};
  std::vector<node> graph{x, q};
  for (std::size_t i = 1; i < 9998; ++i) {
    const std::string& name = labels.emplace_back("n" + std::to_string(i));
    graph.push_back(i % 3 == 0 ? elementwise(name, {labels[i - 1], labels[i - 3]}) : conv3(name, labels[i - 1], 3, 3));
  }
  graph.push_back(output(labels.back()));
  std::reverse(graph.begin(), graph.end());
  const network_plan<> made(graph.data(), graph.size(), {strategy::explicit_layout});
  CHECK((made.ok() && made.copy_count() == 2 && made.steps().size() == 10000 && made.arena_bytes() == 960));
}

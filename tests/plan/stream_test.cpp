#include <tenlay/plan.hpp>

#include <vector>

#include "tests/support/expect.hpp"

using namespace tenlay;

namespace {

constexpr conv2d_params same_size{{1, 1}, {1, 1}, {1, 1, 1, 1}};
constexpr plan::node bottleneck[] = {
    plan::input("image", {1, 4, 16, 16}, dtype::i8),
    plan::conv("wide", "image", 32, {1, 1}),
    plan::conv("mixed", "wide", 32, {3, 3}, same_size).with_scratch(256),
    plan::conv("narrow", "mixed", 4, {1, 1}),
    plan::elementwise("sum", {"image", "narrow"}),
    plan::output("sum"),
};

constexpr plan::options streamed_within(std::int64_t budget) {
  return {plan::strategy::streamed, plan::memory_planner::search, 16, true, budget};
}

static_assert(plan::network_plan(bottleneck, {plan::strategy::nhwc_io}).arena_bytes() > 16384);
static_assert(plan::network_plan(bottleneck, streamed_within(5000)).arena_bytes() <= 5000);

template <class Plan>
std::vector<plan::call> calls_of(const Plan& planned) {
  std::vector<plan::call> calls;
  planned.for_each_call([&](const plan::call& next) { calls.push_back(next); });
  return calls;
}

}  // namespace

TEST_CASE("a streamed plan meets any budget that its least does, in fewer calls as that grows") {
  const auto within = [](std::int64_t budget) {
    return plan::network_plan<>(bottleneck, std::size(bottleneck), streamed_within(budget));
  };
  const std::int64_t least = within(1).arena_bytes();
  // Three wide rows and one more, a narrow one, the scratch, and the sum one row ahead of the image.
  CHECK(least == 4 * 512 + 64 + 256 + 1024 + 64);
  std::size_t calls = SIZE_MAX;
  for (std::int64_t budget = least; budget < 18000; budget += 500) {
    const plan::network_plan<> planned = within(budget);
    CHECK(planned.arena_bytes() <= budget);
    CHECK(calls_of(planned).size() <= calls);
    calls = calls_of(planned).size();
  }
  const plan::network_plan<> roomy = within(18000);
  CHECK((roomy.runs().size() == 0 && calls_of(roomy).size() == 4));
  CHECK_REFUSED(within(-1).status(), invalid_argument, "the budget");
}

TEST_CASE("a streamed plan computes each row once, in order") {
  const plan::network_plan<> planned(bottleneck, std::size(bottleneck), streamed_within(1));
  index_t done[4] = {};
  for (const plan::call& next : calls_of(planned)) {
    if (next.moved != plan::none) continue;
    CHECK((next.rows.first == done[next.step] && next.rows.count == 1));
    done[next.step] += next.rows.count;
  }
  CHECK(std::vector<index_t>(done, done + 4) == std::vector<index_t>(4, 16));
  CHECK(planned.buffers()[planned.tensors()[1].buffer].ring_rows == 3);
}

TEST_CASE("the replay of a streamed run finds each way to lose bytes") {
  const auto replayed = [](auto spoil) {
    const auto no_scratch = [](const auto&... /*step*/) { return std::int64_t{0}; };
    detail::graph<plan::on_heap> network;
    detail::schedule<plan::on_heap> made;
    testing::must(network.read(bottleneck, std::size(bottleneck)));
    testing::must(detail::layout_chooser<plan::on_heap>(network, plan::strategy::nhwc_io).choose());
    testing::must(
        detail::scheduler<plan::on_heap, decltype(no_scratch)>(network, streamed_within(1), no_scratch, made).run());
    detail::streamer<plan::on_heap> runs(made, 16);
    testing::must(runs.prepare(network, no_scratch));
    testing::must(runs.stream(1));
    testing::must(plan::place_buffers(made.buffers.data(), static_cast<std::size_t>(made.buffers.size())));
    REQUIRE((made.runs.size() == 1 && made.runs[0].lead > 0));
    spoil(made, made.buffers[made.tensors[1].buffer]);
    return detail::check_runs(made).ok();
  };
  CHECK(replayed([](auto& /*made*/, plan::buffer& /*ring*/) {}));
  CHECK(!replayed([](auto& /*made*/, plan::buffer& ring) { ring.bytes -= 512; }));
  CHECK(!replayed([](auto& made, plan::buffer& ring) { ring.offset = made.buffers[made.tensors[2].buffer].offset; }));
  CHECK(!replayed([](auto& made, plan::buffer& /*ring*/) { made.runs[0].lead -= 16; }));
  CHECK(!replayed([](auto& made, plan::buffer& /*ring*/) { made.runs[0].scratch_bytes += 16; }));
}

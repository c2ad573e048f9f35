#include <tenlay/ops/copy.hpp>

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "tests/plan/families.hpp"
#include "tests/plan/models.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random.hpp"

using namespace testing;
using namespace testing::models;
using tenlay::dims;

namespace {

using nodes = std::vector<node>;

network_plan<> planned(const nodes& graph, strategy choice) {
  network_plan<> made(graph.data(), graph.size(), {choice});
  INFO(std::string(made.culprit_name()));
  must(made.status());
  return made;
}

/// Between a quantized input "q" and a dequantized output "last".
nodes wrapped(nodes middle) {
  middle.insert(middle.end(), {x, q, y, returned});
  return middle;
}

int copies(const nodes& graph, strategy choice = strategy::explicit_layout) {
  return planned(graph, choice).copy_count();
}

/// The cost, and then the number of copies.
using price = std::pair<std::int64_t, int>;

/// A random graph whose tensors all have the same sizes, and each a cost of its own.
struct priced_graph {
  priced_graph(random_source& random, int highest_cost) : readers(static_cast<std::size_t>(random.between(3, 13))) {
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const std::string& name = labels.emplace_back("n" + std::to_string(i));
      const auto earlier = [&]() -> std::string_view {
        const std::size_t picked = random.below(i);
        readers[picked].push_back(i);
        return labels[picked];
      };
      switch (i == 0 ? 0 : i + 1 == readers.size() ? 1 : random.pick({0, 2, 2, 3, 4, 4, 4, 4, 4})) {
        case 0: graph.push_back(input(name, {1, 2, 3, 3}, dtype::i8)); break;
        case 1: graph.push_back(output(earlier())); break;
        case 2: graph.push_back(conv(name, earlier(), 2, {1, 1})); break;
        case 3: graph.push_back(softmax(name, earlier())); break;
        default: graph.push_back(elementwise(name, {earlier(), earlier()}));
      }
      graph.back().copy_cost = random.between(1, highest_cost);
    }
  }

  /// @param choice A bit for each node, which counts only if it can work in either layout.
  price price_of(unsigned choice) const {
    const auto channels_last = [&](std::size_t i) {
      return graph[i].kind == op::elementwise ? (choice >> i & 1U) != 0 : graph[i].kind == op::conv;
    };
    price total;
    for (std::size_t i = 0; i < graph.size(); ++i) {
      const auto differs = [&](std::size_t reader) { return channels_last(reader) != channels_last(i); };
      if (std::any_of(readers[i].begin(), readers[i].end(), differs))
        total = {total.first + graph[i].copy_cost, total.second + 1};
    }
    return total;
  }

  std::vector<std::vector<std::size_t>> readers;
  std::deque<std::string> labels;
  nodes graph;
};

constexpr network_plan firmware(one_conv, {strategy::nhwc_io});
static_assert(firmware.copy_count() == 0 && firmware.arena_bytes() <= 65536);
static_assert(network_plan(one_conv, {strategy::legacy}).copy_count() == 1);
static_assert(network_plan(one_conv, {strategy::explicit_layout}).bytes_moved() == 192 + 256);
static_assert(network_plan(one_conv).copy_count() == 0);
static_assert(network_plan(branches, {strategy::nhwc_io}).copy_count() == 0);
static_assert(network_plan(with_max_pool, {strategy::nhwc_io}).copy_count() == 0);
static_assert(network_plan<4>(one_conv).status().code() == tenlay::errc::short_buffer);
static_assert(*strategy_for(true, true) == strategy::nhwc_io && *strategy_for(false, false) == strategy::legacy);

}  // namespace

TEST_CASE("explicit layout leaves the copies that ExecuTorch's tests count") {
  tenlay::conv2d_params grouped = same;
  grouped.groups = 3;
  const node last = conv3("last", "m", 4, 4);
  const node channel = constant("k", {1, 4, 1, 1}, dtype::i8);
  for (const nodes& middle : std::vector<nodes>{{conv3("last", "q", 3, 4)},
                                                {conv("last", "q", 3, {3, 3}, grouped)},
                                                {conv("last", "q", 6, {3, 3}, grouped)},
                                                {transposed_conv("last", "q", 4, {3, 3}, same)},
                                                {first, conv3("last", "a", 4, 4)},
                                                {first, max_pool("m", "a", halving), last},
                                                {first, pad("m", "a", {1, 1, 2, 2}), last},
                                                {first, softmax("last", "a", 1)},
                                                {first, channel, elementwise("m", {"a", "k"}), last}}) {
    CHECK(copies(wrapped(middle)) == 2);
    CHECK(copies(wrapped(middle), strategy::fused) == 0);
  }
  CHECK(copies({input("x", {1, 3, 8}, dtype::f32), q, conv("last", "q", 4, {1, 3}), y, returned}) == 2);
  CHECK(copies(wrapped({first, conv3("last", "a", 4, 4), dequantize("inner", "a"), output("inner")})) == 3);
}

TEST_CASE("a copy that would keep every address is no copy") {
  CHECK(copies({input("x", {1, 1, 8, 8}, dtype::f32), q, first, global_avg_pool("last", "a"), y, returned}) == 0);
}

TEST_CASE("a model's own permute takes in the change of layout, and may become a view") {
  const nodes graph{input("x", {1, 8, 8, 3}, dtype::i8), permute("q", "x", {0, 3, 1, 2}), first,
                    permute("y", "a", {0, 2, 3, 1}), returned};
  for (const strategy choice : all_strategies) {
    const network_plan made = planned(graph, choice);
    CHECK((made.copy_count() == 0 && !made.inputs()[0].absorbed()));
    if (choice != strategy::legacy) CHECK(made.steps().size() == 1);
  }
}

TEST_CASE("each strategy declares its own contract") {
  const nodes graph(std::begin(one_conv), std::end(one_conv));
  const auto declares = [](const boundary& side, const dims& sizes, const dims& order, const dims& permutation) {
    return side.sizes == sizes && side.order == order && side.permutation == permutation;
  };
  const dims contiguous{0, 1, 2, 3};
  for (const strategy choice : {strategy::legacy, strategy::explicit_layout, strategy::fused}) {
    const network_plan made = planned(graph, choice);
    CHECK(declares(made.inputs()[0], {1, 3, 8, 8}, contiguous, {}));
    CHECK(declares(made.outputs()[0], {1, 4, 8, 8}, choice == strategy::legacy ? dims{0, 2, 3, 1} : contiguous, {}));
  }
  CHECK(declares(firmware.inputs()[0], {1, 8, 8, 3}, contiguous, {0, 2, 3, 1}));
  CHECK(declares(firmware.outputs()[0], {1, 8, 8, 4}, contiguous, {0, 3, 1, 2}));
  CHECK_REFUSED(strategy_for(false, true), invalid_argument, "use_nhwc_io: needs use_explicit_layout");

  const network_plan flat =
      planned({input("x", {2, 9}, dtype::f32), q, linear("last", "q", 4), y, returned}, strategy::nhwc_io);
  CHECK((!flat.inputs()[0].absorbed() && !flat.outputs()[0].absorbed()));
}

TEST_CASE("absorption walks only through per-tensor conversions, and decides each boundary alone") {
  const auto absorbed = [](const nodes& graph) {
    const network_plan made = planned(graph, strategy::nhwc_io);
    std::string flags;
    for (const boundary& side : made.inputs()) flags += side.absorbed() ? 'I' : 'i';
    for (const boundary& side : made.outputs()) flags += side.absorbed() ? 'O' : 'o';
    return flags + std::to_string(made.copy_count());
  };
  const node only = conv3("last", "q", 3, 4);
  CHECK(absorbed({x, q.with_channel_scales(), only, y, returned}) == "iO1");
  CHECK(absorbed({x, q, only, y.with_channel_scales(), returned}) == "Io1");
  CHECK(absorbed(wrapped({first, softmax("last", "a", 1)})) == "Io1");
  CHECK(absorbed(wrapped({reshape("r", "q", {1, 3, 4, 16}), conv3("last", "r", 3, 4)})) == "iO1");
  // An input may fan out, but not to a node that needs it planar, nor to nothing.
  CHECK(absorbed(wrapped({first, quantize("q2", "x"), conv3("b", "q2", 3, 4), elementwise("last", {"a", "b"})})) ==
        "IO0");
  CHECK(absorbed(wrapped({only, output("x")})) == "ioO1");
  CHECK(absorbed(wrapped({only, quantize("unused", "x").with_channel_scales()})) == "iO1");
  CHECK(absorbed(wrapped({only, input("unused", {1, 3, 8, 8}, dtype::i8)})) == "iIO0");
  // An output's copy, and each tensor after it, must have one user.
  CHECK(absorbed(wrapped({only, output("y")})) == "Ioo1");
  CHECK(absorbed(wrapped({only, softmax("s", "last"), output("s")})) == "Ioo1");
  CHECK(absorbed(wrapped({first, conv3("last", "a", 4, 4), dequantize("inner", "a"), output("inner")})) == "IOO0");
}

TEST_CASE("the contract converts inputs, restates outputs and refuses the wrong layout") {
  std::vector<float> planar(256);
  std::vector<float> slot(256);
  std::iota(planar.begin(), planar.end(), 0.0F);
  const auto as_modelled = tenlay::make_view<tenlay::nchw>(planar.data(), 1, 3, 8, 8);
  const boundary& in = firmware.inputs()[0];
  CHECK_REFUSED(in.check(as_modelled), layout_mismatch, "has its channels first, but the plan takes them last");
  CHECK_REFUSED(in.check(must(in.restate(as_modelled))), layout_mismatch, "must be contiguous");
  CHECK_REFUSED(in.check(tenlay::make_view<tenlay::nchw>(planar.data(), 1, 8, 8, 2)), shape_mismatch, "axis 3");
  must(tenlay::copy(as_modelled, must(in.model_view(slot.data()))));
  CHECK((slot[0] == 0 && slot[1] == 64 && slot[2] == 128 && slot[3] == 1));
  must(in.check(must(in.declared_view(slot.data()))));
  must(in.check(must(in.model_view(slot.data()))));

  const auto expected = tenlay::make_view<tenlay::nchw>(planar.data(), 1, 4, 8, 8);
  const tenlay::any_const_view restated = must(firmware.outputs()[0].restate(expected));
  CHECK((restated.sizes() == dims{1, 8, 8, 4} && restated.stride(3) == 64));
  CHECK_REFUSED(firmware.outputs()[0].restate(as_modelled), shape_mismatch, "axis 1");
  const network_plan legacy(one_conv, {strategy::legacy});
  CHECK_REFUSED(legacy.outputs()[0].check(expected), layout_mismatch, "channels-last");
}

TEST_CASE("planar data is refused where its sizes are also those of channels-last data") {
  std::vector<std::int8_t> data(128);
  for (const dims& sizes : {dims{2, 4, 4, 4}, dims{2, 4, 4}}) {
    const network_plan made =
        planned({input("x", sizes, dtype::i8), conv("y", "x", 4, {1, 1}), returned}, strategy::nhwc_io);
    const auto planar =
        must(tenlay::any_view::from_dim_order(data.data(), dtype::i8, sizes, tenlay::contiguous_order(sizes.size())));
    const auto undeclared = must(tenlay::any_view::from_strides(data.data(), dtype::i8, sizes, planar.strides()));
    for (const boundary& side : {made.inputs()[0], made.outputs()[0]}) {
      CHECK_REFUSED(side.check(planar), layout_mismatch, "has its channels first");
      CHECK_REFUSED(side.check(undeclared), layout_mismatch, "has its channels first");
      must(side.check(must(side.model_view(data.data()))));
      if (sizes.size() == 4) must(side.check(tenlay::from_physical<tenlay::nhwc>(data.data(), 2, 4, 4, 4)));
    }
  }
}

TEST_CASE("the cut takes a few hundred steps for each node, whatever the graph's shape") {
  constexpr int size = 12000;
  for (const families::family& family : families::all) {
    graph_builder built;
    family.build(built, size);
    tenlay::detail::graph<on_heap> graph;
    must(graph.read(built.nodes().data(), built.nodes().size()));
    // The other two strategies start from the explicit one's cut.
    for (const strategy choice : {strategy::legacy, strategy::explicit_layout}) {
      INFO(family.name << " under " << name_of(choice));
      tenlay::detail::layout_chooser<on_heap> chooser(graph, choice);
      must(chooser.choose());
      CHECK(chooser.cut_steps() / size < 600);
    }
    must(planned(built.nodes(), strategy::nhwc_io).status());
  }
}

TEST_CASE("copy costs whose sum passes int64 still give the fewest copies") {
  // Thousands of branches send their cost to one tensor, the only one that needs a copy.
  graph_builder built;
  const std::string_view shared = built.input();
  while (built.size() < 30000) built.sum(built.conv(shared), shared);
  built.output(shared);
  nodes graph = built.nodes();
  for (node& next : graph) next.copy_cost = std::int64_t{1} << 40;
  CHECK(copies(graph) == 1);
}

TEST_CASE("no choice of layouts copies less than the planner's") {
  random_source random(3);
  for (int trial = 0; trial < 400; ++trial) {
    const priced_graph priced(random, trial % 2 == 0 ? 3 : 1000);
    price best{INT64_MAX, 0};
    for (unsigned choice = 0; choice < 1U << priced.graph.size(); ++choice)
      best = std::min(best, priced.price_of(choice));

    const network_plan made = planned(priced.graph, strategy::explicit_layout);
    price found{0, made.copy_count()};
    for (const step& next : made.steps()) {
      if (next.kind == op::layout_copy) found.first += priced.graph[static_cast<std::size_t>(next.node)].copy_cost;
    }
    REQUIRE(found == best);
  }
}

#include <tenlay/net.hpp>

#include <algorithm>
#include <memory>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/thread_pool.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// A runtime's own layer: the first image of a batch. It counts its copies.
struct first_image {
  static constexpr std::string_view name = "first_image";
  static constexpr int input_count = 1;

  static result<plan::node> node(net::input_list inputs) {
    dims sizes = inputs[0].sizes;
    sizes[0] = 1;
    return plan::custom("", {}, sizes, inputs[0].type, layout_need::planar);
  }
  static status run(const net::call& with) { return copy(*slice(with.input(), 0, 0, 1), with.output()); }

  std::shared_ptr<int> copies;
};

/// Two inputs and three outputs, with a convolution whose results the plain loops give.
struct branching_network {
  branching_network() {
    randomize_values(plain, random);
    plain.rule = rounding::fp32;
    const any_view weights = must(model.keep(must(any_tensor::create(dtype::i8, {10, 9, 3, 3}, {0, 2, 3, 1}))));
    must(copy(test_tensor::of(dense(plain.weight_sizes), plain.weights), weights));
    plain.bias.clear();
    plain.scales = {scale};

    const net::tensor x = must(model.input("x", {2, 9, 30, 31}, dtype::i8));
    const net::tensor offset = must(model.input("x", {10, 1, 1}, dtype::i8));
    const auto scaling = requantization::fp32(view<const float, extents<1>>(&scale));
    const net::tensor y = must(model.add("y", net::conv(weights, no_bias, scaling, plain.params), {x}));
    const net::tensor first = must(model.add("", first_image{copies}, {y}));
    must(model.output(y));
    must(model.output(must(model.add("sum", net::add(add_params{}), {first, offset})), {0, 2, 3, 1}));
    must(model.output(must(model.add("", net::lookup(must(table_of(int8_range{0, 50}))), {offset}))));
  }

  static constexpr float scale = 0.002F;
  random_source random{80};
  conv_case plain{{2, 9, 30, 31}, {10, 9, 3, 3}, {}, {}, {{1, 1}, {1, 1}, {1, 1, 1, 1}}};
  std::shared_ptr<int> copies = std::make_shared<int>();
  net::network model;
};

using own_runner = net::basic_runner<net::conv, net::add, net::lookup>::with<first_image>;

}  // namespace

TEST_CASE("a runner takes a graph with a runtime's own layer, in memory of exactly the queried sizes") {
  const branching_network given;
  const int8s convolved = given.plain.expected();
  const int8s offsets{-128, -9, 0, 1, 2, 3, 4, 50, 51, 127};
  int8s sums;
  for (std::size_t i = 0; i < 9300; ++i)
    sums.push_back(static_cast<std::int8_t>(std::clamp(convolved[i % 10 * 930 + i / 10] + offsets[i % 10], -128, 127)));

  thread_pool threads(2);
  for (const bool in_place : {false, true}) {
    const fenced_bytes kept(
        must(in_place ? own_runner::storage_bytes_in_place(given.model) : own_runner::storage_bytes(given.model)));
    const own_runner runner = must(in_place ? own_runner::create_in_place(given.model, kept.as<storage>())
                                            : own_runner::create(given.model, kept.as<storage>()));
    CHECK(given.copies.use_count() == 3);
    CHECK(runner.kernel_name(2).find("_s8_") != std::string_view::npos);
    for (const plan::strategy strategy : plan::all_strategies) {
      const net::planned_network planned = must(net::plan_network(given.model, runner, {strategy}, threads));
      const fenced_bytes memory(planned.scratch_bytes());
      const auto arena = memory.as<scratch>();
      must(copy(test_tensor::of(dense({2, 9, 30, 31}), given.plain.input), must(planned.input(0, arena))));
      must(copy(test_tensor::of(dense({10, 1, 1}), offsets), must(planned.input(1, arena))));
      must(runner.run(planned, arena, threads));
      const auto output = [&](int index, const shape& sizes) {
        const test_tensor values(dtype::i8, dense(sizes));
        must(copy(must(planned.output(index, arena)), values));
        return values.values<std::int8_t>();
      };
      CHECK((output(0, {2, 10, 30, 31}) == convolved));
      CHECK((output(1, {1, 30, 31, 10}) == sums));
      CHECK(output(2, {10, 1, 1}) == int8s{0, 0, 0, 1, 2, 3, 4, 50, 50, 50});
    }
  }
  CHECK(given.copies.use_count() == 2);
  CHECK(threads.tasks_run() > 0);
}

TEST_CASE("a runner refuses what does not suit it") {
  const branching_network given;
  const branching_network other;
  CHECK_REFUSED(net::runner::create(given.model), unsupported, "does not know the type of this layer (node 3)");
  CHECK_REFUSED(own_runner::create(given.model, storage{}), short_buffer, "storage");

  const own_runner runner = must(own_runner::create(given.model));
  CHECK_REFUSED(net::plan_network(other.model, runner), invalid_argument, "one network");
  const net::planned_network planned = must(net::plan_network(given.model, runner));
  const fenced_bytes memory(planned.scratch_bytes());
  CHECK_REFUSED(runner.run(planned, {memory.data(), memory.size() - 1}), short_buffer, "the arena");
  thread_pool threads(2);
  CHECK_REFUSED(runner.run(planned, memory.as<scratch>(), threads), invalid_argument, "more than were planned for");
  CHECK_REFUSED(runner.run_calls(planned, 0, 99, memory.as<scratch>()), out_of_range, "no such call");
  CHECK_REFUSED(planned.input(2, memory.as<scratch>()), out_of_range, "no such input");

  const test_tensor x(dtype::i8, dense({2, 9, 30, 31}));
  const test_tensor y(dtype::i8, dense({2, 10, 30, 31}));
  const test_tensor offset(dtype::i8, dense({10, 1, 1}));
  CHECK_REFUSED(runner.run(planned, {x, offset}, {y}), invalid_argument, "outputs: wrong count");
  CHECK_REFUSED(runner.run(planned, {x, offset}, {y, y, offset}), shape_mismatch, "outputs: wrong size");
  CHECK(y.untouched());

  // Nothing that failed passes for a value.
  const result<net::network> unread = status(errc::io_error, "");
  const result<net::planned_network> unplanned = net::plan_network(*unread, runner);
  CHECK_REFUSED(own_runner::create(*unread), invalid_argument, "is empty");
  CHECK_REFUSED(runner.run(*unplanned, memory.as<scratch>()), invalid_argument, "did either fail");
  CHECK_REFUSED(own_runner().run(planned, memory.as<scratch>()), invalid_argument, "did either fail");
  CHECK_REFUSED(unplanned->output(0, memory.as<scratch>()), out_of_range, "no such");
  CHECK(unplanned->scratch_bytes() > PTRDIFF_MAX);
}

TEST_CASE("a network checks each node as it is added") {
  net::network model;
  const net::tensor image = must(model.input("", {1, 3, 4, 4}, dtype::i8));
  const net::tensor real = must(model.input("#0", {1, 3, 4, 4}, dtype::f32));
  CHECK((model.nodes()[0].name == "#0" && model.nodes()[1].name == "#0#1"));
  const test_tensor weights(dtype::i8, dense({2, 4, 1, 1}));
  const test_tensor scales = test_tensor::vector(std::vector<float>{-1});
  const net::conv conv(weights, no_bias, requantization::fp32(scales), {});
  CHECK_REFUSED(model.add("", conv, {image}), shape_mismatch, "input: wrong size (axis 1, expected 4, got 3)");
  CHECK_REFUSED(model.add("", net::global_avg_pool(), {real}), dtype_mismatch, "input");
  CHECK_REFUSED(model.add("", net::add(add_params{}), {image}), invalid_argument, "number of inputs");
  CHECK_REFUSED(model.output(*model.reshape("", image, {5})), invalid_argument, "did an earlier call fail");
  CHECK_REFUSED(model.output(image, {0, 1}), rank_mismatch, "caller_axes");
  CHECK_REFUSED(model.constant("", must(permute(weights.view(), {1, 0, 2, 3}))), layout_mismatch, "values");
  CHECK(model.nodes().size() == 2);

  must(model.output(must(model.add("", conv, {must(model.reshape("", image, {1, 4, -1}))}))));
  CHECK_REFUSED(net::runner::create(model), invalid_argument,
                "scales: must be finite and not negative (node 3, channel 0)");
}

TEST_CASE("a pad joins the convolution whose zero point it holds, and what is not needed goes") {
  random_source random(81);
  const test_tensor weights(dtype::i8, dense({2, 2, 3, 3}));
  const test_tensor x(dtype::i8, dense({1, 2, 4, 5}));
  weights.fill_with_noise(random);
  x.fill_with_noise(random);
  const test_tensor scales = test_tensor::vector(std::vector<float>{0.003F});
  net::network model;
  const net::tensor image = must(model.input("image", {1, 2, 4, 5}, dtype::i8));
  must(model.add("unused", net::global_avg_pool(), {image}));
  for (const std::int32_t zero_point : {7, 8}) {
    const net::tensor padded = must(model.add("pad", net::pad{{0, 0, 1, 0}, {0, 0, 2, 1}, 7}, {image}));
    const conv2d_params params{{2, 1}, {1, 1}, {0, 1, 0, 0}, 1, zero_point};
    must(model.output(
        must(model.add("conv", net::conv(weights, no_bias, requantization::fp32(scales), params), {padded}))));
  }
  const auto outputs_of = [&](const net::network& graph, const net::runner& runner) {
    const test_tensor y(dtype::i8, dense({2, 2, 3, 5}));
    const net::planned_network planned = must(net::plan_network(graph, runner));
    must(runner.run(planned, {x}, {must(slice(y.view(), 0, 0, 1)), must(slice(y.view(), 0, 1, 2))}));
    return y.values<std::int8_t>();
  };
  const net::runner earlier = must(net::runner::create(model));
  const int8s expected = outputs_of(model, earlier);

  const net::network simple = must(net::simplified(std::move(model)));
  std::string names;
  for (const plan::node& node : simple.nodes()) names += std::string(node.name) + " ";
  CHECK(names == "image conv  pad#5 conv#6  ");
  CHECK(outputs_of(simple, must(net::runner::create(simple))) == expected);
  CHECK_REFUSED(net::plan_network(simple, earlier), invalid_argument, "one network");
}

TEST_CASE("a table joins the layer before it just when it only clamps what that gives") {
  random_source random(82);
  const test_tensor weights = test_tensor::of(dense({4, 4, 1, 1}), random_int8s(random, 16));
  const test_tensor x = test_tensor::of(dense({1, 4, 9, 9}), random_int8s(random, 324));
  const test_tensor scales = test_tensor::vector(std::vector<float>{0.01F});
  const auto range = [&] {
    const std::int32_t low = random.between(-128, 127);
    return int8_range{low, random.between(low, 127)};
  };
  const auto output_of = [&](const net::network& graph) {
    const test_tensor y(dtype::i8, dense({1, 4, 9, 9}));
    const net::runner runner = must(net::runner::create(graph));
    const net::planned_network planned = must(net::plan_network(graph, runner));
    must(runner.run(planned, {x}, {y}));
    return y.values<std::int8_t>();
  };
  for (int trial = 0; trial < 200; ++trial) {
    conv2d_params params;
    add_params sum;
    params.clamp = sum.clamp = range();
    byte_table table = must(table_of(range()));
    const bool is_clamp = trial % 4 < 2 || params.clamp.high - params.clamp.low < 2;
    if (!is_clamp) table.entries[static_cast<std::uint8_t>(params.clamp.low + 1)] ^= 64U;

    net::network model;
    const net::tensor image = must(model.input("", {1, 4, 9, 9}, dtype::i8));
    const net::conv conv(weights, no_bias, requantization::fp32(scales), params);
    const net::tensor y = must(trial % 2 == 0 ? model.add("", conv, {image})
                                              : model.add("", net::add(sum), {image, must(model.constant("", x))}));
    must(model.output(must(model.add("", net::lookup(table), {y}))));
    const int8s expected = output_of(model);
    const net::network simple = must(net::simplified(std::move(model)));
    REQUIRE((simple.layers()[simple.nodes().size() - 2].as<net::lookup>() == nullptr) == is_clamp);
    REQUIRE(output_of(simple) == expected);
  }
}

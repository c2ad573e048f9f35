#include <tenlay/io/tflite_outline.hpp>
#include <tenlay/plan/delegation.hpp>
#include <tenlay/plan/explicit_transposes.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/made_tflite.hpp"

using namespace tenlay;
using namespace testing;

namespace {

constexpr tensor_spec map({1, 4, 6, 6}, dtype::i8);
constexpr conv_spec same_conv = conv_spec(map, {{4, 4, 3, 3}, dtype::i8}).with_padding(1, 1);
constexpr binary_spec sum{binary_kind::add, map, map};
constexpr unary_spec relu{unary_kind::clamp, map};
constexpr unary_spec squash{activation::tanh, map};
constexpr unary_spec gate{activation::silu, map};
constexpr layer_norm_spec norm{map, 3};

/// Tensor 0 is the input, and each operation writes the next. The last is returned.
plan::outline wired(const std::vector<std::pair<any_spec, std::vector<int>>>& steps) {
  plan::outline made{{map}, {}, {static_cast<int>(steps.size())}};
  for (const auto& [spec, inputs] : steps) {
    const int output = static_cast<int>(made.tensors.size());
    made.tensors.push_back(map);
    made.operations.push_back({"", "", output, spec, inputs, {output}});
  }
  return made;
}

plan::delegation placed_on(const char* target, const plan::outline& model) {
  return must(plan::delegation_of(model, *target_named(target)));
}

std::vector<int> partitions_of(const plan::delegation& placed) {
  std::vector<int> found;
  for (const plan::delegated_operation& next : placed.operations) found.push_back(next.partition);
  return found;
}

plan::outline outline_of(const tflite::model& written) {
  const std::string bytes = written.bytes();
  return must(outline_tflite(bytes.data(), bytes.size()));
}

}  // namespace

TEST_CASE("a model is cut into the fewest partitions that can take turns with the CPU") {
  const plan::outline model = wired({{same_conv, {0}}, {norm, {1}}, {same_conv, {1}}, {sum, {2, 3}}, {{}, {4}}});
  const plan::delegation placed = placed_on("cortex-m", model);
  CHECK(partitions_of(placed) == std::vector{0, -1, 0, 1, -1});
  CHECK((placed.partitions == 2 && placed.crossing_bytes == 4 * std::int64_t{144}));
  CHECK((placed.operations[1].answer->rule() == "cm.op" && !placed.operations[4].answer));
  CHECK(placed_on("xnnpack", model).crossing_bytes == 4 * placed.crossing_bytes);
  CHECK(partitions_of(placed_on("ethos-u55", model)) == std::vector{0, 0, 0, 0, -1});
}

TEST_CASE("a conversion makes no partition of XNNPACK's") {
  const unary_spec to_float{unary_kind::requantize, map, dtype::f32};
  const plan::outline model = wired({{same_conv, {0}}, {norm, {1}}, {to_float, {2}}});
  CHECK((placed_on("xnnpack", model).partitions == 1 && placed_on("cortex-m", model).partitions == 2));
}

TEST_CASE("the Cortex-M backend takes a clamp only as the sole reader of a layer that it takes") {
  const auto takes_second = [](const plan::outline& model) {
    return placed_on("cortex-m", model).operations[1].answer->accepted();
  };
  CHECK(takes_second(wired({{same_conv, {0}}, {relu, {1}}})));
  CHECK(!takes_second(wired({{squash, {0}}, {relu, {1}}})));
  CHECK(!takes_second(wired({{same_conv, {0}}, {relu, {1}}, {sum, {1, 2}}})));
  CHECK(!takes_second(wired({{same_conv.with_variable_weights(), {0}}, {relu, {1}}})));
}

TEST_CASE("a refusal that would stop the toolchain is told from one that leaves an operator to the CPU") {
  const auto stops = [](const char* target, const any_spec& spec) {
    const plan::delegated_operation placed = placed_on(target, wired({{spec, {0}}})).operations[0];
    REQUIRE(!placed.answer->accepted());
    return placed.stops_toolchain;
  };
  const pool_spec ragged = pool_spec(pool_kind::maximum, map, {3, 3}, {2, 2}).with_ceil_mode();
  CHECK((stops("cortex-m:explicit", ragged) && !stops("cortex-m", ragged)));
  CHECK(stops("ethos-u55:executorch", same_conv.with_weight_sum(9'000'000)));
  CHECK(!stops("ethos-u55:executorch", same_conv.with_stride(4, 4)));
  CHECK((stops("xnnpack", same_conv.with_output(dtype::i8, 1e-3F)) && !stops("xnnpack", norm)));
}

TEST_CASE("the transposes of ExecuTorch's explicit layout are counted as it leaves them") {
  const auto count = [](const plan::outline& model) { return must(plan::explicit_layout_transposes(model)); };
  CHECK(count(wired({{same_conv, {0}}, {same_conv, {1}}})) == 2);
  CHECK(count(wired({{same_conv, {0}}, {same_conv, {1}}, {sum, {1, 2}}})) == 4);
  CHECK(count(wired({{same_conv, {0}}, {same_conv, {1}}, {sum, {1, 2}}, {same_conv, {3}}})) == 2);
  const concatenation_spec joined{map, 1};
  CHECK(count(wired({{same_conv, {0}}, {same_conv, {0}}, {joined, {1, 2}}, {same_conv, {3}}})) == 3);
  // A table shields two readers from each other, where a clamp is part of the convolution.
  for (const auto& [between, expected] : {std::pair(gate, 2), std::pair(relu, 5)}) {
    CHECK(
        count(wired(
            {{same_conv, {0}}, {between, {1}}, {same_conv, {2}}, {same_conv, {2}}, {sum, {3, 4}}, {same_conv, {5}}})) ==
        expected);
  }
  CHECK(count(wired({{same_conv, {0}}, {squash, {1}}})) == 2);
  CHECK_REFUSED(plan::explicit_layout_transposes(wired({{squash, {0}}, {same_conv, {1}}})), unsupported, "may fail");
  CHECK_REFUSED(plan::explicit_layout_transposes(wired({{permute_spec{map, {0, 1, 3, 2}}, {0}}})), unsupported,
                "not predicted");
}

TEST_CASE("an outline whose tensors do not add up is refused") {
  const target& any = delegate_targets[0];
  CHECK_REFUSED(plan::delegation_of(wired({{relu, {2}}}), any), invalid_argument, "lacks");
  CHECK_REFUSED(plan::delegation_of(wired({{relu, {-1}}}), any), invalid_argument, "lacks");
  CHECK_REFUSED(plan::explicit_layout_transposes(wired({{relu, {2}}, {relu, {1}}})), invalid_argument,
                "already in use");
}

TEST_CASE("a .tflite file is judged by its own operators, dtypes and scales") {
  tflite::model written = tflite::small_classifier();
  const plan::outline model = outline_of(written);
  const auto& stem = std::get<conv_spec>(model.operations[0].spec);
  CHECK((stem.input.sizes == dims{1, 3, 6, 5} && stem.input.zero_point == -3 && stem.params.stride.width == 2));
  CHECK((stem.weights.scales == granularity::per_channel && stem.weight_sum == 160));
  CHECK(partitions_of(placed_on("ethos-u55:tflite", model)) == std::vector{0, 0, 0, 0, 0, 0});
  // One channel's scale is 0.
  CHECK(placed_on("xnnpack", model).operations[0].answer->rule() == "xnn.requant");

  written.operations[1].code = tflite::sin;
  const plan::delegation placed = placed_on("ethos-u85:tflite", outline_of(written));
  CHECK((partitions_of(placed) == std::vector{0, -1, 1, 1, 1, 1} && placed.crossing_bytes == 72));
  CHECK(placed.operations[1].answer->rule() == "tflite.op");
  CHECK(!placed_on("xnnpack", outline_of(written)).operations[1].answer);
}

TEST_CASE("Vela refuses a file whose reshape changes the scale") {
  tflite::model written{
      {{{1, 4}}, tflite::int32_constant({2}, {2, 2}), {{2, 2}}}, {{tflite::reshape, {0, 1}, 2}}, {0}, {2}};
  CHECK(placed_on("ethos-u55:tflite", outline_of(written)).partitions == 1);
  written.tensors[2].scales = {2};
  CHECK(placed_on("ethos-u55:tflite", outline_of(written)).operations[0].stops_toolchain);
}

TEST_CASE("Vela takes the two moves round a convolution as its dilation") {
  using tflite::int32_constant;
  tflite::model written{{{{1, 4, 4, 1}},
                         int32_constant({2}, {2, 2}),
                         int32_constant({2, 2}, {0, 0, 0, 0}),
                         {{4, 2, 2, 1}},
                         {{1, 2, 2, 1}, {1}, {0}, {1, 2, 3, 4}},
                         {{4, 1, 1, 1}},
                         {{1, 2, 2, 1}}},
                        {{tflite::space_to_batch, {0, 1, 2}, 3},
                         {tflite::conv, {3, 4, -1}, 5, 1, {tflite::valid, 1, 1, tflite::no_activation}},
                         {tflite::batch_to_space, {5, 1, 2}, 6}},
                        {0},
                        {6}};
  CHECK(partitions_of(placed_on("ethos-u55:tflite", outline_of(written))) == std::vector{0, 0, 0});
  written.operations.pop_back();
  written.outputs = {5};
  CHECK(partitions_of(placed_on("ethos-u55:tflite", outline_of(written))) == std::vector{-1, 0});
}

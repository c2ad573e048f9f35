#include <tenlay/io.hpp>
#include <tenlay/io/tflite.hpp>

#include <cmath>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/made_tflite.hpp"
#include "tests/support/temp_folder.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// The first output, row-major. It is the same under every strategy, from bytes at an odd address.
template <class T = std::int8_t, class In = std::int8_t>
std::vector<T> output_of(const tflite::model& written, const std::vector<In>& input, const tflite_options& how = {}) {
  const std::string bytes = " " + written.bytes();
  const net::network model = must(read_tflite(bytes.data() + 1, bytes.size() - 1, how));
  const net::runner runner = must(net::runner::create(model));
  const auto sizes_of = [&](std::int64_t index) { return written.tensors[static_cast<std::size_t>(index)].sizes; };
  std::vector<T> first;
  for (const plan::strategy strategy : plan::all_strategies) {
    const net::planned_network planned = must(net::plan_network(model, runner, {strategy}));
    const test_tensor y(dtype_of<T>, dense(sizes_of(written.outputs[0])));
    must(runner.run(planned, {test_tensor::of(dense(sizes_of(written.inputs[0])), input)}, {y}));
    if (first.empty()) first = y.values<T>();
    CHECK(y.values<T>() == first);
  }
  return first;
}

status outcome_of(const std::string& bytes) { return read_tflite(bytes.data(), bytes.size()).status(); }

int8s as_stored(const int8s& planar, const shape& sizes) {
  return stored_values<std::int8_t>(test_tensor::of(dense(sizes, {0, 2, 3, 1}), planar));
}

/// How many layers of these types are left after the passes.
template <class... Layers>
int count_in(const tflite::model& written) {
  const std::string bytes = written.bytes();
  const net::network model = must(read_tflite(bytes.data(), bytes.size()));
  int count = 0;
  for (const net::layer& layer : model.layers()) count += ((layer.as<Layers>() != nullptr ? 1 : 0) + ...);
  return count;
}

}  // namespace

TEST_CASE("a .tflite convolution has its padding, strides, dilation and groups") {
  random_source random(70);
  for (int trial = 0; trial < 40; ++trial) {
    const bool depthwise = random.one_in(2);
    const std::int64_t groups = random.between(1, 3);
    const shape in{1, depthwise ? groups : 2 * groups, random.between(7, 12), random.between(7, 12)};
    conv_case plain{in, {2 * groups, in[1] / groups, random.between(1, 3), random.between(1, 3)}, {}, {}};
    const size2d stride{random.between(1, 3), random.between(1, 3)};
    const size2d dilation{random.between(1, 2), random.between(1, 2)};
    const auto needed = [&](std::size_t axis, index_t step, index_t gap) {
      const std::int64_t outputs = (in[axis] + step - 1) / step;
      return std::max<index_t>((outputs - 1) * step + (plain.weight_sizes[axis] - 1) * gap + 1 - in[axis], 0);
    };
    const bool same = random.one_in(2);
    const index_t rows = same ? needed(2, stride.height, dilation.height) : 0;
    const index_t columns = same ? needed(3, stride.width, dilation.width) : 0;
    plain.params = {stride, dilation, {rows / 2, columns / 2, (rows + 1) / 2, (columns + 1) / 2}, groups};
    randomize_values(plain, random);
    // ReLU6 at a scale of 1/16, and a factor of 2^-8.
    plain.params.output_zero_point = -20;
    plain.params.clamp = {-20, 76};
    plain.rule = rounding::double_rounding;
    plain.multipliers = {1 << 30};
    plain.shifts = {-7};
    plain.bias.assign(static_cast<std::size_t>(2 * groups), 5000);

    const shape& w = plain.weight_sizes;
    const shape out = plain.output_sizes();
    const int8s weights = depthwise ? as_stored(plain.weights, {1, w[0], w[2], w[3]}) : as_stored(plain.weights, w);
    tflite::integers options{same ? tflite::same : tflite::valid,
                             stride.width,
                             stride.height,
                             tflite::relu_6,
                             dilation.width,
                             dilation.height};
    if (depthwise) options.insert(options.begin() + 3, 2);
    const tflite::model written{
        {{{1, in[2], in[3], in[1]}, {0.5F}, {plain.params.input_zero_point}},
         {depthwise ? shape{1, w[2], w[3], w[0]} : shape{w[0], w[2], w[3], w[1]},
          {0x1p-11F},
          {0},
          {weights.begin(), weights.end()}},
         tflite::int32_constant({w[0]}, {plain.bias.begin(), plain.bias.end()}),
         {{1, out[2], out[3], out[1]}, {0.0625F}, {-20}}},
        {{depthwise ? tflite::depthwise : tflite::conv, {0, 1, 2}, 3, depthwise ? 2 : 1, options}},
        {0},
        {3}};
    CHECK(output_of(written, as_stored(plain.input, in)) == as_stored(plain.expected(), out));
  }
}

TEST_CASE("a .tflite linear layer flattens its input and rounds twice, and bounds round away from zero") {
  tflite::model written{{{{1, 1, 3, 1}}, {{1, 1}, {0.25F}, {0}, {1}}, {{3, 1}}},
                        {{tflite::fully_connected, {0, 1, -1}, 2, 8, {tflite::no_activation}}},
                        {0},
                        {2}};
  CHECK(output_of(written, {5, -6, 10}) == int8s{2, -2, 3});
  written.tensors[2].scales = {2};
  written.operations[0].options = {tflite::relu_1};
  CHECK(output_of(written, {100, -100, 0}) == int8s{1, -1, 0});
}

TEST_CASE("a .tflite file's axes keep their meaning through pads, pools, broadcasts, joins and transposes") {
  const tflite::model written{{{{1, 1, 2, 2}, {1}, {1}},
                               tflite::int32_constant({4, 2}, {0, 0, 1, 0, 0, 1, 0, 0}),
                               {{1, 2, 3, 2}, {1}, {1}},
                               {{1, 1, 2, 2}, {1}, {1}},
                               {{2}, {1}, {0}, {10, 20}},
                               {{1, 1, 2, 2}, {1}, {1}},
                               {{1, 1, 2, 4}, {1}, {1}},
                               tflite::int32_constant({4}, {0, 3, 1, 2}),
                               {{1, 4, 1, 2}, {1}, {1}},
                               {{1, 4, 1, 2}, {}, {}, {}, tflite::f32}},
                              {{tflite::pad, {0, 1}, 2},
                               {tflite::max_pool, {2}, 3, 5, {tflite::valid, 1, 1, 2, 2, tflite::no_activation}},
                               {tflite::add, {4, 3}, 5, 11, {tflite::no_activation}},
                               {tflite::concatenation, {5, 0}, 6, 10, {-1}},
                               {tflite::transpose, {6, 7}, 8},
                               {tflite::dequantize, {8}, 9}},
                              {0},
                              {9}};
  CHECK(output_of<float>(written, {5, -7, 3, -9}) == std::vector<float>{14, 12, 20, 20, 4, 2, -8, -10});
}

TEST_CASE("a .tflite tensor has the scale that it declares, even after a reshape") {
  const tflite::model written{{{{2}}, {{1, 2}, {0.5F}, {1}}, {{1, 2}, {}, {}, {}, tflite::f32}},
                              {{tflite::reshape, {0}, 1}, {tflite::dequantize, {1}, 2}},
                              {0},
                              {2}};
  CHECK(output_of<float>(written, {5, -1}) == std::vector<float>{2, -1});
}

TEST_CASE("a .tflite product broadcasts over channels") {
  const tflite::model written{{{{1, 1, 2, 2}, {0.5F}, {1}}, {{2}, {0.5F}, {0}, {1, -2}}, {{1, 1, 2, 2}, {1}, {3}}},
                              {{tflite::mul, {0, 1}, 2, 21, {tflite::no_activation}}},
                              {0},
                              {2}};
  CHECK(output_of(written, {6, 4, 11, -9}) == int8s{5, 1, 6, 8});
}

TEST_CASE("LiteRT's linear layer rounds once") {
  const tflite::model written{{{{3, 1}}, {{1, 1}, {0.25F}, {0}, {1}}, {{3, 1}}},
                              {{tflite::fully_connected, {0, 1, -1}, 2, 8, {tflite::no_activation}}},
                              {0},
                              {2}};
  CHECK(output_of(written, {5, -6, 10}, {tflite_runtime::litert}) == int8s{1, -2, 3});
}

TEST_CASE("a uint8 convolution takes off the zero points of its input and its weights") {
  const tflite::model written{{{{1, 1, 2, 2}, {1}, {100}, {}, tflite::u8},
                               {{1, 1, 1, 2}, {1}, {130}, {0, 255}, tflite::u8},
                               {{1, 1, 2, 1}, {5}, {200}, {}, tflite::u8}},
                              {{tflite::conv, {0, 1, -1}, 2, 1, {tflite::valid, 1, 1, tflite::no_activation}}},
                              {0},
                              {2}};
  using bytes = std::vector<std::uint8_t>;
  CHECK(output_of<std::uint8_t>(written, bytes{101, 102, 103, 100}) == bytes{224, 122});
}

TEST_CASE("a converter's arithmetic on sizes becomes a constant") {
  const tflite::model written{{{{2, 1, 3}},
                               tflite::int32_constant({3}, {}),
                               tflite::int32_constant({1}, {0}),
                               tflite::int32_constant({1}, {1}),
                               tflite::int32_constant({}, {}),
                               tflite::int32_constant({}, {-1}),
                               tflite::int32_constant({2}, {}),
                               {{2, 3}},
                               tflite::int32_constant({2}, {})},
                              {{tflite::shape, {0}, 1},
                               {tflite::strided_slice, {1, 2, 3, 3}, 4, 32, {0, 0, 0, 0, 1}},
                               {tflite::pack, {4, 5}, 6, 59, {2, 0}},
                               {tflite::reshape, {0, 6}, 7},
                               {tflite::arg_max, {7, 3}, 8, 40}},
                              {0},
                              {8}};
  CHECK(output_of<std::int32_t>(written, {1, 7, 7, 9, 8, -3}) == std::vector<std::int32_t>{1, 0});
}

TEST_CASE("a convolution between moves to and from the batch is one dilated convolution") {
  const tflite::model written{{{{1, 1, 4, 1}},
                               tflite::int32_constant({2}, {1, 2}),
                               tflite::int32_constant({2, 2}, {0, 0, 2, 2}),
                               {{2, 1, 4, 1}},
                               {{1, 1, 3, 1}, {1}, {0}, {1, 2, 10}},
                               {{2, 1, 2, 1}},
                               tflite::int32_constant({2, 2}, {0, 0, 0, 0}),
                               {{1, 1, 4, 1}}},
                              {{tflite::space_to_batch, {0, 1, 2}, 3},
                               {tflite::conv, {3, 4, -1}, 5, 1, {tflite::valid, 1, 1, tflite::no_activation}},
                               {tflite::batch_to_space, {5, 1, 6}, 7}},
                              {0},
                              {7}};
  CHECK(output_of(written, {1, 2, 3, 4}) == int8s{32, 44, 7, 10});
  CHECK(count_in<net::rearrange, net::pad>(written) == 0);
}

TEST_CASE("a swish is one table, and a mean, a resize and a tile keep the file's axes") {
  const tflite::model written{{{{1, 1, 2, 2}},
                               {{1, 1, 2, 2}, {1.0F / 256}, {-128}},
                               {{1, 1, 2, 2}},
                               tflite::int32_constant({2}, {1, 4}),
                               {{1, 1, 4, 2}},
                               tflite::int32_constant({1}, {3}),
                               {{1, 1, 4}, {0.5F}},
                               tflite::int32_constant({3}, {1, 1, 2}),
                               {{1, 1, 8}, {0.5F}}},
                              {{tflite::logistic, {0}, 1},
                               {tflite::mul, {0, 1}, 2, 21, {tflite::no_activation}},
                               {tflite::resize_nearest, {2, 3}, 4, 74},
                               {tflite::mean, {4, 5}, 6, 27},
                               {tflite::tile, {6, 7}, 8}},
                              {0},
                              {8}};
  CHECK(output_of(written, {20, -20, 10, 31}) == int8s{20, 20, 41, 41, 20, 20, 41, 41});
  CHECK((count_in<net::lookup>(written) == 1 && count_in<net::mul>(written) == 0));
}

TEST_CASE("an operator that is kept as opaque is planned, and refuses to run") {
  tflite::model written = tflite::small_classifier();
  written.operations[3].code = tflite::sin;
  const std::string bytes = written.bytes();
  const net::network model = must(read_tflite(bytes.data(), bytes.size(), {tflite_runtime::micro, true}));
  const net::runner runner = must(net::runner::create(model));
  const net::planned_network planned = must(net::plan_network(model, runner));
  const fenced_bytes memory(planned.scratch_bytes());
  CHECK_REFUSED(runner.run(planned, memory.as<scratch>()), unsupported, "not supported");
}

TEST_CASE("each refusal of a .tflite file names the node and the cause") {
  const auto changed = [](auto change) {
    tflite::model written = tflite::small_classifier();
    change(written);
    return outcome_of(written.bytes());
  };
  using model = tflite::model&;
  must(changed([](model /*m*/) {}));
  CHECK_REFUSED(changed([](model m) { m.operations[3].code = tflite::sin; }), unsupported,
                "SIN: this operator is not supported (node 3)");
  CHECK_REFUSED(changed([](model m) { m.operations[0] = {tflite::custom, {0}, 3, 0, {}, "ethos-u"}; }), unsupported,
                "Vela has compiled");
  CHECK_REFUSED(changed([](model m) { m.tensors[1].zero_points[3] = 1; }), unsupported,
                "CONV_2D: its weights' zero points differ (node 0, channel 3)");
  CHECK_REFUSED(changed([](model m) { m.tensors[1].scales[1] = std::nanf(""); }), invalid_argument,
                "(node 0, channel 1)");
  CHECK_REFUSED(changed([](model m) { m.tensors[1].scale_axis = 3; }), bad_format,
                "one for each output channel (node 0");
  CHECK_REFUSED(changed([](model m) { m.tensors[4].values.pop_back(); }), bad_format,
                "do not suit its sizes (node 1, expected 36, got 35)");
  CHECK_REFUSED(changed([](model m) { m.tensors[7].sizes[1] = 3; }), shape_mismatch,
                "what the file declares: wrong size (node 3, axis 1");
  CHECK_REFUSED(changed([](model m) { m.tensors[6].scales = {0}; }), invalid_argument,
                "a tensor's scale: must be at least");
  CHECK_REFUSED(changed([](model m) { m.tensors[0].type = tflite::i32; }), dtype_mismatch,
                "CONV_2D: it is not supported on this dtype (node 0, got i32)");
  CHECK_REFUSED(changed([](model m) { m.tensors[0].type = tflite::u8; }), invalid_argument,
                "zero point: must be from 0 to 255");
  CHECK_REFUSED(changed([](model m) { m.operations[0].options[1] = 0; }), invalid_argument,
                "stride: must be at least 1 (node 0");
  CHECK_REFUSED(changed([](model m) { m.operations[2].inputs[1] = 7; }), bad_format,
                "no earlier operator makes (node 2)");
  CHECK_REFUSED(changed([](model m) { m.operations[2].inputs[1] = 11; }), bad_format, "does not exist (node 2)");
  CHECK_REFUSED(changed([](model m) { m.operations[2].output = 5; }), bad_format, "also made elsewhere (node 2)");
  CHECK_REFUSED(changed([](model m) { m.operations[2].options_type = 1; }), bad_format,
                "the options of another operator");
  CHECK_REFUSED(changed([](model m) { m.outputs.clear(); }), bad_format, "no output");

  const temp_folder folder;
  CHECK_REFUSED(read_tflite(folder.write("text", "tenlay network 1").c_str()), bad_format, "no TensorFlow Lite model");
  CHECK_REFUSED(read_tflite(folder.write("empty", "").c_str()), bad_format, "empty");
  CHECK_REFUSED(read_tflite((folder.path() + "/none").c_str()), io_error, "no such file");
}

TEST_CASE("a .tflite file that is cut short is refused") {
  const std::string whole = tflite::small_classifier().bytes();
  // Its end holds only options that are not read.
  for (std::size_t size = 0; size < whole.size() - 56; size += 3) REQUIRE(!outcome_of(whole.substr(0, size)).ok());
}

TEST_CASE("a float .tflite model takes weights in f32, f16 and int8") {
  using tflite::floats_of;
  const tflite::tensor forms[] = {floats_of({2, 1, 1, 2}, {1, -2, 0.5F, 4}),
                                  {{2, 1, 1, 2}, {}, {}, {0x3C00, 0xC000, 0x3800, 0x4400}, tflite::f16},
                                  {{2, 1, 1, 2}, {1, 0.5F}, {0, 0}, {1, -2, 1, 8}}};
  for (const tflite::tensor& weights : forms) {
    for (const bool is_dequantized : {false, true}) {
      // relu6(conv(x) + x), then a mean of each channel's two pixels.
      tflite::model written{
          {floats_of({1, 1, 2, 2}), weights, floats_of({2}, {10, 0}), floats_of({1, 1, 2, 2}), floats_of({1, 1, 2, 2}),
           tflite::int32_constant({1}, {2}), floats_of({1, 1, 2}), floats_of({2, 1, 1, 2})},
          {{tflite::conv, {0, is_dequantized ? 7 : 1, 2}, 3, 1, {tflite::valid, 1, 1, tflite::no_activation}},
           {tflite::add, {3, 0}, 4, 11, {tflite::relu_6}},
           {tflite::mean, {4, 5}, 6, 27}},
          {0},
          {6}};
      if (is_dequantized) written.operations.insert(written.operations.begin(), {tflite::dequantize, {1}, 7});
      CHECK(output_of<float, float>(written, {1, 4, -2, -1}) == floats{5, 3});
      CHECK(count_in<net::add_f32, net::dequantize>(written) == 0);
    }
  }
}

TEST_CASE("a float .tflite model refuses weights that make no sense") {
  using tflite::floats_of;
  const auto with_weights = [](const tflite::tensor& weights) {
    return outcome_of(tflite::model{
        {floats_of({1, 2}), weights, floats_of({1, 3})},
        {{tflite::fully_connected, {0, 1}, 2, 8}},
        {0},
        {2}}.bytes());
  };
  CHECK(with_weights(floats_of({3, 2}, {1, 2, 3, 4, 5, 6})).ok());
  CHECK_REFUSED(with_weights(floats_of({3, 2})), unsupported, "are not constants");
  CHECK_REFUSED(with_weights(floats_of({6}, {1, 2, 3, 4, 5, 6})), rank_mismatch, "weights");
  CHECK_REFUSED(with_weights({{3, 2}, {1, 1}, {0, 0}, {1, 2, 3, 4, 5, 6}}), bad_format,
                "one for each position along an axis");
  CHECK_REFUSED(with_weights({{3, 2}, {}, {}, {1, 2, 3, 4, 5, 6}}), bad_format, "its weights need one scale");
}

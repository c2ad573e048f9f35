#include <tenlay/io.hpp>
#include <tenlay/io/tflite.hpp>

#include <algorithm>

#include "tests/support/expect.hpp"
#include "tests/support/fenced.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

net::network published(const std::string& name) {
  return must(read_tflite((vector_path("models") + "/" + name + "/model.tflite").c_str()));
}

void check_published(const std::string& name, const net::network& model) {
  INFO(name);
  const net::runner runner = must(net::runner::create(model));
  int turn = 0;
  for (const plan::strategy strategy : plan::all_strategies) {
    const net::planned_network planned = must(net::plan_network(model, runner, {strategy}));
    const fenced_bytes memory(planned.scratch_bytes());
    const std::string sample = vector_path("models") + "/" + name + "/" + std::to_string(turn++ % 2);
    must(copy(must(read_npy((sample + "/inputs/0.npy").c_str())), must(planned.input(0, memory.as<scratch>()))));
    must(runner.run(planned, memory.as<scratch>()));
    for (int i = 0; i < planned.details().outputs().size(); ++i) {
      const any_tensor expected = must(read_npy((sample + "/expected/" + std::to_string(i) + ".npy").c_str()));
      const bool is_float = name.find("_f32") != std::string::npos;
      const auto* const values = static_cast<const float*>(expected.view().data());
      const double most =
          is_float ? 1e-4 * static_cast<double>(*std::max_element(values, values + expected.view().element_count()))
                   : 0;
      tolerance allowed{0, 0};
      allowed.atol = most;
      CHECK(must(verify(must(planned.output(i, memory.as<scratch>())), expected, allowed)).matches());
    }
  }
}

}  // namespace

TEST_CASE("small published models match TensorFlow Lite Micro, under every strategy and on every tier") {
  for (const char* const name : {"keyword_spotting", "visual_wake_words", "resnet8", "anomaly_detection",
                                 "streaming_wakeword", "person_detect", "micro_speech", "ssd_slim", "keras_digits",
                                 "keras_excite", "keras_gestures", "keras_dilated_near", "keras_unet_near"}) {
    const net::network model = published(name);
    for_each_tier(family::conv, [&](const tier& /*current*/) { check_published(name, model); });
  }
}

TEST_CASE("published float models match TensorFlow Lite Micro, under every strategy and on every tier") {
  for (const char* const name : {"resnet8_f32", "visual_wake_words_f32"}) {
    const net::network model = published(name);
    for_each_tier(family::float_conv, [&](const tier& /*current*/) { check_published(name, model); });
  }
}

#ifndef TENLAY_CROSS_TESTS
TEST_CASE("large published models match their interpreters, under every strategy") {
  for (const char* const name : {"detection", "yamnet", "mobilenet_v1_reshaping", "mobilenet_v1_u8", "mobilenet_v2",
                                 "mobilenet_v2_nchw", "deeplab_u8"})
    check_published(name, published(name));
}
#endif

// Counts the instructions of layers whose constants are odd, beside the same layers with usual ones.
#include <tenlay/ops/conv2d_s8.hpp>

#include "examples/cortex_m/board.hpp"

namespace {

using namespace tenlay;

constexpr index_t channels = 32;
constexpr index_t side = 12;

std::int8_t weights[channels * channels];
std::int8_t input[channels * side * side];
std::int8_t output[channels * side * side];
std::int32_t biases[channels];
std::byte memory[4096];

/// @param odd How many of the channels have this bias. @return 0 if the layer is refused.
[[gnu::noinline]] std::int32_t instructions(bool depthwise, index_t odd, std::int32_t bias) {
  for (index_t c = 0; c < channels; ++c) biases[c] = c < odd ? bias : 100;
  for (index_t i = 0; i < channels * channels; ++i) weights[i] = static_cast<std::int8_t>(i % 100);
  static const std::int32_t factor[] = {1431655765, -24};
  const auto one = [](const std::int32_t& value) { return make_view<contiguous<1>>(&value, 1); };
  conv2d_params params;
  if (depthwise) params = {{1, 1}, {1, 1}, {1, 1, 1, 1}, channels};
  const auto conv = conv2d_s8::create_in_place(
      depthwise ? make_view<ohwi>(weights, channels, 1, 3, 3) : make_view<ohwi>(weights, channels, channels, 1, 1),
      make_view<contiguous<1>>(biases, channels), requantization::double_rounding(one(factor[0]), one(factor[1])),
      params);
  const std::uint64_t start = board::ticks();
  const status ran = conv->run(make_view<nhwc>(input, 1, channels, side, side),
                               make_view<nhwc>(output, 1, channels, side, side), scratch{memory, sizeof(memory)});
  return ran.ok() ? board::instructions_since(start) : 0;
}

}  // namespace

int main() {
  struct variation {
    const char* name;
    index_t odd;
    std::int32_t bias;
  };
  constexpr variation variations[] = {{"one large", 1, 1 << 30},
                                      {"all large", channels, 1 << 30},
                                      {"one extreme", 1, INT32_MAX},
                                      {"all extreme", channels, INT32_MAX}};
  for (const bool depthwise : {false, true}) {
    const std::int32_t usual = instructions(depthwise, 0, 0);
    if (usual == 0) return 1;
    for (const variation& next : variations) {
      for (const char* const text : {depthwise ? "depthwise, " : "dense, ", next.name, ": "}) board::print(text);
      board::print(100 * instructions(depthwise, next.odd, next.bias) / usual);
      board::print("\n");
    }
  }
}

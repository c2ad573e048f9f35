// A camera frame goes through a free permute, a transpose, an int8 convolution and a bf16 linear layer.
// Each step is timed, and checked against a plain loop.
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "support/command_line.hpp"
#include "support/must.hpp"
#include "support/stopwatch.hpp"

namespace {

using support::must;
using tenlay::bf16;
using tenlay::extents;
using tenlay::index_t;
using tenlay::view;

constexpr index_t side = 224;  // Of the frame. The convolution halves it.
constexpr index_t half = side / 2;
constexpr index_t filters = 32;
constexpr index_t outputs = 64;

using frame_view = view<std::int8_t, extents<1, 3, side, side>, tenlay::nhwc>;
using planar_view = view<std::int8_t, extents<1, 3, side, side>, tenlay::nchw>;
using feature_view = view<std::int8_t, extents<1, filters, half, half>, tenlay::nhwc>;

/// The elements of a view whose sizes are static.
template <class View>
struct owned {
  std::vector<typename View::value_type> values = decltype(values)(static_cast<std::size_t>(View().element_count()));
  View at{values.data()};
};

template <class T>
void fill(std::vector<T>& values, float range, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-range, range);
  for (T& value : values) value = static_cast<T>(uniform(random));
}

bool report(const char* step, std::string_view kernel, double seconds, double work, const char* unit, bool right) {
  std::printf("%-26s %-24s %8.1f us %7.1f %-8s %s\n", step, std::string(kernel).c_str(), seconds * 1e6,
              work / seconds / 1e9, unit, right ? "matches a plain loop" : "DIFFERS from a plain loop");
  return right;
}

bool to_planar(frame_view frame, planar_view planar) {
  const double seconds = support::best_seconds([&] { must(tenlay::copy(frame, planar)); });
  bool right = true;
  for (index_t i = 0; i < 3 * side * side; ++i)
    right = right && planar.data()[i % 3 * side * side + i / 3] == frame.data()[i];
  return report("copy to planar", must(tenlay::copy_plan::create(frame, planar)).kernel_name(), seconds,
                3 * side * side, "GB/s", right);
}

bool convolve(planar_view planar, feature_view features) {
  owned<view<std::int8_t, extents<filters, 3, 3, 3>, tenlay::ohwi>> weights;
  fill(weights.values, 127, 2);
  const float scale = 0.002F;
  tenlay::conv2d_params params;
  params.stride = {2, 2};
  params.padding = {0, 0, 1, 1};
  const auto scaling = tenlay::requantization::fp32(view<const float, extents<1>>(&scale));
  const auto conv = must(tenlay::conv2d_s8::create(weights.at, tenlay::no_bias, scaling, params));

  // The input is planar and the output channels-last. The operator reads that from the views.
  const double seconds = support::best_seconds([&] { must(conv.run(planar, features)); });

  bool right = true;
  for (index_t i = 0; i < features.element_count(); ++i) {
    const index_t filter = i % filters;
    const index_t x = i / filters % half;
    const index_t y = i / filters / half;
    int sum = 0;
    for (index_t tap = 0; tap < 27; ++tap) {
      const index_t row = 2 * y + tap / 3 % 3;
      const index_t column = 2 * x + tap % 3;
      if (row < side && column < side)
        sum += planar(0, tap / 9, row, column) * weights.at(filter, tap / 9, tap / 3 % 3, tap % 3);
    }
    const float expected = std::clamp(std::nearbyint(static_cast<float>(sum) * scale), -128.0F, 127.0F);
    right = right && features(0, filter, y, x) == static_cast<int>(expected);
  }
  return report("int8 3x3 convolution", conv.kernel_name(), seconds, filters * half * half * 27 * 2, "GOP/s", right);
}

/// Each row of the feature map is one token.
bool project(feature_view features) {
  constexpr index_t depth = half * filters;
  owned<view<bf16, extents<half, depth>>> x;
  owned<view<bf16, extents<outputs, depth>>> weights;
  owned<view<float, extents<outputs>>> bias;
  owned<view<float, extents<half, outputs>>> y;
  std::transform(features.data(), features.data() + features.element_count(), x.values.begin(),
                 [](std::int8_t value) { return bf16(static_cast<float>(value) / 128); });
  fill(weights.values, 1, 3);
  fill(bias.values, 1, 4);
  const auto linear = must(tenlay::linear_bf16::create(weights.at, bias.at));
  const double seconds = support::best_seconds([&] { must(linear.run(x.at, y.at)); });

  bool right = true;
  for (index_t i = 0; i < half * outputs; ++i) {
    auto sum = static_cast<double>(bias.at(i % outputs));
    for (index_t k = 0; k < depth; ++k) {
      sum += static_cast<double>(static_cast<float>(x.at(i / outputs, k)) *
                                 static_cast<float>(weights.at(i % outputs, k)));
    }
    right = right && std::abs(static_cast<double>(y.at(i / outputs, i % outputs)) - sum) < 1e-3;
  }
  return report("bf16 linear layer", linear.kernel_name(), seconds, 2 * half * depth * outputs, "GFLOP/s", right);
}

int tour() {
  // A camera gives N,H,W,C. Permuting that to N,C,H,W sizes changes the type and moves nothing.
  owned<view<std::int8_t, extents<1, side, side, 3>>> camera;
  fill(camera.values, 127, 1);
  const frame_view frame = tenlay::permute<0, 3, 1, 2>(camera.at);
  std::printf("A 1x%tdx%tdx3 frame viewed as N,C,H,W: %s, channel stride %td\n\n", side, side,
              frame.data() == camera.at.data() ? "the same bytes" : "A COPY", frame.stride(1));

  owned<planar_view> planar;
  owned<feature_view> features;
  bool right = to_planar(frame, planar.at);
  right = convolve(planar.at, features.at) && right;
  right = project(features.at) && right;

  // Worked out while compiling; it could as well be in a static_assert.
  constexpr tenlay::verdict flatten = tenlay::ethos_u55::check_view(
      {1, filters, half, half}, {1, filters * half * half}, tenlay::dtype::i8, tenlay::ethos_u55::rules::element_count);
  std::printf("\nFlattening the features on Ethos-U55, by ExecuTorch's element-count rule:\n%s\n",
              tenlay::to_string(flatten).c_str());
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("tour", [&] {
    const char* const purpose = "Takes a camera frame through a transpose, a convolution and a linear layer.";
    return support::parse_no_arguments("tour", purpose, {argv + 1, argv + argc}) ? tour() : 0;
  });
}

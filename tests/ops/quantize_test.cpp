// Quantizing, dequantizing and normalizing camera frames, on every kernel.
#include <tenlay/layout.hpp>
#include <tenlay/ops/camera.hpp>
#include <tenlay/ops/quantize.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

template <class T>
T rounded_and_clamped(float value, int zero_point) {
  const float sum = std::nearbyint(value) + static_cast<float>(zero_point);
  return static_cast<T>(std::clamp<float>(sum, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class Stored>
void check_round_trip(random_source& random) {
  const int channels = random.pick({1, 3, 4, random.between(1, 70), random.between(380, 800)});
  const int side = channels > 100 ? 5 : 50;
  const shape sizes{random.between(1, 2), channels, random.between(1, side), random.between(1, side)};
  const int axis = random.pick({-1, 1, 1, 1, 0, 3});  // -1 for per tensor.
  const auto inner = static_cast<std::size_t>(axis < 0 ? 1 : dense(sizes).strides[static_cast<std::size_t>(axis)]);
  floats scales(axis < 0 ? 1 : static_cast<std::size_t>(sizes[static_cast<std::size_t>(axis)]));
  std::vector<std::int32_t> zero_points;
  for (float& scale : scales) {
    scale = random.one_in(3) ? 0.5F : static_cast<float>(random.between(1, 9999)) / 7001;
    zero_points.push_back(random.between(std::numeric_limits<Stored>::min(), std::numeric_limits<Stored>::max()));
  }

  floats reals(count_of(sizes));
  std::vector<Stored> stored;
  floats restored;
  for (std::size_t i = 0; i < reals.size(); ++i) {
    const std::size_t c = i / inner % scales.size();
    reals[i] = static_cast<float>(random.between(-600, 600)) / 2 * scales[c];  // At or near a tie, half of the time.
    stored.push_back(rounded_and_clamped<Stored>(reals[i] * (1 / scales[c]), zero_points[c]));
    restored.push_back(static_cast<float>(stored.back() - zero_points[c]) * scales[c]);
  }

  const test_tensor scale_view =
      test_tensor::of(random_layout(random, {static_cast<std::int64_t>(scales.size())}), scales);
  const test_tensor zero_view = test_tensor::vector(zero_points);
  const quantization scheme = axis < 0 ? quantization::per_tensor(scales[0], zero_points[0])
                                       : quantization::per_channel(axis, scale_view, zero_view);
  const test_tensor x = test_tensor::of(likely_image_layout(random, sizes), reals);
  for_each_tier(family::convert, [&](const tier& /*current*/) {
    const test_tensor q(dtype_of<Stored>, likely_image_layout(random, sizes));
    const test_tensor y(dtype::f32, likely_image_layout(random, sizes));
    INFO("axis " << axis << ": " << x.view() << " to " << q.view() << " to " << y.view());
    must(quantize(x, scheme, q));
    must(dequantize(q, scheme, y));
    REQUIRE(
        (q.values<Stored>() == stored && y.values<float>() == restored && q.gaps_untouched() && y.gaps_untouched()));
  });
}

/// Repeats the values, so that they reach the vector path too.
void check_quantized(const floats& values, const quantization& scheme, const int8s& expected) {
  floats many;
  int8s all_expected;
  for (int i = 0; i < 30; ++i) {
    many.insert(many.end(), values.begin(), values.end());
    all_expected.insert(all_expected.end(), expected.begin(), expected.end());
  }
  for_each_tier(family::convert, [&](const tier& /*current*/) {
    const test_tensor q(dtype::i8, dense({static_cast<std::int64_t>(many.size())}));
    must(quantize(test_tensor::vector(many), scheme, q));
    CHECK(q.values<std::int8_t>() == all_expected);
  });
}

void check_random_frame(random_source& random) {
  const index_t channels = random.pick({1, 2, 3, 3, 3, 4});
  const index_t height = random.between(1, 12);
  const index_t width = random.pick({random.between(1, 40), random.between(1, 3000)});
  const index_t pitch = (width * channels + random.pick({0, 0, 7})) * random.pick({1, 1, -1});
  const test_tensor pixels(dtype::u8, {{1, channels, height, width}, {0, 1, pitch, channels}},
                           random.pick({flush::at_start, flush::at_end}));
  pixels.fill_with_noise(random);
  const camera_frame frame{static_cast<const std::uint8_t*>(pixels.view().data()), height, width, channels, pitch};
  const normalization how{
      {123.675F, 116.28F, 103.53F, 0}, {1.3F, 0.8F, 0.5F, 2}, channels >= 3 && random.one_in(2), -14};

  const std::vector<std::uint8_t> planes = pixels.values<std::uint8_t>();
  const auto area = static_cast<std::size_t>(height * width);
  floats reals;
  int8s integers;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const std::size_t c = i / area;
    const std::size_t from = how.swap_red_blue && c < 3 ? 2 - c : c;
    reals.push_back((static_cast<float>(planes[from * area + i % area]) - how.mean[c]) * how.scale[c]);
    integers.push_back(rounded_and_clamped<std::int8_t>(reals.back(), how.zero_point));
  }

  for_each_tier(family::convert, [&](const tier& /*current*/) {
    const shape sizes = random.one_in(4) ? shape{channels, height, width} : shape{1, channels, height, width};
    const test_tensor out(random.pick({dtype::f32, dtype::bf16, dtype::i8}), likely_image_layout(random, sizes));
    INFO(pixels.view() << " to " << out.view() << ", swap " << how.swap_red_blue);
    must(normalize(frame, how, out));
    if (out.view().dtype() == dtype::f32) REQUIRE((out.values<float>() == reals));
    if (out.view().dtype() == dtype::i8) REQUIRE((out.values<std::int8_t>() == integers));
    if (out.view().dtype() == dtype::bf16) {
      const std::vector<std::uint16_t> bits = out.values<std::uint16_t>();
      REQUIRE(std::equal(bits.begin(), bits.end(), reals.begin(),
                         [](std::uint16_t got, float real) { return got == bf16(real).bits(); }));
    }
    REQUIRE(out.gaps_untouched());
  });
}

}  // namespace

TEST_CASE("quantize and dequantize are bit-exact along any axis, between any layouts") {
  random_source random(30);
  for (int trial = 0; trial < 60; ++trial) {
    check_round_trip<std::int8_t>(random);
    check_round_trip<std::uint8_t>(random);
    check_round_trip<std::int16_t>(random);
  }
}

TEST_CASE("quantize rounds before adding the zero point, and multiplies by a reciprocal") {
  check_quantized({0.25F, 0.75F, 1.25F}, quantization::per_tensor(0.5F, 1), {1, 3, 3});
  // 45.5 / 7 is 6.5, which rounds to 6. The product with the float nearest to 1 / 7 is just above it.
  check_quantized({45.5F}, quantization::per_tensor(7), {7});
}

TEST_CASE("quantize gives a NaN the zero point, and saturates what is out of range") {
  const floats values{NAN, INFINITY, -INFINITY, 3e38F, -1e10F};
  check_quantized(values, quantization::per_tensor(0.5F, 5), {5, 127, -128, 127, -128});
  check_quantized(values, quantization::per_tensor(0.5F, -128).within(-127, 100), {-127, 100, -127, 100, -127});
}

TEST_CASE("quantize refuses a bad scheme, and writes nothing") {
  const test_tensor x(dtype::f32, dense({2, 3}));
  const test_tensor q(dtype::i8, dense({2, 3}));
  const test_tensor scales = test_tensor::vector(floats{1, 1, 1});
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY, 1e-40F}) {
    CHECK_REFUSED(quantize(x, quantization::per_tensor(scale), q), invalid_argument, "scale: must be positive");
  }
  for (const float scale : {-1.0F, INFINITY, NAN}) {
    CHECK_REFUSED(quantize(x, quantization::per_channel(-1, test_tensor::vector(floats{1, 1, scale})), q),
                  invalid_argument, "scales: must be finite and not negative (channel 2)");
  }
  CHECK_REFUSED(quantize(x, quantization::per_tensor(1, 128), q), invalid_argument, "zero point");
  CHECK_REFUSED(quantize(x, quantization::per_channel(1, scales, test_tensor::vector(std::vector{0, 0, -129})), q),
                invalid_argument, "channel 2, got -129");
  CHECK_REFUSED(quantize(x, quantization::per_tensor(1).within(200, 300), q), invalid_argument, "the range");
  CHECK_REFUSED(quantize(x, quantization::per_channel(0, scales), q), shape_mismatch,
                "scales: wrong size (axis 0, expected 2, got 3)");
  CHECK_REFUSED(quantize(x, quantization::per_channel(2, scales), q), out_of_range, "no such axis");
  CHECK_REFUSED(quantize(x, quantization::per_channel(1, scales, scales), q), dtype_mismatch, "zero points");
  CHECK_REFUSED(quantize(q, quantization::per_tensor(1), x), dtype_mismatch, "real side");
  CHECK_REFUSED(dequantize(test_tensor(dtype::i32, dense({2, 3})), quantization::per_tensor(1), x), dtype_mismatch,
                "quantized side");
  CHECK_REFUSED(dequantize(q, quantization::per_channel(1, must(select(x.view(), 0, 1))), x), overlap, "scales");
  CHECK((x.untouched() && q.untouched()));
}

TEST_CASE("a camera frame is normalized exactly, at any pitch, into any layout") {
  random_source random(31);
  for (int trial = 0; trial < 200; ++trial) check_random_frame(random);
}

TEST_CASE("normalize refuses a frame that cannot be, and writes nothing") {
  const std::uint8_t pixels[12] = {};
  const test_tensor out(dtype::i8, dense({1, 3, 2, 2}));
  const camera_frame frame{pixels, 2, 2, 3, 6};
  normalization how;
  CHECK_REFUSED(normalize({pixels, 2, 2, 3, 5}, how, out), invalid_argument,
                "row pitch is less than a row (expected 6, got 5)");
  CHECK_REFUSED(normalize({pixels, 2, 2, 5, 10}, how, out), invalid_argument, "channels");
  CHECK_REFUSED(normalize({nullptr, 2, 2, 3, 6}, how, out), null_pointer, "frame");
  CHECK_REFUSED(normalize({pixels, 1, 4, 3, 12}, how, out), shape_mismatch, "destination");
  CHECK_REFUSED(normalize(frame, how, test_tensor(dtype::f64, dense({3, 2, 2}))), dtype_mismatch, "destination");
  how.zero_point = 200;
  CHECK_REFUSED(normalize(frame, how, out), invalid_argument, "zero point");
  how.scale[2] = NAN;
  CHECK_REFUSED(normalize(frame, how, out), invalid_argument, "not finite (channel 2)");
  how.swap_red_blue = true;
  CHECK_REFUSED(normalize({pixels, 2, 2, 1, 2}, how, test_tensor(dtype::f32, dense({1, 2, 2}))), invalid_argument,
                "swap_red_blue");
  CHECK(out.untouched());
}

TEST_CASE("a pruned channel quantizes to its zero point, and dequantizes to 0") {
  const test_tensor scales = test_tensor::vector(floats{0, 1e-42F, 1e-20F, 1});
  const test_tensor zero_points = test_tensor::vector(int32s{3, 4, 5, 6});
  const quantization scheme = quantization::per_channel(0, scales, zero_points);
  for_each_tier(family::convert, [&](const tier& /*current*/) {
    const test_tensor reals = test_tensor::vector(floats{0, 0, 2e-20F, 2});
    const test_tensor stored(dtype::i8, dense({4}));
    must(quantize(reals, scheme, stored));
    CHECK(stored.values<std::int8_t>() == int8s{3, 4, 7, 8});
    must(dequantize(stored, scheme, reals));
    CHECK(reals.values<float>() == floats{0, 0, 2e-20F, 2});
  });
}

TEST_CASE("one mean and scale serve every channel, and a list that is too short is refused") {
  const std::uint8_t white[4] = {255, 255, 255, 255};
  const test_tensor out(dtype::f32, dense({3, 1, 1}));
  CHECK_REFUSED(normalize({white, 1, 1, 3, 3}, {{1, 1}, {1, 1}}, out), shape_mismatch, "(expected 3, got 2)");
  CHECK(out.untouched());
  must(normalize({white, 1, 1, 3, 3}, {{127}, {0.5F}}, out));
  CHECK(out.values<float>() == floats{64, 64, 64});
}

TEST_CASE("quantize divides and rounds ties away when asked for TensorFlow Lite's results") {
  for (const float scale : {0.5F, 0.0235F, 0.00392157F, 3e-30F}) {
    floats values{std::nanf(""), 1e38F, -1e38F};
    int8s expected{-3, 127, -128};
    for (int tie = -140; tie < 140; ++tie) {
      const float middle = (static_cast<float>(tie) + 0.5F) * scale;
      for (const float value : {std::nextafter(middle, -1e9F), middle, std::nextafter(middle, 1e9F)}) {
        values.push_back(value);
        expected.push_back(static_cast<std::int8_t>(std::clamp<long>(std::lround(value / scale) - 3, -128, 127)));
      }
    }
    const test_tensor x = test_tensor::vector(values);
    for_each_tier(family::convert, [&](const tier& /*current*/) {
      const test_tensor y = test_tensor::vector(int8s(values.size()));
      must(quantize(x, quantization::per_tensor(scale, -3).as_tflite(), y));
      REQUIRE((y.values<std::int8_t>() == expected));
      const test_tensor unsigned_y(dtype::u8, dense({y.view().size(0)}));
      must(quantize(x, quantization::per_tensor(scale, 125).as_tflite(), unsigned_y));
      int8s flipped = unsigned_y.values<std::int8_t>();
      for (std::int8_t& value : flipped) value = static_cast<std::int8_t>(value ^ -128);
      REQUIRE((flipped == expected));
    });
  }
}

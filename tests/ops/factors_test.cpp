#include <tenlay/ops/factors.hpp>

#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

namespace {

int32s fixed(double factor) {
  const fixed_point_factor found = must(to_fixed_point(factor));
  return {found.multiplier, found.shift};
}

int32s bounds(double low, double high, double scale, std::int32_t zero_point) {
  const int8_range found = must(activation_bounds(low, high, scale, zero_point));
  return {found.low, found.high};
}

static_assert(to_fixed_point(0.1)->multiplier == 1717986918 && activation_bounds(0, 6, 0.05, -100)->high == 20);

}  // namespace

TEST_CASE("a real factor becomes the nearest multiplier and shift") {
  CHECK(fixed(1) == int32s{1 << 30, 1});
  CHECK(fixed(0.25) == int32s{1 << 30, -1});
  CHECK(fixed(0.1) == int32s{1717986918, -3});
  CHECK(fixed(0.01) == int32s{1374389535, -6});
  CHECK(fixed(1 - 0x1p-40) == int32s{1 << 30, 1});
  CHECK(fixed(0x1p-32) == int32s{1 << 30, -31});
  CHECK(fixed(0x1p30 - 0.5) == int32s{INT32_MAX, 30});
  for (const double nothing : {0.0, -0.0, 0x1.fp-33}) CHECK(fixed(nothing) == int32s{0, 0});
  for (const double bad : {-0.5, 0x1p30, 0x1p30 - 0.125, HUGE_VAL, std::nan("")})
    CHECK_REFUSED(to_fixed_point(bad), invalid_argument, "factor");
}

TEST_CASE("an activation becomes a clamp") {
  CHECK(bounds(0, HUGE_VAL, 0.1, -5) == int32s{-5, 127});
  CHECK(bounds(0, 6, 0.047, -128) == int32s{-128, 0});
  CHECK(bounds(-1, 1, 0.03, 3) == int32s{-30, 36});
  CHECK(bounds(-HUGE_VAL, 1e300, 1e-30, 127) == int32s{-128, 127});
  CHECK_REFUSED(activation_bounds(1, 0, 1, 0), invalid_argument, "bounds");
  CHECK_REFUSED(activation_bounds(0, std::nan(""), 1, 0), invalid_argument, "bounds");
  CHECK_REFUSED(activation_bounds(0, 6, 0, 0), invalid_argument, "scale");
  CHECK_REFUSED(activation_bounds(0, 6, 1, 200), invalid_argument, "zero_point");
}

TEST_CASE("factors are derived for each channel, or not at all") {
  const test_tensor multipliers(dtype::i32, {{2}, {-3}});
  const test_tensor shifts(dtype::i32, dense({2}));
  const test_tensor scales(dtype::f32, dense({2}));
  const auto weights = [](float second) { return test_tensor::vector<float>({0.5F, second}); };
  CHECK_REFUSED(derive_fixed_point(0.2, weights(-1), 1, multipliers, shifts), invalid_argument,
                "weight_scales: must be finite and not negative (channel 1)");
  CHECK_REFUSED(derive_fixed_point(0.2, weights(1), 0, multipliers, shifts), invalid_argument, "output_scale");
  CHECK_REFUSED(derive_fixed_point(0.2, weights(1), 1, shifts, shifts), overlap, "shifts");
  CHECK_REFUSED(derive_fp32(1, weights(NAN), 1, scales), invalid_argument, "(channel 1)");
  CHECK_REFUSED(derive_fp32(1, weights(1), 1, shifts), dtype_mismatch, "scales");
  CHECK((multipliers.untouched() && shifts.untouched() && scales.untouched()));

  must(derive_fixed_point(0.4, weights(1.25F), 2, multipliers, shifts));
  CHECK(multipliers.values<std::int32_t>() == int32s{1717986918, 1 << 30});
  CHECK(shifts.values<std::int32_t>() == int32s{-3, -1});
  must(derive_fp32(3, weights(1.25F), 2, scales));
  CHECK(scales.values<float>() == std::vector<float>{0.75F, 1.875F});

  // A factor too large to hold saturates the output, as the largest that can be held does.
  must(derive_fixed_point(1, weights(1e30F), 1e-30, multipliers, shifts));
  CHECK(shifts.values<std::int32_t>() == int32s{30, 30});
  must(derive_fp32(1, weights(1e30F), 1e-30F, scales));
  CHECK(scales.values<float>()[1] == 0x1p127F);
}

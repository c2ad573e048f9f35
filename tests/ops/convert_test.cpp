#include <tenlay/layout.hpp>
#include <tenlay/ops/convert.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  const test_tensor out(dtype_of<To>, dense({static_cast<std::int64_t>(values.size())}));
  must(convert(test_tensor::vector(values), out));
  return out.values<To>();
}

/// The value of a binary float with this many fraction bits, from its definition.
double value_of(std::uint16_t bits, int fraction_bits) {
  const int top = (1 << (15 - fraction_bits)) - 1;
  const int exponent = bits >> fraction_bits & top;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  double size =
      std::ldexp(fraction + (exponent == 0 ? 0 : 1 << fraction_bits), std::max(exponent, 1) - top / 2 - fraction_bits);
  if (exponent == top) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >= 0x8000 ? -size : size;
}

/// Every value widens exactly. The floats at, just below and just above each midpoint narrow as they should.
template <class Half>
void check_half_type(int fraction_bits) {
  std::vector<Half> halves;
  std::vector<float> probes;
  std::vector<std::uint16_t> expected;
  for (int pattern = 0; pattern < 65536; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const auto next = static_cast<std::uint16_t>(pattern + 1);
    halves.push_back(Half::from_bits(bits));
    const double here = value_of(bits, fraction_bits);
    if (!std::isfinite(here)) continue;
    const bool last = !std::isfinite(value_of(next, fraction_bits));
    const double gap = last ? here - value_of(static_cast<std::uint16_t>(pattern - 1), fraction_bits)
                            : value_of(next, fraction_bits) - here;
    const auto middle = static_cast<float>(here + gap / 2);
    probes.insert(probes.end(), {static_cast<float>(here), std::nextafter(middle, 0.0F), middle,
                                 std::nextafter(middle, middle * INFINITY)});
    expected.insert(expected.end(), {bits, bits, bits % 2 == 0 ? bits : next, next});
  }

  for_each_tier(family::convert, [&](const tier& /*current*/) {
    const std::vector<float> widened = converted<float>(halves);
    const std::vector<Half> back = converted<Half>(widened);
    int wrong = 0;
    for (std::size_t i = 0; i < halves.size(); ++i) {
      const double exact = value_of(halves[i].bits(), fraction_bits);
      const bool nan_kept = std::isnan(widened[i]) && std::isnan(value_of(back[i].bits(), fraction_bits));
      wrong += (std::isnan(exact) ? nan_kept
                                  : static_cast<double>(widened[i]) == exact && back[i].bits() == halves[i].bits())
                   ? 0
                   : 1;
    }
    const std::vector<Half> narrowed = converted<Half>(probes);
    for (std::size_t i = 0; i < probes.size(); ++i) wrong += narrowed[i].bits() == expected[i] ? 0 : 1;
    CHECK(wrong == 0);
  });
}

constexpr dtype real_types[] = {dtype::u8,  dtype::i8,  dtype::u16, dtype::i16,  dtype::u32, dtype::i32,
                                dtype::u64, dtype::i64, dtype::f16, dtype::bf16, dtype::f32, dtype::f64};

/// Whole numbers below 128 are exact in every dtype, so they must come through any chain of them.
void check_random_layouts(random_source& random, const shape& sizes, const executor& threads = {}) {
  const auto some_type = [&] {
    return random.one_in(2) ? random.pick({dtype::f32, dtype::u8, dtype::bf16}) : real_types[random.bits() % 12];
  };
  std::vector<std::uint8_t> values(count_of(sizes));
  for (std::uint8_t& value : values) value = static_cast<std::uint8_t>(random.bits() % 128);
  const flush side = random.pick({flush::at_start, flush::at_end});
  const test_tensor start = test_tensor::of(random_layout(random, sizes, true), values, side);
  const test_tensor first(some_type(), random_layout(random, sizes), side);
  const test_tensor second(some_type(), random_layout(random, sizes), side);
  const test_tensor end(dtype::u8, dense(sizes));
  INFO(start.view() << " to " << first.view() << " to " << second.view());
  must(convert(start, first, threads));
  must(convert(first, second, threads));
  must(convert(second, end, threads));
  REQUIRE((end.values<std::uint8_t>() == start.values<std::uint8_t>() && first.gaps_untouched() &&
           second.gaps_untouched()));
}

}  // namespace

TEST_CASE("every f16 and bf16 converts exactly, and every tie rounds to even") {
  check_half_type<f16>(10);
  check_half_type<bf16>(7);
}

TEST_CASE("convert keeps logical positions between any layouts and dtypes") {
  for_each_tier(family::convert, [](const tier& /*current*/) {
    random_source random(23);
    for (int trial = 0; trial < 500; ++trial) {
      shape sizes(static_cast<std::size_t>(random.between(0, 4)));
      int budget = 20000;
      for (std::int64_t& size : sizes) {
        size = std::min(budget, random.pick({1, 3, random.between(1, 20), random.between(1, 300)}));
        budget /= static_cast<int>(size);
      }
      check_random_layouts(random, sizes);
    }
  });
  random_source random(24);
  thread_pool pool(3);
  for (int trial = 0; trial < 6; ++trial) check_random_layouts(random, {3, 200, 300}, pool);
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("casts are those of C++, and defined where it has none") {
  using std::vector;
  const vector<float> reals{-2.9F, 2.9F, 300, -300, NAN, INFINITY, -0.5F};
  CHECK(converted<std::int8_t>(reals) == vector<std::int8_t>{-2, 2, 127, -128, 0, 127, 0});
  CHECK(converted<std::uint64_t>(reals) == vector<std::uint64_t>{0, 2, 300, 0, 0, UINT64_MAX, 0});
  CHECK(converted<std::int64_t>(vector<double>{0x1p63, -0x1p63, 0x1p62}) ==
        vector<std::int64_t>{INT64_MAX, INT64_MIN, INT64_C(1) << 62});
  CHECK(converted<std::uint8_t>(vector<std::int32_t>{-1, 257}) == vector<std::uint8_t>{255, 1});
  CHECK(converted<std::int64_t>(vector<std::uint32_t>{UINT32_MAX}) == vector<std::int64_t>{UINT32_MAX});
  CHECK(converted<double>(vector<std::uint64_t>{UINT64_MAX}) == vector<double>{0x1p64});
  // Rounding to double first would make this a tie, and round it down.
  CHECK(converted<float>(vector<std::int64_t>{(INT64_C(1) << 60) + (INT64_C(1) << 36) + 1}) ==
        vector<float>{0x1.000002p60F});
  for_each_tier(family::convert, [](const tier& /*current*/) {
    CHECK(converted<float>(vector<std::int16_t>(70, -32768)) == vector<float>(70, -32768));
    CHECK(converted<float>(vector<std::int8_t>(70, -128)) == vector<float>(70, -128));
    CHECK(converted<float>(vector<std::uint8_t>(70, 255)) == vector<float>(70, 255));
  });

  bool flags[4] = {};
  must(convert(test_tensor::vector(vector<float>{0.25F, -0.0F, NAN, 256}), view<bool, extents<4>>(flags)));
  CHECK((flags[0] && !flags[1] && flags[2] && flags[3]));
  const unsigned char odd_flags[2] = {0, 7};
  int numbers[2] = {};
  must(
      convert(must(any_const_view::from_strides(odd_flags, dtype::boolean, {2}, {1})), view<int, extents<2>>(numbers)));
  CHECK((numbers[0] == 0 && numbers[1] == 1));
}

TEST_CASE("convert refuses what copy would, and complex dtypes") {
  const test_tensor out(dtype::f32, dense({2, 2}));
  CHECK_REFUSED(convert(test_tensor(dtype::i8, dense({2, 3})), out), shape_mismatch, "destination");
  CHECK_REFUSED(convert(test_tensor(dtype::c64, dense({2, 2})), out), unsupported, "complex");
  CHECK_REFUSED(convert(make_view<contiguous<2>>(static_cast<int*>(out.view().data()), 2, 2), out), overlap,
                "destination");
  CHECK(out.untouched());
}

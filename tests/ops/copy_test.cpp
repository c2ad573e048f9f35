#include <tenlay/layout.hpp>
#include <tenlay/ops/copy.hpp>

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/thread_pool.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;
using ints = std::vector<int>;

namespace {

shape random_sizes(random_source& random, int budget) {
  shape sizes(static_cast<std::size_t>(random.one_in(20) ? max_rank : random.between(0, 5)));
  for (std::int64_t& size : sizes) {
    size = std::min(budget, random.pick({1, 2, 3, 4, random.between(1, 20), random.between(1, 150)}));
    budget /= static_cast<int>(size);
  }
  return sizes;
}

void check_random_copy(random_source& random, const shape& sizes, const executor& threads = {}) {
  const dtype type = random.pick({dtype::u8, dtype::u8, dtype::bf16, dtype::f32, dtype::i64, dtype::c128});
  const layout from = random_layout(random, sizes, true);
  const layout to = random_layout(random, sizes);
  INFO(name_of(type) << " from " << describe(from) << " to " << describe(to));
  const flush side = random.pick({flush::at_start, flush::at_end});
  const test_tensor source(type, from, side);
  const test_tensor destination(type, to, side);
  source.fill_with_noise(random);
  must(copy(source, destination, threads));
  REQUIRE((destination.values<std::uint8_t>() == source.values<std::uint8_t>()));
  REQUIRE(destination.gaps_untouched());
}

any_view strided_ints(int* data, const dims& sizes, const dims& strides) {
  return must(any_view::from_strides(data, dtype::i32, sizes, strides));
}

}  // namespace

TEST_CASE("copy is exact between random layouts") {
  for_each_tier(family::transpose, [](const tier& /*current*/) {
    random_source random(2);
    for (int trial = 0; trial < 1500; ++trial) check_random_copy(random, random_sizes(random, 6000));
  });
}

TEST_CASE("large copies are exact on several threads") {
  random_source random(3);
  thread_pool pool(3);
  for (int trial = 0; trial < 12; ++trial) {
    for (const shape& sizes : {shape{270001}, shape{515, 590}, shape{3, 90001}, shape{5, 33, 7, 130}})
      check_random_copy(random, sizes, pool);
  }
  CHECK(pool.tasks_run() > 0);
}

TEST_CASE("transposes are exact at pitches that collide, and when streamed at any alignment") {
  struct plane {
    index_t planes, rows;
    index_t columns, src_pitch, dst_pitch;  // In bytes. A dst_pitch of 0 means dense.
    const char* chosen;
  };
  const plane cases[] = {
      {1, 300, 1000, 4096, 0, "staged"},
      {1, 1000, 13, 13, 4096, "staged"},
      {2, 70, 4096, 4096, 4096, "staged"},
      {1, 1001, 13000, 13000, 0, "streamed"},
      {1, 3100, 4096, 4096, 32768, "staged, streamed"},
      {1, 250, 53248, 53248, 0, "staged, streamed"},
      {1, 3, 4300000, 4300000, 0, "streamed"},
      {1, 540000, 24, 24, 0, "streamed"},
      {70, 257, 712, 1024, 0, "streamed"},
  };
  random_source random(5);
  thread_pool pool(2);
  const fenced_bytes from(20 << 20);
  const fenced_bytes to(140 << 20);
  for (std::size_t i = 0; i < from.size(); ++i) from.data()[i] = static_cast<unsigned char>(i * 2654435761U >> 13U);

  for_each_tier(family::transpose, [&](const tier& current) {
    for (const plane& next : cases) {
      const bool streams = current.rows.transpose[0].stream_rows != nullptr;
      if (!streams && std::string(next.chosen) != "staged") continue;
      const dtype type =
          next.columns % 8 != 0 ? dtype::u8 : random.pick({dtype::u8, dtype::u16, dtype::u32, dtype::u64});
      const index_t element = size_of(type);
      const dims sizes{next.planes, next.rows, next.columns / element};
      const index_t src_pitch = next.src_pitch / element;
      const index_t dst_pitch = std::max(next.dst_pitch / element, next.rows);
      unsigned char* const target = to.data() + index_t{8} * random.between(0, 7);
      const auto source =
          must(any_const_view::from_strides(from.data(), type, sizes, {next.rows * src_pitch, src_pitch, 1}));
      const copy_plan plan = must(copy_plan::create(
          source, must(any_view::from_strides(target, type, sizes, {sizes[2] * dst_pitch, 1, dst_pitch}))));
      char line[200];
      plan.format(line, sizeof(line));
      INFO(line);
      if (detail::has_roomy_stack) CHECK(std::string(line).find(next.chosen) != std::string::npos);

      const auto span = static_cast<std::size_t>(sizes[0] * sizes[2] * dst_pitch * element) + 128;
      std::memset(to.data(), 0, span);
      must(plan.run(from.data(), target, random.one_in(2) ? executor(pool) : executor()));
      // Cancelling each element against its source must leave nothing, in the gaps and around the ends too.
      for (index_t r = 0; r < sizes[0] * sizes[1]; ++r) {
        unsigned char* const column = target + (r / sizes[1] * sizes[2] * dst_pitch + r % sizes[1]) * element;
        const unsigned char* expected = from.data() + r * next.src_pitch;
        for (index_t c = 0; c < sizes[2]; ++c) {
          for (index_t byte = 0; byte < element; ++byte) column[c * dst_pitch * element + byte] ^= *expected++;
        }
      }
      REQUIRE((to.data()[0] == 0 && std::memcmp(to.data(), to.data() + 1, span - 1) == 0));
    }
  });
}

TEST_CASE("a transpose is exact wherever in a cache line its long rows start") {
  thread_pool pool(3);
  for_each_tier(family::transpose, [&](const tier& /*current*/) {
    random_source random(4);
    for (int trial = 0; trial < 60; ++trial) {
      const dtype type = random.pick({dtype::u8, dtype::bf16, dtype::f32, dtype::i64});
      const int line = 64 / static_cast<int>(size_of(type));
      const int length = random.between(8, trial % 20 == 0 ? 200 : 12) * line + random.between(0, line - 1);
      const std::int64_t pitch = std::int64_t{length / line + 1} * line;
      const shape sizes{2, random.pick({3, 20, 40}), length};
      const test_tensor source(type, dense(sizes, {0, 2, 1}));
      // It ends at a page, so its length decides where it starts. The second plane starts elsewhere.
      const test_tensor destination(type, {sizes, {sizes[1] * pitch + 1, pitch, 1}});
      source.fill_with_noise(random);
      must(copy(source, destination, pool));
      REQUIRE((destination.values<std::uint8_t>() == source.values<std::uint8_t>()));
      REQUIRE(destination.gaps_untouched());
    }
  });
}

TEST_CASE("pixels of three channels move whole, in a rotation and from space to depth") {
  for_each_tier(family::transpose, [](const tier& /*current*/) {
    random_source random(6);
    const auto check = [&](dtype type, const layout& from) {
      INFO(describe(from));
      const test_tensor source(type, from);
      const test_tensor destination(type, dense(from.sizes));
      source.fill_with_noise(random);
      must(copy(source, destination));
      REQUIRE((destination.values<std::uint8_t>() == source.values<std::uint8_t>()));
    };
    for (const dtype type : {dtype::u8, dtype::bf16}) {
      for (const int width : {7, 65, 131, 2048}) check(type, dense({width, random.between(60, 135), 3}, {1, 0, 2}));
    }
    for (const int width : {5, 12, 57}) check(dtype::u8, dense({3, width, 2, 2, 3}, {0, 2, 1, 3, 4}));
  });
}

TEST_CASE("the channels of pixels can be reversed") {
  for_each_tier(family::transpose, [](const tier& /*current*/) {
    random_source random(6);
    for (int trial = 0; trial < 40; ++trial) {
      const shape sizes{random.between(2, 5000), random.between(2, 4)};
      const test_tensor source(random.pick({dtype::u8, dtype::u16, dtype::f32, dtype::f64}), {sizes, {sizes[1], -1}});
      const test_tensor destination(source.view().dtype(), dense(sizes));
      source.fill_with_noise(random);
      must(copy(source, destination));
      REQUIRE((destination.values<std::uint8_t>() == source.values<std::uint8_t>()));
    }
  });
}

TEST_CASE("the bytes after a copy are those of the destination's order") {
  const ints source = counting<int>(8);
  ints saved(8);
  must(copy(make_view<nchw>(source.data(), 1, 2, 2, 2), make_view<nhwc>(saved.data(), 1, 2, 2, 2)));
  CHECK(saved == ints{0, 4, 1, 5, 2, 6, 3, 7});

  const ints rows{0, 1, 2, 10, 11, 12};
  ints columns(6);
  must(copy(view<const int, extents<2, 3>>(rows.data()), view<int, extents<2, 3>, order<1, 0>>(columns.data())));
  CHECK(columns == ints{0, 10, 1, 11, 2, 12});
  must(copy(make_view<contiguous<2>>(rows.data(), 2, 3), view<int, extents<2, 3>>(columns.data())));
  CHECK(columns == rows);
}

TEST_CASE("interleaved bytes become planes") {
  const std::vector<std::uint8_t> pixels = counting<std::uint8_t>(12);
  std::vector<std::uint8_t> planes(12);
  must(copy(from_physical<nhwc>(pixels.data(), 1, 2, 2, 3), make_view<nchw>(planes.data(), 1, 3, 2, 2)));
  CHECK(planes == std::vector<std::uint8_t>{0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11});
}

TEST_CASE("a broadcast source is read only where it lies") {
  const test_tensor row = test_tensor::of({{2, 3}, {0, 1}}, ints{1, 2, 3, 1, 2, 3});
  ints rows(6);
  must(copy(row, make_view<contiguous<2>>(rows.data(), 2, 3)));
  CHECK(rows == ints{1, 2, 3, 1, 2, 3});
}

TEST_CASE("an empty copy touches nothing") {
  int* const none = nullptr;
  CHECK(copy(make_view<nchw>(none, 2, 0, 3, 3), make_view<nhwc>(none, 2, 0, 3, 3)).ok());
  CHECK(copy(make_view<nchw>(none, 2, 0, 3, 3), make_view<nchw>(none, 2, 0, 3, 3)).ok());
}

TEST_CASE("copy refuses overlap, unless it can prove that there is none") {
  ints data = counting<int>(16);
  int* const p = data.data();
  CHECK_REFUSED(copy(strided_ints(p, {3, 3}, {1, 4}), strided_ints(p, {3, 3}, {4, 1})), overlap, "share memory");
  CHECK_REFUSED(copy(strided_ints(p, {2, 2}, {2, 1}), strided_ints(p + 8, {2, 2}, {1, 1})), overlap,
                "share an address");
  CHECK_REFUSED(copy(strided_ints(p, {2}, {1}), strided_ints(p + 8, {2}, {0})), overlap, "share an address");
  CHECK_REFUSED(copy(make_view<contiguous<1>>(p, 4), make_view<contiguous<1>>(p + 3, 4)), overlap, "share memory");
  CHECK_REFUSED(copy(view<int, extents<2, 2>>(p), view<int, extents<2, 2>, order<1, 0>>(p)), overlap, "share memory");
  CHECK(copy(strided_ints(p, {4, 4}, {1, 4}), strided_ints(p, {4, 4}, {1, 4})).ok());
  CHECK(copy(make_view<contiguous<1>>(p, 4), make_view<contiguous<1>>(p, 4)).ok());
  CHECK(data == counting<int>(16));

  must(copy(strided_ints(p, {4, 2}, {4, 1}), strided_ints(p + 2, {4, 2}, {4, 1})));
  CHECK(data == ints{0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13});
}

TEST_CASE("an accepted copy within one buffer never reads what it wrote") {
  random_source random(4);
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    ints data = counting<int>(200);
    const dims sizes{random.between(1, 4), random.between(1, 4)};
    const auto somewhere = [&] {
      return strided_ints(data.data() + random.between(90, 110), sizes,
                          {random.between(-12, 12), random.between(-6, 6)});
    };
    const auto from = must(somewhere().as<view<int, dextents<2>, strided>>());
    const auto to = must(somewhere().as<view<int, dextents<2>, strided>>());
    const bool copied = copy(from, to).ok();
    accepted += copied ? 1 : 0;
    if (!copied) REQUIRE((data == counting<int>(200)));
    for (index_t i = 0; copied && i < to.element_count(); ++i) {
      REQUIRE(to(i / sizes[1], i % sizes[1]) == &from(i / sizes[1], i % sizes[1]) - data.data());
    }
  }
  CHECK(accepted > 5000);
}

TEST_CASE("copy refuses views that disagree, and writes nothing") {
  const test_tensor destination(dtype::i32, dense({2, 3}));
  int data[6] = {};
  float reals[6] = {};
  int* const none = nullptr;
  const index_t huge = PTRDIFF_MAX / 16;
  CHECK_REFUSED(copy(make_view<contiguous<2>>(data, 3, 2), destination), shape_mismatch,
                "destination: wrong size (axis 0, expected 3, got 2)");
  CHECK_REFUSED(copy(make_view<contiguous<1>>(data, 6), destination), rank_mismatch, "expected 1, got 2");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(reals, 2, 3), destination), dtype_mismatch, "expected f32, got i32");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(none, 2, 3), destination), null_pointer, "source");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(data, huge, huge), destination), overflow, "source");
  CHECK_REFUSED(copy(any_const_view(), destination), null_pointer, "source");

  // Typed views of one order take a path of their own.
  const auto typed = must(destination.view().as<view<int, dextents<2>>>());
  CHECK_REFUSED(copy(make_view<contiguous<2>>(data, 3, 2), typed), shape_mismatch,
                "destination: wrong size (axis 0, expected 3, got 2)");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(none, 2, 3), typed), null_pointer, "source");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(data, -2, -3), make_view<contiguous<2>>(typed.data(), -2, -3)),
                invalid_argument, "negative");
  CHECK_REFUSED(copy(make_view<contiguous<2>>(data, huge, huge), make_view<contiguous<2>>(typed.data(), huge, huge)),
                overflow, "source");
  CHECK(destination.untouched());
}

TEST_CASE("a plan runs on other buffers of the same layouts") {
  ints first(6);
  ints second(6);
  const auto rows = make_view<contiguous<2>>(first.data(), 2, 3);
  const copy_plan plan = must(copy_plan::create(rows, make_view<order<1, 0>>(second.data(), 2, 3)));
  CHECK(plan.kernel_name().substr(0, 13) == "transpose_x32");

  char line[100];
  plan.format(line, sizeof(line));
  CHECK(line == std::string(plan.kernel_name()) + ": loops [] around 2x3 elements of 4 bytes, in blocks of 2x3");

  ints other = counting<int>(12);
  must(plan.run(other.data(), first.data()));
  CHECK(first == ints{0, 3, 1, 4, 2, 5});
  CHECK_REFUSED(plan.run(other.data(), other.data() + 5), overlap, "share memory");
  CHECK_REFUSED(plan.run(nullptr, other.data()), null_pointer, "source");
  CHECK_REFUSED(copy_plan().run(other.data(), first.data()), invalid_argument, "never created");
  CHECK_REFUSED(copy_plan::create(rows, rows), overlap, "two different views");
  CHECK(other == counting<int>(12));
}

#include <tenlay/core.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "tests/support/expect.hpp"

using namespace tenlay;

namespace {

constexpr result<int> halved(int value) {
  if (value % 2 != 0) return status(errc::invalid_argument, "is odd").got(value);
  return value / 2;
}

std::uint16_t narrowed(std::uint32_t bits) { return bf16(detail::bit_cast<float>(bits)).bits(); }

}  // namespace

static_assert(*halved(6) == 3 && halved(7).status().actual() == 7);
static_assert(static_cast<float>(bf16(1.5F)) == 1.5F);
static_assert(dtype_of<const long long> == dtype::i64 && dtype_of<unsigned short> == dtype::u16 &&
              dtype_of<bool> == dtype::boolean);

TEST_CASE("a status formats its subject, message and facts") {
  const status wrong = status(errc::shape_mismatch, "wrong size").about("output").at_axis(1).expecting(8).got(-3);
  CHECK(to_string(wrong) == "output: wrong size (axis 1, expected 8, got -3)");
  CHECK(to_string(status()) == "ok");
  CHECK(to_string(status(errc::overflow, "too big")) == "too big");
  CHECK(to_string(status(errc::overflow, "too big").got(INT64_MAX)) == "too big (got 9223372036854775807)");
  CHECK(to_string(status(errc::dtype_mismatch, "wrong").expecting(1).got(15)) == "wrong (expected i8, got bf16)");
}

TEST_CASE("formatting into a short buffer cuts the text and reports its whole length") {
  char buffer[8] = "#######";
  CHECK(status(errc::overflow, "too big").format(buffer, 4) == 7);
  CHECK(std::memcmp(buffer, "too\0###", 8) == 0);
}

TEST_CASE("a result holds a move-only value") {
  result<std::unique_ptr<int>> made = std::make_unique<int>(4);
  const std::unique_ptr<int> taken = *std::move(made);
  CHECK(*taken == 4);
}

TEST_CASE("dims takes any integer type") {
  const std::uint8_t small[] = {0, 2, 255};
  const std::uint64_t huge[] = {UINT64_MAX};
  CHECK(dims(small, 3U) == dims{0, 2L, std::size_t{255}});
  CHECK(dims(huge, 1)[0] == INT64_MAX);
  CHECK(dims(small, 2) != dims(small, 3));
}

TEST_CASE("dims remembers what it could not hold") {
  const std::vector<int> many(40, 1);
  const dims too_many(many.data(), many.size());
  CHECK(too_many.size() == max_rank);
  CHECK_REFUSED(too_many.check(), unsupported, "too many axes (expected 16, got 40)");
  CHECK_REFUSED(dims(many.data(), -1).check(), invalid_argument, "negative");
  CHECK_REFUSED(dims(static_cast<const int*>(nullptr), 2).check(), null_pointer, "null");
  CHECK(dims(static_cast<const int*>(nullptr), 0).valid());
}

TEST_CASE("bf16 rounds to nearest even") {
  CHECK(narrowed(0x3F808000) == 0x3F80);
  CHECK(narrowed(0x3F818000) == 0x3F82);
  CHECK(narrowed(0x3F808001) == 0x3F81);
  CHECK(narrowed(0x7F7FFFFF) == 0x7F80);
  CHECK(narrowed(0x00400000) == 0x0040);
}

TEST_CASE("narrowing to bf16 keeps every NaN a NaN") {
  for (const std::uint32_t bits : {0x7FFF8C22U, 0x7F800001U, 0xFFFFFFFFU, 0xFFA10000U}) {
    CHECK(std::isnan(static_cast<float>(bf16::from_bits(narrowed(bits)))));
  }
}

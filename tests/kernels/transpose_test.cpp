#include <cstring>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/fenced.hpp"
#include "tests/support/random.hpp"
#include "tests/support/tiers.hpp"

using namespace testing;
using tenlay::index_t;

namespace {

/// Both sides are dense and touch a fence, so any access past them faults.
bool transposes(const tenlay::detail::transpose_kernel& kernel, index_t rows, index_t columns, const fenced_bytes& from,
                const fenced_bytes& to, flush side) {
  const index_t element = kernel.kind;
  const auto bytes = static_cast<std::size_t>(rows * columns * element);
  const std::size_t start = side == flush::at_end ? from.size() - bytes : 0;
  const auto* const src = reinterpret_cast<const std::byte*>(from.data() + start);
  auto* const dst = reinterpret_cast<std::byte*>(to.data() + start);
  std::memset(dst, 0, bytes);
  kernel.run(rows, columns, src, columns * element, dst, rows * element);
  for (index_t i = 0; i < rows * columns; ++i) {
    const index_t moved = i % columns * rows + i / columns;
    if (std::memcmp(dst + moved * element, src + i * element, static_cast<std::size_t>(element)) != 0) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("every transpose kernel is exact at every tail") {
  const fenced_bytes from(8192);
  const fenced_bytes to(8192);
  random_source random(1);
  for (std::size_t i = 0; i < from.size(); ++i) from.data()[i] = static_cast<unsigned char>(random.bits());

  for_each_tier(family::transpose, [&](const tier& current) {
    for (const tenlay::detail::transpose_kernel& kernel : current.rows.transpose) {
      const index_t longest = 128 / kernel.kind + 1;
      for (index_t longer = 1; longer <= longest; ++longer) {
        for (index_t shorter = 1; shorter <= 32 / kernel.kind + 1; ++shorter) {
          const flush side = (longer + shorter) % 3 == 0 ? flush::at_start : flush::at_end;
          CAPTURE(kernel.name, longer, shorter);
          REQUIRE(transposes(kernel, longer, shorter, from, to, side));
          REQUIRE(transposes(kernel, shorter, longer, from, to, side));
        }
      }
    }
  });
}

TEST_CASE("every row copy, plain or streaming, is exact at every length and alignment") {
  const fenced_bytes from(4096);
  const fenced_bytes to(4096);
  random_source random(2);
  for (std::size_t i = 0; i < from.size(); ++i) from.data()[i] = static_cast<unsigned char>(random.between(1, 255));

  for_each_tier(family::transpose, [&](const tier& current) {
    for (tenlay::detail::copy_rows_fn* const copy :
         {current.rows.transpose[0].copy_rows, current.rows.transpose[0].stream_rows}) {
      for (std::size_t bytes = 1; copy != nullptr && bytes <= 300; ++bytes) {
        const std::size_t pitch = bytes + random.below(70);
        const std::size_t first = to.size() - 2 * pitch - bytes;
        const unsigned char* const source = from.data() + from.size() - 3 * bytes;
        std::vector<unsigned char> expected(to.size());
        for (std::size_t row = 0; row < 3; ++row)
          std::memcpy(&expected[first + row * pitch], source + row * bytes, bytes);
        std::memset(to.data(), 0, to.size());
        copy(3, static_cast<index_t>(bytes), reinterpret_cast<const std::byte*>(source), static_cast<index_t>(bytes),
             reinterpret_cast<std::byte*>(to.data() + first), static_cast<index_t>(pitch));
        CAPTURE(bytes, pitch);
        REQUIRE(std::memcmp(to.data(), expected.data(), to.size()) == 0);
      }
    }
  });
}

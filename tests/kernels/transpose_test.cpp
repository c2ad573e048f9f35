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

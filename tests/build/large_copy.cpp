// A transpose of more than 2^31 elements, on OpenMP's threads. It needs 4.3 GB.
#include <tenlay/interop/openmp.hpp>
#include <tenlay/ops/copy.hpp>
#include <tenlay/tensor.hpp>

#include <cstdint>

int main() {
  constexpr tenlay::index_t side = 46349;
  static_assert(side * side > INT32_MAX);
  auto rows = tenlay::any_tensor::create(tenlay::dtype::u8, {side, side}, {0, 1});
  auto columns = tenlay::any_tensor::create(tenlay::dtype::u8, {side, side}, {1, 0});
  if (!rows.ok() || !columns.ok()) return 2;
  const auto value_at = [](tenlay::index_t r, tenlay::index_t c) {
    return static_cast<std::uint8_t>(r * 3 + c * 7 + (r >> 8));
  };
  auto* const from = static_cast<std::uint8_t*>(rows->view().data());
  const auto* const to = static_cast<const std::uint8_t*>(columns->view().data());
  for (tenlay::index_t r = 0; r < side; ++r) {
    for (tenlay::index_t c = 0; c < side; ++c) from[r * side + c] = value_at(r, c);
  }

  const tenlay::openmp_pool pool(2);
  if (!tenlay::copy(*rows, *columns, pool).ok()) return 3;
  int differences = 0;
  for (tenlay::index_t c = 0; c < side; ++c) {
    for (tenlay::index_t r = 0; r < side; ++r) differences |= to[c * side + r] ^ value_at(r, c);
  }
  return differences == 0 && pool.concurrency() == 2 ? 0 : 1;
}

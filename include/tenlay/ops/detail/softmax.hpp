// The table and the entry of the int8 softmax.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/factors.hpp"

namespace tenlay::detail {

/// 2^30 * exp(-scale * d), for each distance d from the largest value.
struct softmax_table {
  std::uint32_t weights[256];
};

/// Up to this length, the table's rounding errors add up to at most half a step of the output.
inline constexpr index_t softmax_length_limit = index_t{1} << 22;

/// @pre the views are sound, have the same sizes and are not empty.
TENLAY_ENTRY void run_softmax(const softmax_table& table, int axis, const any_const_view& input, const any_view& output,
                              const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// exp(-x) for x >= 0, or 0 where that is below any weight. It stands in for <cmath>, and works in a constant.
constexpr double decay(double x) noexcept {
  if (x > 32) return 0;
  constexpr int squarings = 8;
  const double reduced = x / (1 << squarings);
  double value = 1;
  for (int order = 12; order > 0; --order) value = 1 - reduced * value / order;
  for (int i = 0; i < squarings; ++i) value *= value;
  return value;
}

constexpr softmax_table make_softmax_table(double scale) noexcept {
  softmax_table table{};
  for (int d = 0; d < 256; ++d) table.weights[d] = static_cast<std::uint32_t>(nearest_even(0x1p30 * decay(scale * d)));
  return table;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

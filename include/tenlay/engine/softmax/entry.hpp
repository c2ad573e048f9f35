// The table and the entry of the int8 softmax.
#pragma once

#include "tenlay/core/spec/softmax.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/softmax/fixed_point.hpp"

namespace tenlay::detail {

/// exp(-scale * d), for each distance d from the largest value: times 2^30, or under `tflite` times 2^31.
struct softmax_table {
  std::uint32_t weights[256];
  softmax_rule rule;
};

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

constexpr softmax_table make_softmax_table(double scale, softmax_rule rule) noexcept {
  softmax_table table{{}, rule};
  if (rule == softmax_rule::nearest) {
    for (int d = 0; d < 256; ++d)
      table.weights[d] = static_cast<std::uint32_t>(nearest_even(0x1p30 * decay(scale * d)));
    return table;
  }
  // A distance is scaled to 5 bits before the point. One that might not fit there has no weight.
  const fixed_point_factor factor = nearest_factor(smaller(scale * 0x1p26, 0x1p31 - 1), ties::upward);
  const std::int64_t farthest = (std::int64_t{31} << 26) >> larger<std::int32_t>(factor.shift, 0);
  for (int d = 0; d <= smaller<std::int64_t>(farthest, 255); ++d) {
    const std::int64_t x =
        d == 0 ? 0 : -scale_fixed_point(-d, factor.multiplier, factor.shift, rounding::double_rounding);
    table.weights[d] = static_cast<std::uint32_t>(x == 0 ? INT32_MAX : fixed_point_decay(x));
  }
  return table;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
